"""BEGAN's networks. Pictures are (n, 64, 64, 3) in about [-1, 1]; latents are (n, N_z)."""

from collections.abc import Iterator
from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops

from began_slerp.settings import Settings
from face_core.nn.layers import Network
from face_core.nn.precision import dtype_policy
from face_data.base.precisions import FLOAT32

SIDE = 64
_SHAPE = (SIDE, SIDE, 3)
_SIDES = (8, 16, 32, 64)


def _conv(name: str, channels: int, stride: int = 1) -> layers.Conv2D:
    return layers.Conv2D(channels, 3, stride, "same", activation="elu", name=name)


class _Stack(Network):
    """A network whose layers can pass a share of their input on, for vanishing residuals."""

    def __init__(self, name: str, *, vanishing: bool, **arguments: int | bool) -> None:
        super().__init__(name, vanishing=vanishing, **arguments)
        self.vanishing = vanishing

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        if self.vanishing:
            self.carry = self.add_weight((), "ones", trainable=False, name="carry")

    def through(self, convolutions: list[layers.Conv2D], x: tf.Tensor) -> tf.Tensor:
        for convolution in convolutions:
            y = convolution(x)
            x = y + self.carry * (x - y) if self.vanishing and x.shape[1:] == y.shape[1:] else y
        return x


class Decoder(_Stack):
    """G, and the second half of D: latents -> pictures."""

    def __init__(
        self,
        name: str = "g",
        *,
        channels: int = 128,
        latent_size: int = 64,
        skips: bool = False,
        vanishing: bool = False,
    ) -> None:
        super().__init__(
            name, vanishing=vanishing, channels=channels, latent_size=latent_size, skips=skips
        )
        self.latent_size, self.skips = latent_size, skips
        self.fc = layers.Dense(8 * 8 * channels, name="fc")
        self.reshape = layers.Reshape((8, 8, channels), name="reshape")
        self.stages = [[_conv(f"conv{side}{i}", channels) for i in "ab"] for side in _SIDES]
        self.to_rgb = layers.Conv2D(3, 3, padding="same", name="to_rgb")

    def call(self, latents: tf.Tensor) -> tf.Tensor:
        first = self.reshape(self.fc(latents))
        x = self.through(self.stages[0], first)
        for stage in self.stages[1:]:
            x = _repeated(x, 2)
            if self.skips:
                x = ops.concatenate([x, _repeated(first, x.shape[1] // 8)], axis=-1)
            x = self.through(stage, x)
        return ops.cast(self.to_rgb(x), "float32")


class Encoder(_Stack):
    """The first half of D: pictures -> codes of a latent's size."""

    def __init__(
        self,
        *,
        channels: int = 128,
        latent_size: int = 64,
        growing: bool = True,
        vanishing: bool = False,
    ) -> None:
        super().__init__(
            "encoder",
            vanishing=vanishing,
            channels=channels,
            latent_size=latent_size,
            growing=growing,
        )
        self.convolutions = [_conv("from_rgb", channels)]
        for depth, side in enumerate(reversed(_SIDES), 1):
            width = channels * depth if growing else channels
            self.convolutions += [_conv(f"conv{side}{i}", width) for i in "ab"]
            if side > _SIDES[0]:
                self.convolutions.append(_conv(f"down{side}", width, 2))
        self.flatten = layers.Flatten(name="flatten")
        self.fc = layers.Dense(latent_size, name="fc")

    def call(self, pictures: tf.Tensor) -> tf.Tensor:
        x = self.through(self.convolutions, pictures)
        return ops.cast(self.fc(self.flatten(x)), "float32")


class Discriminator(Network):
    """D, an auto-encoder: pictures -> their reconstructions."""

    def __init__(
        self,
        *,
        channels: int = 128,
        latent_size: int = 64,
        growing: bool = True,
        skips: bool = False,
        vanishing: bool = False,
    ) -> None:
        shared: dict[str, Any] = {
            "channels": channels,
            "latent_size": latent_size,
            "vanishing": vanishing,
        }
        super().__init__("d", growing=growing, skips=skips, **shared)
        self.encoder = Encoder(growing=growing, **shared)
        self.decoder = Decoder("decoder", skips=skips, **shared)

    def call(self, pictures: tf.Tensor) -> tf.Tensor:
        return self.decoder(self.encoder(pictures))


class Starter(Network):
    """Guesses the latent that G made a picture from, so that a fit starts near its end.

    It is not part of the paper, and G and D learn the same without it.
    """

    def __init__(self, *, channels: int = 128, latent_size: int = 64) -> None:
        super().__init__("starter", channels=channels, latent_size=latent_size)
        self.convolutions = [_conv(f"conv{i}", max(channels * i // 2, 1), 2) for i in (1, 2, 3, 4)]
        self.flatten = layers.Flatten(name="flatten")
        self.fc = layers.Dense(latent_size, name="fc")

    def call(self, x: tf.Tensor) -> tf.Tensor:
        for convolution in self.convolutions:
            x = convolution(x)
        return ops.tanh(ops.cast(self.fc(self.flatten(x)), "float32"))


class Networks:
    """The three networks of a model, built, with fresh weights."""

    def __init__(self, settings: Settings, precision: str = FLOAT32) -> None:
        self.settings = settings
        sizes: dict[str, Any] = {"channels": settings.channels, "latent_size": settings.latent_size}
        options: dict[str, Any] = sizes | {
            "skips": settings.skip_connections,
            "vanishing": settings.vanishing_steps > 0,
        }
        with dtype_policy(precision):
            self.generator = Decoder(**options)
            self.discriminator = Discriminator(growing=settings.growing_encoder, **options)
            self.starter = Starter(**sizes)
        self.generator(tf.zeros((1, settings.latent_size)))
        self.discriminator(tf.zeros((1, *_SHAPE)))
        self.starter(tf.zeros((1, *_SHAPE)))

    def __iter__(self) -> Iterator[keras.Model]:
        return iter((self.generator, self.discriminator, self.starter))


def _repeated(x: tf.Tensor, times: int) -> tf.Tensor:
    """Nearest-neighbour enlargement, in operations whose gradients XLA has."""
    return tf.nn.depth_to_space(tf.concat([x] * times**2, -1), times)

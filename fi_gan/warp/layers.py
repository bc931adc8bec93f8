"""The building blocks of the warp generator."""

import keras
import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import Composite, maxout
from face_core.nn.normalization import Normalized
from face_data.media.image_ops import enlarge, mirror, pixel_grid, sample
from fi_gan.paper.networks import FEATURES


class Conv(Normalized):
    """A convolution, batch normalisation and SiLU."""

    def __init__(
        self, name: str, channels: int, kernel: int = 3, stride: int = 1, *, activate: bool = True
    ) -> None:
        conv = layers.Conv2D(channels, kernel, stride, "same", use_bias=False, name="conv")
        gamma = keras.initializers.Constant(1 if activate else 0.3)  # Residuals start small.
        norm = layers.BatchNormalization(momentum=0.95, gamma_initializer=gamma, name="norm")
        super().__init__(name, conv, norm)
        self.activate = activate

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        x = super().call(x, training)
        return ops.silu(x) if self.activate else x


class Block(Composite):
    """A `Conv`, then residual pairs of them."""

    def __init__(
        self, name: str, channels: int, kernel: int = 3, stride: int = 1, residuals: int = 1
    ) -> None:
        super().__init__(name=name)
        self.entry = Conv("entry", channels, kernel, stride)
        self.residuals = [
            (Conv(f"res{i}a", channels), Conv(f"res{i}b", channels, activate=False))
            for i in range(residuals)
        ]

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        x = self.entry(x, training=training)
        for first, second in self.residuals:
            x += second(first(x, training=training), training=training)
        return x


class Encoder(Composite):
    """Pictures -> feature maps of ever smaller sides, and (n, 256) normalised features."""

    def __init__(self, blocks: list[Block], last: Conv) -> None:
        super().__init__(name="encoder")
        self.blocks, self.last = blocks, last
        self.flatten = layers.Flatten(name="flatten")
        self.fc = layers.Dense(2 * FEATURES, name="fc")
        self.norm = layers.LayerNormalization(center=False, scale=False, name="norm")

    def call(self, x: tf.Tensor, training: bool = False) -> list[tf.Tensor]:
        maps = []
        for block in self.blocks:
            x = block(x, training=training)
            maps.append(x)
        return [*maps, self.norm(maxout(self.fc(self.flatten(self.last(x, training=training)))))]


class Level(Composite):
    """Doubles the decoder's side, brings in the warped input features, and refines the flow."""

    def __init__(self, side: int, channels: int, full_side: int) -> None:
        super().__init__(name=f"level{side}", autocast=False)
        self.side, self.full_side = side, full_side
        self.up = Conv("up", channels, 1)
        self.double = layers.UpSampling2D(name="double")
        self.fuse = Block("fuse", channels)
        self.flow = zero_conv("flow", 2)

    def call(
        self, x: tf.Tensor, flow: tf.Tensor, skip: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        flow = enlarge(flow, self.side, training)
        x = self.double(self.up(x, training=training))
        x = self.fuse(with_mirror(x, move(skip, flow, self.full_side)), training=training)
        return x, flow + (self.full_side / self.side) * self.flow(x)


def zero_conv(name: str, channels: int) -> layers.Conv2D:
    """An output layer: it starts at zero, and computes in float32."""
    return layers.Conv2D(
        channels, 3, padding="same", kernel_initializer="zeros", dtype="float32", name=name
    )


def move(maps: tf.Tensor, flow: tf.Tensor, full_side: int) -> tf.Tensor:
    """A flow leads from each output pixel to its input pixel, in pixels of the full picture."""
    side = maps.shape[1]
    return sample(maps, flow * (side / full_side) + pixel_grid(side))


def with_mirror(x: tf.Tensor, moved: tf.Tensor) -> tf.Tensor:
    moved = tf.cast(moved, x.dtype)
    return tf.concat([x, moved, mirror(moved)], -1)

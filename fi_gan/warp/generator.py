"""The warp generator: FI-GAN's generator with a learned warp. It is not part of the paper.

The paper passes a face through 256 numbers, which loses detail. This keeps that path, and also
moves the input's own features and pixels to their frontal places, mirrored for the hidden half.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import Composite, Network, maxout
from face_core.nn.normalization import Normalized
from face_data.faces.alignment import FACE_SIDE
from face_data.media.image_ops import enlarge, pixel_grid, sample
from fi_gan.paper.layers import scaled
from fi_gan.paper.networks import FACE_SHAPE, FEATURES, FeatureMapping

_CHANNELS = {64: 32, 32: 64, 16: 128, 8: 192}  # By the side of the feature map.


class Parts(NamedTuple):
    """An output with what the losses need of its making."""

    output: tf.Tensor
    flows: list[tf.Tensor]  # At sides 16, 32 and 64.
    painted: tf.Tensor  # What was added to the moved pixels.
    features: tf.Tensor  # After G_fm.


class Conv(Normalized):
    """A convolution, batch normalisation and SiLU."""

    def __init__(
        self, name: str, channels: int, kernel: int = 3, stride: int = 1, *, activate: bool = True
    ) -> None:
        conv = layers.Conv2D(channels, kernel, stride, "same", use_bias=False, name="conv")
        super().__init__(name, conv, layers.BatchNormalization(momentum=0.95, name="norm"))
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


class WarpEncoder(Composite):
    """Pictures -> feature maps of sides 64, 32, 16 and 8, and (n, 256) normalised features."""

    def __init__(self, width: float) -> None:
        super().__init__(name="encoder")
        self.blocks = [
            Block(f"down{side}", scaled(channels, width), 4 if side == 64 else 3, 2)
            for side, channels in _CHANNELS.items()
        ]
        self.last = Conv("down4", scaled(128, width), 3, 2)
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
    """Doubles the decoder's side, brings in the warped input features, and refines the flow.

    The flow leads from each output pixel to its input pixel, in pixels of the full picture.
    """

    def __init__(self, side: int, width: float) -> None:
        super().__init__(name=f"level{side}", autocast=False)
        self.side = side
        self.up = Conv("up", scaled(_CHANNELS[side], width), 1)
        self.double = layers.UpSampling2D(name="double")
        self.fuse = Block("fuse", scaled(_CHANNELS[side], width))
        self.flow = _zero_conv("flow", 2)

    def call(
        self, x: tf.Tensor, flow: tf.Tensor, skip: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        flow = enlarge(flow, self.side)
        x = self.double(self.up(x, training=training))
        x = self.fuse(_with_mirror(x, _move(skip, flow)), training=training)
        return x, flow + (FACE_SIDE / self.side) * self.flow(x)


class WarpGenerator(Network):
    """Faces that point to the picture's right, and their yaws in radians -> frontal faces.

    The output can stray a little outside [-1, 1].
    """

    def __init__(self, width: float = 1.0, gate: str = "cosine") -> None:
        super().__init__("warp", width=width, gate=gate)
        self.autocast = False
        self.encoder = WarpEncoder(width)
        self.mapping = FeatureMapping(gate)
        self.seed1 = layers.Dense(384, activation="silu", name="seed1")
        self.seed2 = layers.Dense(8 * 8 * 32, name="seed2")
        self.fuse = Block("fuse", scaled(_CHANNELS[8], width), residuals=2)
        self.flow = _zero_conv("flow", 2)
        self.levels = [Level(side, width) for side in (16, 32, 64)]
        self.to_pixels = layers.Conv2D(32, 3, padding="same", name="to_pixels")
        self.head = Conv("head", 16)
        self.paint = _zero_conv("paint", 6)
        self.built = True  # The call below builds it, so Keras need not trace it first.
        self(tf.zeros((1, *FACE_SHAPE)), tf.zeros(1))

    def call(self, faces: tf.Tensor, yaw_radians: tf.Tensor, training: bool = False) -> tf.Tensor:
        return self.parts(faces, yaw_radians, training).output

    def parts(self, faces: tf.Tensor, yaw_radians: tf.Tensor, training: bool) -> Parts:
        *skips, smallest, features = self.encoder(faces, training=training)
        features = self.mapping(features, yaw_radians)
        x = tf.concat([features, tf.cast(yaw_radians[:, None], features.dtype)], -1)
        x = tf.reshape(self.seed2(self.seed1(x)), (-1, 8, 8, 32))
        x = self.fuse(tf.concat([x, smallest], -1), training=training)
        flow, flows = 16 * self.flow(x), []
        for level, skip in zip(self.levels, reversed(skips), strict=True):
            x, flow = level(x, flow, skip, training=training)
            flows.append(flow)

        moved = _move(faces, enlarge(flow, FACE_SIDE))
        x = _with_mirror(tf.nn.depth_to_space(self.to_pixels(x), 2), moved)
        painted, logits = tf.split(self.paint(self.head(x, training=training)), 2, -1)
        own, mirrored, _ = tf.split(tf.nn.softmax(logits - 10 * out_of_sight(yaw_radians)), 3, -1)
        output = own * moved + mirrored * tf.reverse(moved, [2]) + painted
        output += _behind_the_head(yaw_radians) * (tf.reverse(output, [2]) - output)
        return Parts(output, flows, painted, features)


def _zero_conv(name: str, channels: int) -> layers.Conv2D:
    return layers.Conv2D(
        channels, 3, padding="same", kernel_initializer="zeros", dtype="float32", name=name
    )


def _move(maps: tf.Tensor, flow: tf.Tensor) -> tf.Tensor:
    side = maps.shape[1]
    return sample(maps, flow * (side / FACE_SIDE) + pixel_grid(side))


def _with_mirror(x: tf.Tensor, moved: tf.Tensor) -> tf.Tensor:
    moved = tf.cast(moved, x.dtype)
    return tf.concat([x, moved, tf.reverse(moved, [2])], -1)


def _behind_the_head(yaw_radians: tf.Tensor) -> tf.Tensor:
    """(n, 1, 128, 1): 1 for the columns that a turned face cannot show at all.

    Left to itself, G fills them with scraps of the photo's background. The edge moves in from the
    far ear at 11 degrees. From 46 to 57 the rule fades: G has learned to mirror by then, and an
    exactly symmetric face is harder to recognise.
    """
    yaw = yaw_radians[:, None, None, None]
    edge = tf.maximum(110 - 70 * (yaw - 0.2), FACE_SIDE / 2)
    beyond = tf.sigmoid((np.arange(FACE_SIDE, dtype=np.float32)[:, None] - edge) / 3)
    return beyond * tf.clip_by_value(tf.minimum((yaw - 0.2) / 0.1, (1 - yaw) / 0.2), 0, 1)


def out_of_sight(yaw_radians: tf.Tensor) -> tf.Tensor:
    """(n, 1, 128, 3): how hidden each column's moved, mirrored and painted source is, 0 to 1.

    The far half of a face goes out of sight between 20 and 49 degrees.
    """
    far = 1 / (1 + np.exp(((FACE_SIDE - 1) / 2 - np.arange(FACE_SIDE, dtype=np.float32)) / 3))
    hidden = tf.clip_by_value((yaw_radians - 0.35) / 0.5, 0, 1)[:, None, None, None]
    return hidden * np.stack([far, 1 - far, 0 * far], -1)

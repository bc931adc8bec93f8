"""The generator of warp runs of format 1, which took the 128 px face. It is only ever loaded."""

import numpy as np
import tensorflow as tf
from keras import layers

from face_core.nn.layers import Network
from face_data.faces.alignment import FACE_SIDE
from face_data.media.image_ops import enlarge, mirror
from fi_gan.paper.layers import scaled
from fi_gan.paper.networks import FACE_SHAPE, FeatureMapping
from fi_gan.warp.layers import Block, Conv, Encoder, Level, move, with_mirror, zero_conv

_CHANNELS = {64: 32, 32: 64, 16: 128, 8: 192}  # By the side of the feature map.
_COLUMNS = np.arange(FACE_SIDE, dtype=np.float32)


class FaceWarpGenerator(Network):
    def __init__(self, width: float = 1.0, gate: str = "cosine") -> None:
        super().__init__("warp", width=width, gate=gate)
        self.autocast = False
        channels = {side: scaled(count, width) for side, count in _CHANNELS.items()}
        blocks = [Block(f"down{x}", n, 4 if x == 64 else 3, 2) for x, n in channels.items()]
        self.encoder = Encoder(blocks, Conv("down4", scaled(128, width), 3, 2))
        self.mapping = FeatureMapping(gate)
        self.seed1 = layers.Dense(384, activation="silu", name="seed1")
        self.seed2 = layers.Dense(8 * 8 * 32, name="seed2")
        self.fuse = Block("fuse", channels[8], residuals=2)
        self.flow = zero_conv("flow", 2)
        self.levels = [Level(side, channels[side], FACE_SIDE) for side in (16, 32, 64)]
        self.to_pixels = layers.Conv2D(32, 3, padding="same", name="to_pixels")
        self.head = Conv("head", 16)
        self.paint = zero_conv("paint", 6)
        self.built = True
        self(tf.zeros((1, *FACE_SHAPE)), tf.zeros(1))

    def call(self, faces: tf.Tensor, yaw_radians: tf.Tensor) -> tf.Tensor:
        *skips, smallest, features = self.encoder(faces)
        features = self.mapping(features, yaw_radians)
        x = tf.concat([features, tf.cast(yaw_radians[:, None], features.dtype)], -1)
        x = tf.reshape(self.seed2(self.seed1(x)), (-1, 8, 8, 32))
        x = self.fuse(tf.concat([x, smallest], -1))
        flow = 16 * self.flow(x)
        for level, skip in zip(self.levels, reversed(skips), strict=True):
            x, flow = level(x, flow, skip)

        moved, yaw = (
            move(faces, enlarge(flow, FACE_SIDE), FACE_SIDE),
            yaw_radians[:, None, None, None],
        )
        x = with_mirror(tf.nn.depth_to_space(self.to_pixels(x), 2), moved)
        painted, logits = tf.split(self.paint(self.head(x)), 2, -1)
        own, mirrored, _ = tf.split(tf.nn.softmax(logits - 10 * _out_of_sight(yaw)), 3, -1)
        output = own * moved + mirrored * mirror(moved) + painted
        return output + _behind_the_head(yaw) * (mirror(output) - output)


def _behind_the_head(yaw: tf.Tensor) -> tf.Tensor:
    """1 for the far columns that are always mirrored, between 11 and 57 degrees."""
    edge = tf.maximum(110 - 70 * (yaw - 0.2), FACE_SIDE / 2)
    beyond = tf.sigmoid((_COLUMNS[:, None] - edge) / 3)
    return beyond * tf.clip_by_value(tf.minimum((yaw - 0.2) / 0.1, (1 - yaw) / 0.2), 0, 1)


def _out_of_sight(yaw: tf.Tensor) -> tf.Tensor:
    """How hidden each column's moved, mirrored and painted source is, from 0 to 1."""
    far = 1 / (1 + np.exp(((FACE_SIDE - 1) / 2 - _COLUMNS) / 3))
    return tf.clip_by_value((yaw - 0.35) / 0.5, 0, 1) * np.stack([far, 1 - far, 0 * far], -1)

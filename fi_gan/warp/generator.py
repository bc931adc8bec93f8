"""The warp generator: FI-GAN's generator with a learned warp. It is not part of the paper.

The paper passes a face through 256 numbers, which loses detail. This keeps that path, and also
moves the input's own features and pixels to their frontal places, mirrored for the hidden part.
"""

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import Composite, Network
from face_data.faces.alignment import HEAD_SIDE
from face_data.media.image_ops import enlarge, mirror
from fi_gan.paper.layers import GATES, scaled
from fi_gan.paper.networks import FEATURES
from fi_gan.warp import face_view
from fi_gan.warp.layers import Block, Conv, Encoder, Level, move, with_mirror, zero_conv

_CHANNELS = {80: 32, 40: 64, 20: 128, 10: 192}  # By the side of the feature map.
_MASK_PRIOR = np.array([1, 0, -1], np.float32)  # Own pixels, then mirrored ones, then paint.


class Outputs(NamedTuple):
    """Of the frontal head, (n, 160, 160, channels) unless noted."""

    rgb: tf.Tensor  # own * moved + mirrored * mirror(moved) + paint. It can stray outside [-1, 1].
    alpha: tf.Tensor  # Logits that a pixel is the person's.
    depth: tf.Tensor  # In pixels, towards the camera from the eyes.
    flow: tf.Tensor
    own: tf.Tensor
    mirrored: tf.Tensor
    paint: tf.Tensor
    moved: tf.Tensor  # The input, moved by the flow.
    matte: tf.Tensor  # Logits like `alpha`, of the input, at side 80.
    flows: list[tf.Tensor]  # At sides 20, 40 and 80.
    features: tf.Tensor  # (n, 256), after the mapping.


class Mapping(Composite):
    """FI-GAN's Eq. 1, with a smooth activation."""

    def __init__(self, gate: str) -> None:
        super().__init__(name="mapping", autocast=False)
        self.gate = GATES[gate]
        self.fc1 = layers.Dense(FEATURES, activation="silu", name="fc1")
        self.fc2 = layers.Dense(FEATURES, name="fc2")

    def call(self, features: tf.Tensor, yaw_radians: tf.Tensor) -> tf.Tensor:
        residual = self.fc2(self.fc1(features))
        return features + ops.cast(self.gate(yaw_radians), residual.dtype)[:, None] * residual


class Matte(Composite):
    """The input's feature maps, smallest first -> logits that its pixels are the person's."""

    def __init__(self) -> None:
        super().__init__(name="matte")
        self.inputs = [layers.Conv2D(16, 1, name=f"from{side}") for side in reversed(_CHANNELS)]
        self.out = zero_conv("out", 1)

    def call(self, maps: list[tf.Tensor], training: bool = False) -> tf.Tensor:
        x = self.inputs[0](maps[0])
        for conv, skip in zip(self.inputs[1:], maps[1:], strict=True):
            x = ops.silu(enlarge(x, skip.shape[1], training) + conv(skip))
        return self.out(x)


class WarpGenerator(Network):
    """Its inputs point to the picture's right, and their (n,) yaws are in radians."""

    def __init__(self, width: float = 1.0, gate: str = "cosine") -> None:
        super().__init__("warp", width=width, gate=gate)
        self.autocast = False
        channels = {side: scaled(count, width) for side, count in _CHANNELS.items()}
        blocks = [
            Block(f"down{side}", count, 4 if side == 80 else 3, 2, 2 if side <= 20 else 1)
            for side, count in channels.items()
        ]
        self.encoder = Encoder(blocks, Conv("down5", scaled(96, width), 3, 2))
        self.mapping = Mapping(gate)
        self.seed1 = layers.Dense(384, activation="silu", name="seed1")
        self.seed2 = layers.Dense(10 * 10 * 16, name="seed2")
        self.fuse = Block("fuse", channels[10], residuals=2)
        self.flow = zero_conv("flow", 2)
        self.levels = [Level(side, channels[side], HEAD_SIDE) for side in (20, 40, 80)]
        self.matte = Matte()
        self.to_pixels = layers.Conv2D(32, 3, padding="same", name="to_pixels")
        self.head = Conv("head", 16)
        self.paint = zero_conv("paint", 8)
        self.built = True  # The call below builds it, so Keras need not trace it first.
        self(tf.zeros((1, HEAD_SIDE, HEAD_SIDE, 4)), tf.zeros(1))

    def call(self, pictures: tf.Tensor, yaw_radians: tf.Tensor, training: bool = False) -> Any:
        """(n, 160, 160, 4) heads give `Outputs`, and (n, 128, 128, 3) faces give frontal faces.

        A head is RGB in [-1, 1] and a 1 inside the photo, and zeros outside it.
        """
        if pictures.shape[-1] == 3:
            heads = face_view.heads_of(pictures, yaw_radians)
            return face_view.faces_of(self._heads(heads, yaw_radians, training), heads)
        return self._heads(pictures, yaw_radians, training)

    def _heads(self, heads: tf.Tensor, yaw_radians: tf.Tensor, training: bool) -> Outputs:
        *maps, features = self.encoder(heads, training=training)
        smallest, *skips = maps[::-1]
        features = self.mapping(features, yaw_radians)
        x = tf.concat([features, tf.cast(yaw_radians[:, None], features.dtype)], -1)
        x = tf.reshape(self.seed2(self.seed1(x)), (-1, 10, 10, 16))
        x = self.fuse(tf.concat([x, smallest], -1), training=training)
        flow, flows, matte = 16 * self.flow(x), [], self.matte([x, *skips], training=training)
        for level, skip in zip(self.levels, skips, strict=True):
            x, flow = level(x, flow, skip, training=training)
            flows.append(flow)

        flow = enlarge(flow, HEAD_SIDE, training)
        moved = move(heads, flow, HEAD_SIDE)
        x = with_mirror(tf.nn.depth_to_space(self.to_pixels(x), 2), moved)
        x = self.paint(self.head(x, training=training))
        paint, logits, alpha, depth = tf.split(x, [3, 3, 1, 1], -1)
        own, mirrored, _ = tf.split(tf.nn.softmax(logits + _MASK_PRIOR), 3, -1)
        moved = tf.split(moved, [3, 1], -1)[0]
        rgb = own * moved + mirrored * mirror(moved) + paint
        return Outputs(
            rgb,
            3 * alpha,
            40 * depth - 30,
            flow,
            own,
            mirrored,
            paint,
            moved,
            matte,
            flows,
            features,
        )

"""The networks that only train the warp generator."""

from __future__ import annotations

import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import Network
from fi_gan.paper.layers import scaled
from fi_gan.paper.networks import FACE_SHAPE, FEATURES


class PatchDiscriminator(Network):
    """D_i: pictures -> (n, 32, 32, 2) logits, for a small and a large patch around each place.

    It sees each picture beside its mirror image, and so can tell when the halves are too alike.
    """

    def __init__(self, width: float = 1.0) -> None:
        super().__init__("d_i", width=width)
        self.convs = [
            layers.Conv2D(scaled(n, width), 4, 2, "same", activation="leaky_relu", name=f"conv{i}")
            for i, n in enumerate((64, 128, 256, 256))
        ]
        self.small, self.large = (layers.Conv2D(1, 1, name=name) for name in ("small", "large"))
        self.spread = layers.UpSampling2D(4, name="spread")
        self.built = True
        self(tf.zeros((1, *FACE_SHAPE)))

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        fine = self.convs[1](self.convs[0](tf.concat([x, tf.reverse(x, [2])], -1)))
        coarse = self.convs[3](self.convs[2](fine))
        logits = tf.concat([self.small(fine), self.spread(self.large(coarse))], -1)
        return ops.cast(logits, "float32")


class IdentityHead(Network):
    """Mapped features -> a guess at the expert's embedding. It makes them say who the face is."""

    def __init__(self, size: int) -> None:
        super().__init__("identity_head", size=size)
        self.fc = layers.Dense(size, kernel_initializer="zeros", dtype="float32", name="fc")
        self(tf.zeros((1, FEATURES)))

    def call(self, features: tf.Tensor) -> tf.Tensor:
        return self.fc(features) / FEATURES**0.5

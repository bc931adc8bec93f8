"""The networks that only train the warp generator."""

from collections.abc import Sequence

import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import Network
from face_data.faces.alignment import HEAD_SIDE
from face_data.media.image_ops import mirror
from fi_gan.paper.layers import scaled
from fi_gan.paper.networks import FEATURES


class HeadDiscriminator(Network):
    """D_i: pictures and an expert's maps of them -> two lists of logits that they are real.

    The first judges patches of two sizes and the whole, each beside its mirror image, and so can
    tell when the halves are too alike. The second judges the maps, as in Projected GAN.
    """

    def __init__(self, width: float = 1.0, map_shapes: Sequence[Sequence[int]] = ()) -> None:
        super().__init__("d_i", width=width, map_shapes=map_shapes)
        self.convs = [
            _conv(f"conv{i}", scaled(count, width), 4, 2)
            for i, count in enumerate((48, 96, 192, 256, 256))
        ]
        self.small, self.large = (
            layers.Conv2D(1, 3, 1, "same", name=x) for x in ("small", "large")
        )
        self.whole = layers.Conv2D(1, HEAD_SIDE // 32, name="whole")
        self.projections = [
            (
                _conv(f"map{i}a", scaled(96, width), 3, 2),
                _conv(f"map{i}b", scaled(128, width), 3, 1),
                layers.Conv2D(1, 1, name=f"map{i}c"),
            )
            for i in range(len(map_shapes))
        ]
        self.built = True
        self(tf.zeros((1, HEAD_SIDE, HEAD_SIDE, 3)), *(tf.ones((1, *x)) for x in map_shapes))

    def call(self, pictures: tf.Tensor, *maps: tf.Tensor) -> list[list[tf.Tensor]]:
        fine = self.convs[1](self.convs[0](tf.concat([pictures, mirror(pictures)], -1)))
        coarse = self.convs[3](self.convs[2](fine))
        own = [self.small(fine), self.large(coarse), self.whole(self.convs[4](coarse))]
        projected = []
        for x, (first, second, last) in zip(maps, self.projections, strict=True):
            x = ops.cast(x, "float32")
            x *= ops.rsqrt(ops.mean(x * x, (1, 2, 3), keepdims=True) + 1e-6)
            projected.append(last(second(first(x))))
        return [[ops.cast(x, "float32") for x in logits] for logits in (own, projected)]


class IdentityHead(Network):
    """Mapped features -> a guess at the expert's embedding. It makes them say who the face is."""

    def __init__(self, size: int) -> None:
        super().__init__("identity_head", size=size)
        self.fc = layers.Dense(size, dtype="float32", name="fc")
        self(tf.zeros((1, FEATURES)))

    def call(self, features: tf.Tensor) -> tf.Tensor:
        return self.fc(features)


def _conv(name: str, channels: int, kernel: int, stride: int) -> layers.Conv2D:
    return layers.Conv2D(channels, kernel, stride, "same", activation="leaky_relu", name=name)

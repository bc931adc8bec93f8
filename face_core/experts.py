"""Face experts: frozen recognisers whose features say who a face is."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import keras
import tensorflow as tf
from keras import layers, ops

from face_core import dlib_file
from face_data import tensors

# (n, 128, 128, 3) aligned faces in [-1, 1] -> the features of its last layers. The loss weights
# were set for Light CNN's large activations, so different people should differ by about 10 in each.
Expert = Callable[[tf.Tensor], Sequence[tf.Tensor]]

_DLIB_SIDE = 150
_DLIB_SCALES = 50.0, 175.0


class DlibExpert(keras.Model):
    """dlib's ResNet. It gives its pooled layer and its embedding, scaled as `Expert` asks."""

    def __init__(self) -> None:
        super().__init__(name="dlib_expert")
        self.network = dlib_network()
        self.trainable = False
        self.built = True

    def call(self, faces: tf.Tensor) -> list[tf.Tensor]:
        features = self.network(tensors.enlarge(faces, _DLIB_SIDE))
        return [scale * x for scale, x in zip(_DLIB_SCALES, features, strict=True)]


def dlib_network() -> keras.Model:
    """(n, 150, 150, 3) RGB in [-1, 1] -> the pooled layer (n, 256) and the embedding (n, 128).

    By dlib's rule, embeddings less than 0.6 apart show one person.
    """
    weights = dlib_file.read()
    stem, *rest = weights.convolutions
    pictures = keras.Input((_DLIB_SIDE, _DLIB_SIDE, 3))
    x = layers.Rescaling(127.5 / 256, [(127.5 - mean) / 256 for mean in weights.mean_rgb])(pictures)
    x = layers.MaxPooling2D(3, 2)(_convolve(x, stem, "relu"))
    for first, second in zip(rest[::2], rest[1::2], strict=True):
        residual = _convolve(_convolve(x, first, "relu"), second)
        if first.stride > 1:
            x = layers.AveragePooling2D(2)(x)
            x, residual = _padded_like(x, residual), _padded_like(residual, x)
        x = layers.ReLU()(x + residual)
    pooled = layers.GlobalAveragePooling2D()(x)
    projection = layers.Dense(128, use_bias=False, kernel_initializer="zeros")
    embedding = projection(pooled)
    projection.set_weights([weights.projection])
    return keras.Model(pictures, [pooled, embedding], name="dlib_resnet")


def _convolve(
    x: tf.Tensor, weights: dlib_file.Convolution, activation: str | None = None
) -> tf.Tensor:
    layer = layers.Conv2D(
        len(weights.bias),
        weights.kernel.shape[:2],
        weights.stride,
        "same" if weights.padded else "valid",
        activation=activation,
        kernel_initializer="zeros",
    )
    x = layer(x)
    layer.set_weights([weights.kernel, weights.bias])
    return x


def _padded_like(x: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    """dlib adds tensors of unequal shapes by padding the end of each axis with zeros."""
    ends = [max(b - a, 0) for a, b in zip(x.shape[1:], other.shape[1:], strict=True)]
    return ops.pad(x, [(0, 0), *((0, end) for end in ends)]) if any(ends) else x

"""dlib's face recogniser, in Keras."""

from collections.abc import Sequence

import keras
import tensorflow as tf
from keras import layers, ops

from face_core.recognisers import dlib_file
from face_core.recognisers.recogniser import Recogniser, of_keras

SIDE = 150
SAME_PERSON_DISTANCE = 0.6  # dlib's own threshold, between two embeddings.

_LAYER_SCALE, _EMBEDDING_SCALE = 50.0, 175.0
_FEATURE_MAP_BLOCKS = 1, 6, 9


def load(feature_maps: bool = False) -> Recogniser:
    """Its features are the pooled layer, or three `feature_maps`, and the embedding."""
    model = network(_FEATURE_MAP_BLOCKS if feature_maps else ())
    scales = [_LAYER_SCALE] * (len(model.outputs) - 1) + [_EMBEDDING_SCALE]
    return of_keras(model, SIDE, "dlib", scales)


def network(tapped: Sequence[int] = ()) -> keras.Model:
    """(n, 150, 150, 3) RGB in [-1, 1] -> the pooled layer (n, 256) and the embedding (n, 128).

    The outputs of the `tapped` blocks, counted from 0, take the pooled layer's place.
    """
    weights = dlib_file.read()
    stem, *rest = weights.convolutions
    pictures = keras.Input((SIDE, SIDE, 3))
    x = layers.Rescaling(127.5 / 256, [(127.5 - mean) / 256 for mean in weights.mean_rgb])(pictures)
    x = layers.MaxPooling2D(3, 2)(_convolve(x, stem, "relu"))
    blocks = []
    for first, second in zip(rest[::2], rest[1::2], strict=True):
        residual = _convolve(_convolve(x, first, "relu"), second)
        if first.stride > 1:
            x = layers.AveragePooling2D(2)(x)
            x, residual = _padded_like(x, residual), _padded_like(residual, x)
        blocks.append(x := layers.ReLU()(x + residual))
    pooled = layers.GlobalAveragePooling2D()(x)
    projection = layers.Dense(128, use_bias=False, kernel_initializer="zeros")
    embedding = projection(pooled)
    projection.set_weights([weights.projection])
    earlier = [blocks[number] for number in tapped] or [pooled]
    return keras.Model(pictures, [*earlier, embedding], name="dlib_resnet", trainable=False)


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

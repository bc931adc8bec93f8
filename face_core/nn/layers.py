"""Layers and base classes that several networks use."""

from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops


def maxout(x: tf.Tensor) -> tf.Tensor:
    """The larger of the two halves of the last axis."""
    return ops.maximum(*ops.split(x, 2, axis=-1))


class Composite(keras.Layer):
    """A layer whose weights all belong to the layers inside it, which build on their first call."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.built = True  # Otherwise Keras traces it once more for each layer that it lies in.


class Network(keras.Model):
    """A subclassed model that Keras can copy and save: it remembers its arguments."""

    def __init__(self, name: str, **arguments: Any) -> None:
        super().__init__(name=name)
        self.arguments = arguments

    def get_config(self) -> dict[str, Any]:
        return dict(self.arguments)


class Deconvolution(layers.Conv2DTranspose):
    """One whose stride is its kernel's side: its patches do not overlap, so it is one matmul."""

    def convolution_op(self, inputs: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        (side, _, _, channels), (_, height, width, _) = kernel.shape, inputs.shape
        rows, matrix = tf.reshape(inputs, (-1, channels)), tf.reshape(kernel, (-1, channels))
        patches = tf.matmul(rows, matrix, transpose_b=True)
        return tf.nn.depth_to_space(tf.reshape(patches, (-1, height, width, matrix.shape[0])), side)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return tf.nn.bias_add(self.convolution_op(inputs, self.kernel), self.bias)

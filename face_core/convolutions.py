"""Keras's convolutions, with the same weights and results, in forms that run faster."""

from __future__ import annotations

import tensorflow as tf
from keras import layers


class Deconvolution(layers.Conv2DTranspose):
    """One whose stride is its kernel's side. Its patches do not overlap, so it is one product."""

    def convolution_op(self, inputs: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        (side, _, _, channels), (_, height, width, _) = kernel.shape, inputs.shape
        rows, matrix = tf.reshape(inputs, (-1, channels)), tf.reshape(kernel, (-1, channels))
        patches = tf.matmul(rows, matrix, transpose_b=True)
        return tf.nn.depth_to_space(tf.reshape(patches, (-1, height, width, matrix.shape[0])), side)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return tf.nn.bias_add(self.convolution_op(inputs, self.kernel), self.bias)

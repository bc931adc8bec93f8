"""A convolution fused with its batch normalisation. docs/performance.md has what that gains."""

import contextlib

import keras
import tensorflow as tf
from keras import layers

from face_core.nn import replicas
from face_core.nn.layers import Composite

_BFLOAT16_LANES = 16  # With other channel counts, the CPU's bfloat16 kernel is ten times slower.


class Normalized(Composite):
    """Gives what `norm(conv(x))` gives. The two Keras layers only hold the weights."""

    def __init__(
        self, name: str, conv: layers.Conv2D, norm: layers.BatchNormalization | None
    ) -> None:
        super().__init__(name=name, autocast=False)  # The statistics stay in float32.
        self.conv, self.norm = conv, norm
        self.keeps_statistics = False  # If so, it normalises in training as it does outside it.

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        conv, norm = self.conv, self.norm
        if norm is None:
            return conv(x)
        if not norm.built:
            return norm(conv(x), training=training)
        x, kernel, bias = tf.cast(x, self.compute_dtype), conv.kernel, conv.bias
        bias = 0.0 if bias is None else bias
        if training and self.trainable and not self.keeps_statistics:
            # Normalising would take the bias away again, so it only shifts the moving mean.
            y, mean, variance = _normalize(conv.convolution_op(x, tf.cast(kernel, x.dtype)), norm)
            for moving, value in (norm.moving_mean, mean + bias), (norm.moving_variance, variance):
                moving.assign(norm.momentum * moving + (1 - norm.momentum) * value)
            return tf.cast(y, x.dtype)
        # A frozen layer is folded once, while it is traced, and not in every call.
        with contextlib.nullcontext() if self.trainable else tf.init_scope():
            scale = norm.gamma * tf.math.rsqrt(norm.moving_variance + norm.epsilon)
            shift = tf.cast(norm.beta + (bias - norm.moving_mean) * scale, x.dtype)
            scale = scale[:, None] if isinstance(conv, layers.Conv2DTranspose) else scale
            kernel = tf.cast(kernel * scale, x.dtype)
        return tf.nn.bias_add(conv.convolution_op(x, kernel), shift)


def keep_statistics(network: keras.Model) -> None:
    """Stop a network's batch statistics from changing. Its weights still train."""
    for layer in network._flatten_layers():
        if isinstance(layer, Normalized):
            layer.keeps_statistics = True


def _normalize(
    x: tf.Tensor, norm: layers.BatchNormalization
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The normalised batch, its mean and its variance: of all replicas' rows together."""
    if replicas.count() > 1:
        x = tf.cast(x, tf.float32)
        mean, square = replicas.mean([tf.reduce_mean(z, (0, 1, 2)) for z in (x, x * x)])
        variance = tf.maximum(square - mean * mean, 0)
        y = tf.nn.batch_normalization(x, mean, variance, norm.beta, norm.gamma, norm.epsilon)
        return y, mean, variance
    x = tf.cast(x, tf.float32) if x.shape[-1] % _BFLOAT16_LANES else x
    y, mean, variance = tf.compat.v1.nn.fused_batch_norm(
        x, norm.gamma, norm.beta, epsilon=norm.epsilon
    )
    count = tf.cast(tf.size(x) // x.shape[-1], tf.float32)
    return y, mean, variance * (count - 1) / count  # The kernel divides by one less than Keras.

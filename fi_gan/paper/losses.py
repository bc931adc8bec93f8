"""FI-GAN's losses, each averaged over the batch, in float32."""

from collections.abc import Sequence

import tensorflow as tf


def feature(mapped: tf.Tensor, frontal: tf.Tensor) -> tf.Tensor:
    """Eq. 2, L_feature: the squared distance between mapped and frontal features."""
    return tf.reduce_mean(tf.reduce_sum(tf.square(_difference(mapped, frontal)), -1))


def pixel(output: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    """Eq. 3, L_pixel: the mean absolute difference."""
    return tf.reduce_mean(tf.abs(_difference(output, truth)))


def symmetry(output: tf.Tensor) -> tf.Tensor:
    """Eq. 4, L_sym: the left half against the mirrored right half."""
    left, right = tf.split(output, 2, axis=2)
    return pixel(left, tf.reverse(right, [2]))


def identity(output: Sequence[tf.Tensor], truth: Sequence[tf.Tensor]) -> tf.Tensor:
    """Eq. 5, L_ip: the mean absolute difference in each of the expert's layers, summed."""
    return tf.add_n([pixel(a, b) for a, b in zip(output, truth, strict=True)])


def adversarial(real_logits: tf.Tensor, fake_logits: tf.Tensor) -> tf.Tensor:
    """Eqs. 6 and 7, L_adv1 and L_adv2: log D(real) + log(1 - D(fake)). D maximises it."""
    return tf.reduce_mean(tf.math.log_sigmoid(real_logits) + tf.math.log_sigmoid(-fake_logits))


def _difference(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    return tf.cast(a, tf.float32) - tf.cast(b, tf.float32)

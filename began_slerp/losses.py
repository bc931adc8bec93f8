"""BEGAN's losses and its controller."""

import tensorflow as tf


def error(pictures: tf.Tensor, reconstructions: tf.Tensor) -> tf.Tensor:
    """L(v) = mean |v - D(v)|."""
    return tf.reduce_mean(tf.abs(pictures - reconstructions))


def discriminator(real_error: tf.Tensor, fake_error: tf.Tensor, k: tf.Tensor) -> tf.Tensor:
    """L_D = L(x) - k_t L(G(z)). G's own loss is L(G(z))."""
    return real_error - k * fake_error


def balance(real_error: tf.Tensor, fake_error: tf.Tensor, gamma: float) -> tf.Tensor:
    """gamma L(x) - L(G(z)): zero at equilibrium."""
    return gamma * real_error - fake_error


def next_k(k: tf.Tensor, balance: tf.Tensor, lambda_k: float) -> tf.Tensor:
    """k_(t+1) = k_t + lambda_k (gamma L(x) - L(G(z))), within [0, 1]."""
    return tf.clip_by_value(k + lambda_k * balance, 0.0, 1.0)


def convergence(real_error: tf.Tensor, balance: tf.Tensor) -> tf.Tensor:
    """M_global = L(x) + |gamma L(x) - L(G(z))|."""
    return real_error + tf.abs(balance)

"""Pieces of a `train_step`."""

from __future__ import annotations

import keras
import tensorflow as tf


def adam(network: keras.Model, rate: float, beta_1: float) -> keras.Optimizer:
    """An optimizer for one network. It is built at once: unbuilt, it would restore nothing."""
    optimizer = keras.optimizers.Adam(
        float(rate), beta_1, epsilon=1e-8, name=f"{network.name}_adam"
    )
    optimizer.build(network.trainable_weights)
    return optimizer


def descend(
    tape: tf.GradientTape, loss: tf.Tensor, network: keras.Model, optimizer: keras.Optimizer
) -> tf.Tensor:
    """One optimizer step on this network's weights alone. Returns the gradient's norm."""
    gradients = tape.gradient(loss, network.trainable_weights)
    optimizer.apply(gradients, network.trainable_weights)
    return tf.linalg.global_norm(gradients)

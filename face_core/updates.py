"""Pieces of a `train_step`."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf

from face_data import storage


def adam(network: keras.Model, rate: float, beta_1: float, **options: Any) -> keras.Optimizer:
    """An optimizer for one network. It is built at once: unbuilt, it would restore nothing."""
    optimizer = keras.optimizers.Adam(
        float(rate), beta_1, epsilon=1e-8, name=f"{network.name}_adam", **options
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


def follow(average: keras.Model, network: keras.Model, decay: float, step: tf.Tensor) -> None:
    """Move a copy's variables towards the network's. Early steps are forgotten faster."""
    step = tf.cast(step, tf.float32)
    share = 1 - tf.minimum(decay, (1 + step) / (10 + step))
    values = storage.by_path(network)
    for path, variable in storage.by_path(average).items():
        variable.assign_add(share * (values[path] - variable))

"""Pieces of a `train_step`."""

from __future__ import annotations

import keras
import tensorflow as tf

from face_core import replicas
from face_data import storage


class Adam(keras.optimizers.Adam):
    """Keras's Adam for one network, with one fused operation for each weight in place of twelve."""

    @classmethod
    def of(cls, network: keras.Model, rate: float, beta_1: float, **options: float | None) -> Adam:
        """It is built at once: unbuilt, it would restore nothing."""
        optimizer = cls(float(rate), beta_1, epsilon=1e-8, name=f"{network.name}_adam", **options)
        optimizer.build(network.trainable_weights)
        return optimizer

    def descend(self, tape: tf.GradientTape, loss: tf.Tensor) -> tf.Tensor:
        """One step on this network's weights alone. Returns the gradient's norm."""
        weights = self._trainable_variables
        found = {i: x for i, x in enumerate(tape.gradient(loss, weights)) if x is not None}
        gradients = replicas.mean(list(found.values()))
        norm = tf.linalg.global_norm(gradients)
        if self.global_clipnorm:
            gradients, _ = tf.clip_by_global_norm(gradients, self.global_clipnorm, norm)
        step, rate = tf.cast(self.iterations + 1, tf.float32), tf.identity(self.learning_rate)
        shared = {"lr": rate, "beta1": self.beta_1, "beta2": self.beta_2, "epsilon": self.epsilon}
        shared |= {"beta1_power": self.beta_1**step, "beta2_power": self.beta_2**step}
        for i, gradient in zip(found, gradients, strict=True):
            if self.weight_decay:
                weights[i].assign(weights[i] * (1 - self.weight_decay * rate))
            var, m, v = (x[i].handle for x in (weights, self._momentums, self._velocities))
            tf.raw_ops.ResourceApplyAdam(var=var, m=m, v=v, grad=gradient, **shared)
        self.iterations.assign_add(1)
        return norm


def follow(average: keras.Model, network: keras.Model, decay: float, step: tf.Tensor) -> None:
    """Move a copy's variables towards the network's. Early steps are forgotten faster."""
    step = tf.cast(step, tf.float32)
    share = 1 - tf.minimum(decay, (1 + step) / (10 + step))
    values = storage.by_path(network)
    for path, variable in storage.by_path(average).items():
        variable.assign_add(share * (values[path] - variable))

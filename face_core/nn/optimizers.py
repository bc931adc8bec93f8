"""Keras's Adam, set up for one of a GAN's networks and stepped on any number of devices."""

from typing import Any

import keras
import tensorflow as tf

from face_core.nn import replicas
from face_data.base import weight_files

type Rate = float | keras.optimizers.schedules.LearningRateSchedule


class Adam(keras.optimizers.Adam):
    """With `ema_decay` it also keeps an EMA of the weights and the batch statistics."""

    def __init__(
        self,
        network: keras.Model,
        rate: Rate,
        beta_1: float,
        *,
        clip_norm: float = 0,
        ema_decay: float = 0,
        ema_warms_up: bool = True,
        **options: Any,
    ) -> None:
        options |= {"use_ema": ema_decay > 0, "ema_momentum": ema_decay}
        rate = rate if callable(rate) else float(rate)
        super().__init__(rate, beta_1, epsilon=1e-8, name=f"{network.name}_adam", **options)
        self.ema_warms_up = ema_warms_up
        self.clip_norm, self.network_weights = clip_norm, tuple(network.weights)
        # At once, since unbuilt it would restore nothing. Keras averages all that it is built on.
        self.build(network.weights if self.use_ema else network.trainable_weights)
        self.restart_ema()

    @property
    def ema_momentum(self) -> tf.Tensor:
        """Lower while it warms up, or a short run's EMA would be mostly its first weights."""
        if not self.ema_warms_up:
            return tf.constant(self.ema_decay)
        step = tf.cast(self.iterations + 1, tf.float32)
        return tf.minimum(self.ema_decay, (1 + step) / (10 + step))

    @ema_momentum.setter
    def ema_momentum(self, decay: float) -> None:
        self.ema_decay = decay

    def descend(self, tape: tf.GradientTape, loss: tf.Tensor) -> tf.Tensor:
        """One step on this network's weights alone. Returns the gradient's norm."""
        weights = [weight for weight in self.network_weights if weight.trainable]
        found = {i: x for i, x in enumerate(tape.gradient(loss, weights)) if x is not None}
        # Keras would clip each replica's part of the gradient, and not the whole.
        gradients = replicas.mean(list(found.values()))
        norm = tf.linalg.global_norm(gradients)
        if self.clip_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, self.clip_norm, norm)
        if replicas.count() > 1:  # Keras adds the replicas' gradients up.
            gradients = [gradient / replicas.count() for gradient in gradients]
        self.apply(gradients, [weights[i] for i in found])
        return norm

    def restart_ema(self) -> None:
        """Set the EMA to the network's present weights."""
        for average, weight in zip(self._averages(), self.network_weights, strict=False):
            average.assign(weight)

    def copy_ema_to(self, network: keras.Model) -> None:
        super().finalize_variable_values(network.weights)

    def finalize_variable_values(self, var_list: Any) -> None:
        """`fit` ends by asking to overwrite all of a GAN's weights with the EMA. They stay."""

    def state(self) -> dict[str, Any]:
        """Its variables as a checkpoint names them. The EMA of `g/x` is `average/g/x`."""
        pairs = zip(self.network_weights, self._averages(), strict=False)
        # The rate follows from the settings and the step, and statistics have no gradients.
        unstored: tuple[str, ...] = "_average", "/learning_rate"
        unstored += tuple(
            f"/{weight.path.replace('/', '_')}_{moment}"
            for weight in self.network_weights
            for moment in ("momentum", "velocity")
            if not weight.trainable
        )
        own = {k: x for k, x in weight_files.by_path(self).items() if not k.endswith(unstored)}
        return own | {ema_path(weight.path): average for weight, average in pairs}

    def _averages(self) -> list[keras.Variable]:
        return [variable for variable in self.variables if variable.name.endswith("_average")]


def ema_path(path: str) -> str:
    return f"average/{path}"

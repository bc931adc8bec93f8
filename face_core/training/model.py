"""What the training loop needs of a method."""

from typing import Any

import keras
import tensorflow as tf

from face_data.base.errors import UserError

Logs = dict[str, tf.Tensor]


class Gan(keras.Model):
    """Trains through `face_core.loop`, or on one device through `fit`."""

    g_optimizer: keras.Optimizer

    def compile(self, **options: Any) -> None:
        """Takes Keras's options, such as `jit_compile`. The optimizers and losses are its own."""
        if self.distribute_strategy.num_replicas_in_sync > 1:
            # It would give each replica a part of the batch, where the step expects the whole.
            raise UserError("fit runs on one device; for several, give training.train a Cluster")
        super().compile(optimizer=self.g_optimizer, **options)

    def train_step(self, batch: Any) -> Logs:
        """Update the networks once. Returns scalars for TensorBoard."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        """Every variable that the next step depends on, under a lasting name."""
        raise NotImplementedError

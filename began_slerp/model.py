"""BEGAN as one Keras model: G, D, their optimizers, k_t, and the step that trains them."""

from typing import Any

import keras
import tensorflow as tf

from began_slerp import framing, losses
from began_slerp.networks import Networks
from began_slerp.settings import Settings
from face_core.nn.optimizers import Adam
from face_core.nn.replicas import shared
from face_core.training.model import Gan, Logs
from face_data.base import weight_files
from face_data.media import image_ops
from face_data.sampling.unpaired import Faces

_LOWEST_RATE = 2e-5
_STARTER_RATE = 3e-4


class Halving(keras.optimizers.schedules.ExponentialDecay):
    """It stops at a floor."""

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        return tf.maximum(super().__call__(step), min(_LOWEST_RATE, self.initial_learning_rate))


class Began(Gan):
    """Trains on `Faces`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(name="began")
        self.settings = settings
        self.networks = Networks(settings, settings.precision)
        self.generator, self.discriminator, self.starter = self.networks
        schedule = Halving(settings.learning_rate, settings.halve_every, 0.5, staircase=True)
        self.g_optimizer = Adam(self.generator, schedule, settings.beta_1)
        self.d_optimizer = Adam(self.discriminator, schedule, settings.beta_1)
        self.starter_optimizer = Adam(self.starter, _STARTER_RATE, 0.9)
        self.k = self.add_weight((), "zeros", trainable=False, name="k")
        self.steps_at_zero = self.add_weight((), "zeros", trainable=False, name="steps_at_zero")
        self.random = keras.random.SeedGenerator(settings.seed, name="latents")
        self.built = True

    def call(self, latents: tf.Tensor) -> tf.Tensor:
        """Latents in [-1, 1] -> (n, 64, 64, 3) uint8 faces."""
        return image_ops.to_pixels(self.generator(latents))

    def train_step(self, faces: Faces) -> Logs:
        """G and D from one forward pass, then k_t."""
        s, rate = self.settings, self.g_optimizer.learning_rate
        self._fade_residuals()
        real = framing.of_training_faces(Faces(*faces), s.crop)
        latents = keras.random.uniform((tf.shape(real)[0], s.latent_size), -1, 1, seed=self.random)
        with tf.GradientTape(persistent=True) as tape:
            fake = shared(self.generator, latents)
            real_error = losses.error(real, shared(self.discriminator, real))
            fake_error = losses.error(fake, shared(self.discriminator, fake))
            d_loss = losses.discriminator(real_error, fake_error, self.k.value)
            starter_loss = tf.reduce_mean(tf.square(shared(self.starter, fake) - latents))
        g_norm = self.g_optimizer.descend(tape, fake_error)
        d_norm = self.d_optimizer.descend(tape, d_loss)
        self.starter_optimizer.descend(tape, starter_loss)

        balance = losses.balance(real_error, fake_error, s.gamma)
        k = losses.next_k(self.k.value, balance, s.lambda_k)
        self.k.assign(k)
        self.steps_at_zero.assign(tf.where(k > 0, 0.0, self.steps_at_zero + 1))
        return {
            "loss/real": real_error,
            "loss/g": fake_error,
            "loss/d": d_loss,
            "loss/starter": starter_loss,
            "balance/k_t": k,
            "balance/m_global": losses.convergence(real_error, balance),
            "balance/learning_rate": rate,
            "gradient_norm/g": g_norm,
            "gradient_norm/d": d_norm,
        }

    def state(self) -> dict[str, Any]:
        own = {"k": self.k, "steps_at_zero": self.steps_at_zero, "latents": self.random.state}
        for optimizer in (self.g_optimizer, self.d_optimizer, self.starter_optimizer):
            own |= optimizer.state()
        return weight_files.by_path(*self.networks) | own

    def _fade_residuals(self) -> None:
        if steps := self.settings.vanishing_steps:
            carry = tf.maximum(1 - tf.cast(self.g_optimizer.iterations, tf.float32) / steps, 0.0)
            for stack in (self.generator, self.discriminator.encoder, self.discriminator.decoder):
                stack.carry.assign(carry)

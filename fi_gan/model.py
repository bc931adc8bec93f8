"""FI-GAN as one Keras model: G, D_i, D_f, their optimizers, and the step that trains them."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf

from face_core import compute, experts, updates
from face_core.experts import Expert
from face_core.loop import Logs
from face_data import storage
from face_data.pairs import Pairs
from fi_gan import losses, serving
from fi_gan.networks import FeatureDiscriminator, Generator, ImageDiscriminator
from fi_gan.settings import Settings


class FiGan(keras.Model):
    """Trains on `Pairs`, through `face_core.loop` or `fit`. `expert` replaces the settings' one."""

    def __init__(self, settings: Settings, expert: Expert | None = None) -> None:
        super().__init__(name="fi_gan")
        self.settings = settings
        with compute.precision(settings.precision):
            self.generator = Generator(settings.width, settings.batch_norm, settings.gate)
            self.image_discriminator = ImageDiscriminator(settings.width, settings.batch_norm)
            self.feature_discriminator = FeatureDiscriminator()
            self.expert = experts.load(settings.used_expert) if expert is None else expert
        adam = settings.learning_rate, settings.beta_1
        self.g_optimizer = updates.adam(self.generator, *adam)
        self.d_i_optimizer = updates.adam(self.image_discriminator, *adam)
        self.d_f_optimizer = updates.adam(self.feature_discriminator, *adam)
        self.built = True

    def compile(self, **options: Any) -> None:
        """Takes Keras's options, such as `jit_compile`. The optimizers and losses are its own."""
        super().compile(optimizer=self.g_optimizer, **options)

    def call(self, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        """(uint8 aligned faces, signed yaws in degrees) -> uint8 frontal faces."""
        return serving.frontalize(self.generator, *inputs)

    def train_step(self, batch: Pairs) -> Logs:
        """One step each for G, D_i and D_f, from one forward pass."""
        with tf.GradientTape(persistent=True) as tape:
            terms = self.loss_terms(batch)
            d_i_loss, d_f_loss = -terms["adv2"], -terms["adv1"]
        norms = {
            "g": updates.descend(tape, terms["total"], self.generator, self.g_optimizer),
            "d_i": updates.descend(tape, d_i_loss, self.image_discriminator, self.d_i_optimizer),
            "d_f": updates.descend(tape, d_f_loss, self.feature_discriminator, self.d_f_optimizer),
        }
        logs = {f"loss/{name}": value for name, value in terms.items()}
        return logs | {f"gradient_norm/{name}": value for name, value in norms.items()}

    def loss_terms(self, batch: Pairs) -> Logs:
        """The losses of Eqs. 2 to 7, and G's weighted total of Eq. 8."""
        g, d_i, d_f = self.generator, self.image_discriminator, self.feature_discriminator
        posed, yaw_degrees, frontal = batch
        x_p, x_g = (serving.pointing_right(pixels, yaw_degrees) for pixels in (posed, frontal))

        # One batch, so that both share their normalisation. L_feature's gradient must reach f_g:
        # against a fixed target the features run away and G collapses to one face.
        f_p, f_g = tf.split(g.encoder(tf.concat([x_p, x_g], 0), training=True), 2)
        f_mapped = g.mapping(f_p, serving.unsigned_radians(yaw_degrees))
        x_s = g.decoder(f_mapped, training=True)
        feature_logits, image_logits = d_f(f_mapped), d_i(x_s, training=True)
        terms = {
            "pixel": losses.pixel(x_s, x_g),
            "sym": losses.symmetry(x_s),
            "adv1": losses.adversarial(d_f(tf.stop_gradient(f_g)), feature_logits),
            "adv2": losses.adversarial(d_i(x_g, training=True), image_logits),
            "feature": losses.feature(f_mapped, f_g),
        }
        if self.expert is not None:
            terms["ip"] = losses.identity(self.expert(x_s), self.expert(x_g))

        s = self.settings
        adv1 = terms["adv1"] if s.saturating else losses.non_saturating(feature_logits)
        adv2 = terms["adv2"] if s.saturating else losses.non_saturating(image_logits)
        terms["total"] = (
            terms["pixel"]
            + s.symmetry_weight * terms["sym"]
            + s.identity_weight * terms.get("ip", 0.0)
            + s.feature_adversarial_weight * adv1
            + s.image_adversarial_weight * adv2
            + s.feature_weight * terms["feature"]
        )
        return terms

    def state(self) -> dict[str, Any]:
        networks = self.generator, self.image_discriminator, self.feature_discriminator
        return storage.by_path(*networks, self.g_optimizer, self.d_i_optimizer, self.d_f_optimizer)

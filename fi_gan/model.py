"""FI-GAN as one Keras model: G, D_i, D_f, their optimizers, and the step that trains them."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf

from face_core import compute, experts, updates
from face_core.experts import Expert
from face_core.model import Gan, Logs
from face_core.replicas import shared
from face_core.updates import Adam
from face_data import storage
from fi_gan import losses, objectives, serving, trained
from fi_gan.networks import FACE_SHAPE, FeatureDiscriminator, ImageDiscriminator
from fi_gan.settings import Settings
from fi_gan.warp_critics import IdentityHead, PatchDiscriminator


class FiGan(Gan):
    """`expert` replaces the settings' one.

    The paper's generator takes `Pairs`, and the warp generator a `MixedSampler`'s batches.
    """

    def __init__(self, settings: Settings, expert: Expert | None = None) -> None:
        super().__init__(name="fi_gan")
        self.settings = s = settings
        with compute.precision(s.precision):
            self.generator = trained.generator(s)
            self.image_discriminator = (
                PatchDiscriminator(s.width * s.discriminator_width)
                if s.warps
                else ImageDiscriminator(s.width * s.discriminator_width, s.batch_norm)
            )
            self.feature_discriminator = FeatureDiscriminator()
            self.expert = experts.load(s.used_expert, s.warps) if expert is None else expert
        options = {"beta_2": s.beta_2, "weight_decay": s.weight_decay or None}
        options["global_clipnorm"] = s.clip_norm or None
        self.g_optimizer = Adam.of(self.generator, s.learning_rate, s.beta_1, **options)
        self.d_i_optimizer, self.d_f_optimizer = (
            Adam.of(network, *s.discriminator_adam, beta_2=s.beta_2)
            for network in (self.image_discriminator, self.feature_discriminator)
        )
        self.head = self.average = None
        if s.warps and self.expert is not None:
            size = tf.size(self.expert(tf.zeros((1, *FACE_SHAPE)))[-1])
            self.head = IdentityHead(int(size))
            self.head_optimizer = Adam.of(self.head, 1e-3, 0.9)
        if s.average_decay:
            self.average = trained.generator(s)
            self.average.set_weights(self.generator.get_weights())
        self.built = True

    def call(self, inputs: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        """(uint8 aligned faces, signed yaws in degrees) -> uint8 frontal faces."""
        return serving.frontalize(self.served, *inputs)

    @property
    def served(self) -> keras.Model:
        """The generator that is validated and exported."""
        return self.generator if self.average is None else self.average

    def train_step(self, batch: Any) -> Logs:
        """One step each for G, D_i and D_f, from one forward pass."""
        self._follow_schedule()
        with tf.GradientTape(persistent=True) as tape:
            terms = self.loss_terms(batch)
            d_i_loss, d_f_loss = -terms["adv2"], -terms["adv1"]
        norms = {
            "g": self.g_optimizer.descend(tape, terms["total"]),
            "d_i": self.d_i_optimizer.descend(tape, d_i_loss),
            "d_f": self.d_f_optimizer.descend(tape, d_f_loss),
        }
        if self.head is not None:
            self.head_optimizer.descend(tape, terms["feature_identity"])
        if self.average is not None:
            step = self.g_optimizer.iterations
            updates.follow(self.average, self.generator, self.settings.average_decay, step)
        logs = {f"loss/{name}": value for name, value in terms.items()}
        return logs | {f"gradient_norm/{name}": value for name, value in norms.items()}

    def loss_terms(self, batch: Any) -> Logs:
        """The generator's own losses, those of Eqs. 6 and 7, and G's weighted total of Eq. 8."""
        s, d_i, d_f = self.settings, self.image_discriminator, self.feature_discriminator
        terms, (x_s, x_g), (f_mapped, f_g) = (
            objectives.warp(self.generator, self.expert, self.head, batch, s.blurred_share)
            if s.warps
            else objectives.paper(self.generator, self.expert, batch)
        )
        fakes = {"adv1": d_f(f_mapped), "adv2": shared(d_i, x_s, training=True)}
        reals = {"adv1": d_f(tf.stop_gradient(f_g)), "adv2": shared(d_i, x_g, training=True)}
        terms |= {name: losses.adversarial(reals[name], fakes[name]) for name in fakes}
        own = {} if s.saturating else {name: losses.non_saturating(x) for name, x in fakes.items()}
        total = sum(s.loss_weights[name] * value for name, value in (terms | own).items())
        return terms | {"total": total}

    def state(self) -> dict[str, Any]:
        owners = [self.generator, self.image_discriminator, self.feature_discriminator]
        owners += [self.g_optimizer, self.d_i_optimizer, self.d_f_optimizer]
        owners += [] if self.head is None else [self.head, self.head_optimizer]
        average = {} if self.average is None else trained.as_average(self.average)
        return storage.by_path(*owners) | average

    def _follow_schedule(self) -> None:
        """G's rate rises over the warm-up, and falls to zero over the last share of the run."""
        s = self.settings
        if s.warmup_steps or s.decay_share:
            step = tf.cast(self.g_optimizer.iterations, tf.float32)
            rising = (step + 1) / max(s.warmup_steps, 1)
            falling = (s.steps - step) / max(s.decay_share * s.steps, 1)
            share = tf.clip_by_value(tf.minimum(rising, falling), 0, 1)
            self.g_optimizer.learning_rate.assign(s.learning_rate * share)

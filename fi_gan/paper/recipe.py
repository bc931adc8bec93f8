"""The paper's Figure 1: one pass through its five networks, and Eq. 8."""

import functools

import tensorflow as tf

from face_core.nn.replicas import shared
from face_data.pairs import Pairs, PairSampler
from face_data.prepared.corpus import Corpus
from fi_gan.paper import losses, yaw_flip
from fi_gan.paper.networks import FeatureDiscriminator, Generator, ImageDiscriminator
from fi_gan.recipe import Batches, Losses, Recipe
from fi_gan.settings import Settings


class PaperRecipe(Recipe):
    @staticmethod
    def build_generator(settings: Settings) -> Generator:
        return Generator(settings.width, settings.batch_norm, settings.gate)

    def build_image_discriminator(self) -> ImageDiscriminator:
        s = self.settings
        return ImageDiscriminator(s.width * s.discriminator_width, s.batch_norm)

    def build_feature_discriminator(self) -> FeatureDiscriminator:
        return FeatureDiscriminator()

    @staticmethod
    def batches(settings: Settings, corpus: Corpus, pairs: PairSampler) -> Batches:
        s = settings
        return functools.partial(pairs.batches, s.batch_size, s.synthetic_share, s.seed)

    def losses(self, batch: Pairs) -> Losses:
        s, g, expert = self.settings, self.generator, self.experts
        d_i, d_f = self.image_discriminator, self.feature_discriminator
        posed, yaw_degrees, frontal = batch
        x_p, x_g = (yaw_flip.pointing_right(x, yaw_degrees) for x in (posed, frontal))

        # One batch, so that both share their normalisation.
        f_p, f_g = tf.split(shared(g.encoder, tf.concat([x_p, x_g], 0), training=True), 2)
        f_mapped = g.mapping(f_p, yaw_flip.unsigned_radians(yaw_degrees))  # Eq. 1
        x_s = shared(g.decoder, f_mapped, training=True)
        fake_feature, real_feature = d_f(f_mapped), d_f(tf.stop_gradient(f_g))
        fake_image, real_image = (shared(d_i, x, training=True) for x in (x_s, x_g))

        # Its gradient must reach f_g: against a fixed target, G collapses to one face.
        l_feature = losses.feature(f_mapped, f_g)  # Eq. 2
        l_pixel = losses.pixel(x_s, x_g)  # Eq. 3
        l_sym = losses.symmetry(x_s)  # Eq. 4
        l_ip = losses.identity(shared(expert, x_s), shared(expert, x_g)) if expert else 0.0  # Eq. 5
        l_adv1 = losses.adversarial(real_feature, fake_feature)  # Eq. 6
        l_adv2 = losses.adversarial(real_image, fake_image)  # Eq. 7
        total = (  # Eq. 8
            s.pixel_weight * l_pixel
            + s.symmetry_weight * l_sym
            + s.identity_weight * l_ip
            + s.feature_adversarial_weight * self.for_generator(l_adv1, fake_feature)
            + s.image_adversarial_weight * self.for_generator(l_adv2, fake_image)
            + s.feature_weight * l_feature
        )

        terms = {"pixel": l_pixel, "sym": l_sym, "feature": l_feature}
        terms |= {"adv1": l_adv1, "adv2": l_adv2} | ({"ip": l_ip} if expert else {})
        return Losses(
            total, image_discriminator=-l_adv2, feature_discriminator=-l_adv1, terms=terms
        )

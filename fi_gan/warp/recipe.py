"""The warp preset's networks, batches and losses. docs/warp.md describes them."""

from __future__ import annotations

import functools
from collections.abc import Mapping

import keras
import tensorflow as tf

from face_core.nn.replicas import shared
from face_core.recognisers import experts
from face_core.recognisers.experts import Expert
from face_data.pairs import PairSampler
from face_data.prepared.corpus import Corpus
from fi_gan.paper import losses as paper
from fi_gan.paper.networks import FACE_SHAPE, FEATURES, FeatureDiscriminator
from fi_gan.paper.yaw_flip import unsigned_radians
from fi_gan.recipe import Batches, Losses, Recipe
from fi_gan.settings import Settings
from fi_gan.warp import albums, augmentation, losses
from fi_gan.warp.critics import IdentityHead, PatchDiscriminator
from fi_gan.warp.generator import WarpGenerator
from fi_gan.warp.sampler import MixedSampler


class WarpRecipe(Recipe):
    @staticmethod
    def build_generator(settings: Settings) -> WarpGenerator:
        return WarpGenerator(settings.width, settings.gate)

    def build_image_discriminator(self) -> PatchDiscriminator:
        return PatchDiscriminator(self.settings.width * self.settings.discriminator_width)

    def build_feature_discriminator(self) -> FeatureDiscriminator:
        return FeatureDiscriminator()

    def load_expert(self) -> Expert | None:
        return experts.load(self.settings.used_expert, feature_maps=True)

    def build_auxiliary(self) -> list[keras.Model]:
        if self.expert is None:
            return []
        return [IdentityHead(int(tf.size(self.expert(tf.zeros((1, *FACE_SHAPE)))[-1])))]

    @staticmethod
    def batches(settings: Settings, corpus: Corpus, pairs: PairSampler) -> Batches:
        sampler = MixedSampler(
            corpus,
            pairs,
            synthetic_share=settings.synthetic_share,
            loose_share=settings.loose_share,
            max_pitch_degrees=settings.max_pitch_degrees,
            are_albums=functools.partial(albums.mix_people, corpus),
        )
        return functools.partial(sampler.batches, settings.batch_size, settings.seed)

    def losses(self, batch: Mapping[str, tf.Tensor]) -> Losses:
        """Each loss takes the kinds of pair that can answer it."""
        s, g, expert = self.settings, self.generator, self.expert
        random = augmentation.StatelessRandom(batch["seed"])
        x_p, yaw_degrees, x_g, flow, true_yaw, matched = augmentation.render(
            batch, random, s.blurred_share
        )
        yaw, synthetic = unsigned_radians(yaw_degrees), flow.shape[0]
        # The target can be held fixed, since normalised features cannot run away.
        f_g = tf.stop_gradient(shared(lambda x: g.encoder(x)[-1], x_g))
        x_s, flows, painted, f_mapped = shared(g.parts, x_p, yaw, training=True)
        terms = {
            "feature": paper.feature(f_mapped, f_g) / FEATURES,
            "flow_smoothness": losses.flow_roughness(flows[-1]),
            "paint_smoothness": losses.paint_roughness(painted),
        }
        if matched:
            terms["pixel"] = losses.pixel(x_s[:matched], x_g[:matched], synthetic)
        if synthetic:
            estimates = [x[:synthetic] for x in flows]
            terms["flow"] = losses.flow(estimates, flow, unsigned_radians(true_yaw))
        if synthetic < x_s.shape[0]:
            terms["sym"] = losses.symmetry(x_s[synthetic:], yaw[synthetic:])
            terms["colour"] = losses.colour(x_s[synthetic:], x_p[synthetic:], yaw[synthetic:])

        fake, real = augmentation.jittered(random, x_s, x_g)
        auxiliary = {}
        if expert is not None:
            (head,) = self.auxiliary
            (*maps, embedding), (*wanted_maps, wanted) = shared(expert, fake), shared(expert, real)
            terms["ip"] = losses.identity(embedding, wanted)
            terms["feature_identity"] = paper.feature(head(f_mapped), losses.unit(wanted))
            auxiliary[head.name] = terms["feature_identity"]
            if maps and matched > 1:
                pairs = ([x[:matched] for x in layers] for layers in (maps, wanted_maps))
                terms["perceptual"] = losses.perceptual(*pairs)

        d_i, d_f = self.image_discriminator, self.feature_discriminator
        fakes = {"adv1": d_f(f_mapped), "adv2": shared(d_i, fake)}
        reals = {"adv1": d_f(f_g), "adv2": shared(d_i, real)}
        terms |= {name: paper.adversarial(reals[name], fakes[name]) for name in fakes}
        own = terms | {name: self.for_generator(terms[name], fakes[name]) for name in fakes}
        total = sum(s.loss_weights[name] * value for name, value in own.items())
        return Losses(total, -terms["adv2"], -terms["adv1"], terms, auxiliary)

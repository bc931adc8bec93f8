"""The warp preset's networks, batches and losses. docs/warp.md describes them."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

import keras
import numpy as np
import tensorflow as tf

from face_core.nn.replicas import shared
from face_core.recognisers import experts
from face_core.recognisers.experts import Experts, FramedExpert
from face_core.training.model import Logs
from face_data.faces.alignment import HEAD_EYE_TO_MOUTH, HEAD_EYES
from face_data.pairs import PairSampler
from face_data.prepared.corpus import Corpus
from fi_gan.paper import losses as paper
from fi_gan.paper.networks import FEATURES, FeatureDiscriminator
from fi_gan.recipe import Batches, Losses, Recipe
from fi_gan.settings import Settings
from fi_gan.warp import albums, augmentation, losses
from fi_gan.warp.augmentation import Rendered
from fi_gan.warp.critics import HeadDiscriminator, IdentityHead
from fi_gan.warp.generator import WarpGenerator
from fi_gan.warp.losses import HeadLosses, rows
from fi_gan.warp.relabelling import with_heads
from fi_gan.warp.sampler import HeadSampler

_PROJECTED_MAPS = 2
# How much a person's frontal photo counts beside the photo itself, in what its output should be.
_MESHED_REFERENCE, _LOOSE_REFERENCE = 0.4, 1.2


class _Verdict(NamedTuple):
    """Of one expert."""

    terms: Logs
    wanted: tf.Tensor  # (n, size): the embedding that each output should have.
    maps: list[tf.Tensor]  # Of the outputs,
    true_maps: list[tf.Tensor]  # and of the targets.


class WarpRecipe(Recipe):
    @staticmethod
    def build_generator(settings: Settings) -> WarpGenerator:
        return WarpGenerator(settings.width, settings.gate)

    def load_experts(self) -> Experts:
        return experts.load(self.settings.used_expert, True, self.settings.expert_pixels)

    def build_image_discriminator(self) -> HeadDiscriminator:
        maps = _projected(self._first_experts_features()[:-1])
        width = self.settings.width * self.settings.discriminator_width
        return HeadDiscriminator(width, [tuple(x.shape[1:]) for x in maps])

    def build_feature_discriminator(self) -> FeatureDiscriminator:
        return FeatureDiscriminator()

    def build_auxiliary(self) -> list[keras.Model]:
        return [IdentityHead(int(tf.size(x))) for x in self._first_experts_features()[-1:]]

    @staticmethod
    def batches(settings: Settings, corpus: Corpus, pairs: PairSampler) -> Batches:
        are_albums = functools.partial(albums.mix_people, corpus)
        return HeadSampler(settings, with_heads(corpus), pairs, are_albums).batches

    def losses(self, batch: Mapping[str, tf.Tensor]) -> Losses:
        s, random = self.settings, augmentation.StatelessRandom(batch["seed"])
        given = augmentation.render(batch, random, s.blurred_share, s.max_pitch_degrees > 0)
        outputs = shared(self.generator, given.heads, given.told_yaw_radians, training=True)
        size, paired = given.heads.shape[0], given.target.shape[0]
        plain = 0.15 * random(size, 3) + 0.75 * random(size)
        own = HeadLosses(given, outputs, plain, size - paired - batch["loose"].shape[0])
        terms, auxiliary = own.terms(), {}

        # Outputs end where the targets' photos do, or that would give them away.
        known, jitter = (
            tf.gather(given.known, np.arange(size) % paired),
            augmentation.jitter(random, size),
        )
        fake = jitter(plain + known * (own.judged() - plain))
        real = jitter(plain[:paired] + given.known * (own.truth - plain[:paired]))
        verdicts = [_verdict(expert, fake, real, batch) for expert in self.experts]
        fake_maps, real_maps = [], []
        if verdicts:
            terms |= {
                x: tf.reduce_mean([v.terms[x] for v in verdicts if x in v.terms])
                for x in _names(verdicts)
            }
            first, (head,) = verdicts[0], self.auxiliary
            distances = losses.cosine_distances(head(outputs.features), first.wanted)
            terms["feature_identity"] = auxiliary[head.name] = tf.reduce_mean(distances)
            fake_maps, real_maps = _projected(first.maps), _projected(first.true_maps)

        fakes = shared(self.image_discriminator, fake, *fake_maps)
        reals = shared(self.image_discriminator, real, *real_maps)
        d_i_loss = losses.critic([*reals[0], *reals[1]], [*fakes[0], *fakes[1]])
        for name, logits in zip(("adv2", "projected"), fakes, strict=True):
            if logits:
                terms[name] = tf.reduce_mean(
                    [self.for_generator(tf.reduce_mean(tf.math.log_sigmoid(-x)), x) for x in logits]
                )
        d_f_loss = None
        if s.feature_weight or s.feature_adversarial_weight:
            feature_terms, d_f_loss = self._feature_losses(given, rows(outputs.features, 0, paired))
            terms |= feature_terms
        total = sum(s.loss_weights[name] * value for name, value in terms.items())
        return Losses(total, d_i_loss, d_f_loss, terms, auxiliary)

    def _feature_losses(self, given: Rendered, mapped: tf.Tensor) -> tuple[Logs, tf.Tensor]:
        """The paper's L_feature and L_adv1, and D_f's loss. Normalised targets may be fixed."""
        heads = tf.concat([given.target * given.known, given.known], -1)
        frontal = tf.stop_gradient(shared(lambda x: self.generator.encoder(x)[-1], heads))
        real, fake = self.feature_discriminator(frontal), self.feature_discriminator(mapped)
        adversarial = paper.adversarial(real, fake)
        terms = {"feature": paper.feature(mapped, frontal) / FEATURES}
        return terms | {"adv1": self.for_generator(adversarial, fake)}, -adversarial

    def _first_experts_features(self) -> list[tf.Tensor]:
        return [y for x in self.experts[:1] for y in x.network(tf.zeros((1, x.side, x.side, 3)))]


def _verdict(
    expert: FramedExpert, fake: tf.Tensor, real: tf.Tensor, batch: Mapping[str, tf.Tensor]
) -> _Verdict:
    size, paired, loose = fake.shape[0], real.shape[0], batch["loose"].shape[0]
    fake, real = (expert.crop_frontal(x, HEAD_EYES, HEAD_EYE_TO_MOUTH) for x in (fake, real))
    *maps, embeddings = shared(expert.network, fake)
    *true_maps, wanted = shared(expert.network, real)
    wanted, terms = losses.unit(wanted), Logs()
    if paired < size:
        wanted = tf.concat([wanted, _unpaired_embeddings(expert, batch)], 0)
    distances = tf.split(losses.cosine_distances(embeddings, wanted), [paired, -1, loose])
    for name, part in zip(("ip", "meshed_ip", "loose_ip"), distances, strict=True):
        terms |= {name: tf.reduce_mean(part)} if part.shape[0] else {}
    if maps and paired > 1:
        terms["perceptual"] = losses.perceptual([rows(x, 0, paired) for x in maps], true_maps)
    return _Verdict(terms, wanted, maps, true_maps)


def _unpaired_embeddings(expert: FramedExpert, batch: Mapping[str, tf.Tensor]) -> tf.Tensor:
    """Each photo's own, plus that of a frontal one of its person."""
    count, loose = batch["reference"].shape[0], batch["loose"].shape[0]
    photos = augmentation.scaled(tf.concat([batch["posed"][-count:], batch["reference"]], 0))
    rgb, _, inside = tf.split(photos, [3, 1, 1], -1)
    crops = expert.crop_at(inside * (rgb + 1) - 1, batch["points"])
    own, reference = tf.split(losses.unit(shared(lambda x: expert.network(x)[-1], crops)), 2)
    weights = np.repeat([_MESHED_REFERENCE, _LOOSE_REFERENCE], [count - loose, loose])
    return own + weights[:, None].astype(np.float32) * reference


def _projected(features: list[tf.Tensor]) -> list[tf.Tensor]:
    return [x for x in features if x.shape.rank == 4][:_PROJECTED_MAPS]


def _names(verdicts: list[_Verdict]) -> list[str]:
    return list(dict.fromkeys(name for verdict in verdicts for name in verdict.terms))

"""Train FI-GAN."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from pathlib import Path

import keras
import tensorflow as tf

from face_core import experts, identities, loop
from face_core.cluster import Cluster
from face_core.experts import Expert
from face_core.runs import Run
from face_core.validation import Validation
from face_data import pairs, splits
from face_data.corpus import Corpus
from face_data.errors import UserError
from face_data.mixed_pairs import MixedSampler
from fi_gan import fine_tuning, trained
from fi_gan.model import FiGan
from fi_gan.settings import METHOD, Settings
from fi_gan.validation import Validator


def train(
    settings: Settings,
    corpus: Corpus,
    workdir: Path,
    expert: Expert | None = None,
    *,
    cluster: Cluster | None = None,
) -> Validation:
    """Start or resume a run, and return its last validation."""
    cluster, (training, held_out) = cluster or Cluster(), samplers(settings, corpus)
    keras.utils.set_random_seed(settings.seed)
    with cluster.watched():
        with cluster.strategy.scope():
            model = FiGan(settings, expert)
        used = experts.fingerprints(settings.used_expert) if expert is None else ["custom"]
        parent = fine_tuning.inherit(model, workdir)
        people = sorted({*training.people(), *parent.get("people", ())})
        used = sorted({*used, *trained.experts_of(parent)})
        record = corpus.fingerprints, people, used
        with Run.start(workdir, METHOD, settings, *record, cluster) as run:
            validator = Validator(training, held_out, settings.synthetic_share)
            validate = functools.partial(validator, trained.live(model.served))
            return loop.train(run, model, batches(settings, corpus, training), validate, cluster)


def batches(
    settings: Settings, corpus: Corpus, sampler: pairs.PairSampler
) -> Callable[[range], tf.data.Dataset]:
    """What `FiGan(settings)` trains on, for any range of steps."""
    s = settings
    if not s.warps:
        return functools.partial(sampler.batches, s.batch_size, s.synthetic_share, s.seed)
    mixed = MixedSampler(
        corpus,
        sampler,
        synthetic_share=s.synthetic_share,
        loose_share=s.loose_share,
        max_pitch_degrees=s.max_pitch_degrees,
        are_albums=functools.partial(identities.mixed, corpus),
    )
    return functools.partial(mixed.batches, s.batch_size, s.seed)


def samplers(settings: Settings, corpus: Corpus) -> tuple[pairs.PairSampler, pairs.PairSampler]:
    """The pairs to train on and those to validate on."""
    parts = splits.by_person(corpus.rows, settings.validation_share)
    training, held_out = (pairs.PairSampler(corpus, indices) for indices in parts)
    if not len(training):
        raise UserError(
            "the data gives no training pairs: it needs a studio set with frontal shots, or "
            f"photos within {pairs.FRONTAL_DEGREES} degrees of frontal"
        )
    if not len(held_out):
        print("No pairs are held out, so validation uses training people.", file=sys.stderr)
    return training, held_out if len(held_out) else training

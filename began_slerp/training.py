"""Train BEGAN."""

from __future__ import annotations

import functools
import sys
from pathlib import Path

import keras

from began_slerp import validation
from began_slerp.model import Began
from began_slerp.settings import METHOD, Settings
from face_core.cluster import Cluster
from face_core.training import loop
from face_core.training.runs import Run
from face_core.training.validation import Validation
from face_data.base.errors import UserError
from face_data.prepared import seen, splits
from face_data.prepared.corpus import Corpus
from face_data.sampling.unpaired import FaceSampler


def train(
    settings: Settings, corpus: Corpus, workdir: Path, *, cluster: Cluster | None = None
) -> Validation:
    """Start or resume a run, and return its last validation."""
    if (settings.crop == "celeba") != (corpus.crop == "celeba"):
        raise UserError("--crop=celeba must be given both to prepare and to train, or to neither")
    kept, held_out = splits.by_person(corpus.rows, settings.validation_share)
    if not held_out:
        print("Nobody is held out, so validation uses training people.", file=sys.stderr)
    training = FaceSampler(corpus, kept, mirror=settings.mirror, turned_share=settings.turned_share)
    (faces,) = FaceSampler(corpus, held_out or kept).batches(validation.COUNT, 0, range(1))
    batches = functools.partial(training.batches, settings.batch_size, settings.seed)
    cluster, record = cluster or Cluster(), (corpus.fingerprints, training.people())
    keras.utils.set_random_seed(settings.seed)
    started = Run.start(
        workdir, METHOD, settings, *record, (), cluster, None, seen.hashes(corpus, kept)
    )
    with cluster.watched(), started as run:
        with cluster.strategy.scope():
            model = Began(settings)
        return loop.train(run, model, batches, lambda: validation.validate(model, faces), cluster)

"""Train BEGAN."""

import functools
import sys
from pathlib import Path

import keras

from began_slerp import validation
from began_slerp.model import Began
from began_slerp.settings import METHOD, Settings
from face_core.cluster import Cluster
from face_core.training import loop
from face_core.training.runs import Origin, Run
from face_core.training.validation import Validation
from face_data.base.errors import UserError
from face_data.faces.alignment import LIGHT_CNN
from face_data.prepared import seen, splits
from face_data.prepared.corpus import Corpus
from face_data.sampling.unpaired import FaceSampler


def train(
    settings: Settings, corpus: Corpus, workdir: Path, *, cluster: Cluster | None = None
) -> Validation:
    """Start or resume a run, and return its last validation."""
    if (settings.crop == "celeba") != (corpus.crop == "celeba"):
        raise UserError("--crop=celeba must be given both to prepare and to train, or to neither")
    if corpus.crop == LIGHT_CNN:
        raise UserError(f"sets prepared with --crop={LIGHT_CNN} are for FI-GAN's paper preset only")
    kept, held_out = splits.by_person(corpus.rows, settings.validation_share)
    if not held_out:
        print("Nobody is held out, so validation uses training people.", file=sys.stderr)
    training = FaceSampler(corpus, kept, mirror=settings.mirror, turned_share=settings.turned_share)
    (faces,) = FaceSampler(corpus, held_out or kept).batches(validation.COUNT, 0, range(1))
    batches = functools.partial(training.batches, settings.batch_size, settings.seed)
    origin = Origin(corpus.fingerprints, training.people(), seen.hashes(corpus, kept))
    cluster = cluster or Cluster()
    keras.utils.set_random_seed(settings.seed)
    with cluster.watched(), Run.start(workdir, METHOD, settings, origin, cluster) as run:
        with cluster.strategy.scope():
            model = Began(settings)
        return loop.train(run, model, batches, lambda: validation.validate(model, faces), cluster)

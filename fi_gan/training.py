"""Train FI-GAN."""

import itertools
import sys
from pathlib import Path
from typing import Any

import keras

from face_core.cluster import Cluster
from face_core.recognisers import experts
from face_core.recognisers.experts import Expert
from face_core.training import loop
from face_core.training.runs import Origin, Run
from face_core.training.validation import Validation
from face_data import pairs
from face_data.base.errors import UserError
from face_data.faces.alignment import LIGHT_CNN
from face_data.heads.labels import FRONTAL_DEGREES
from face_data.prepared import seen, splits
from face_data.prepared.corpus import Corpus
from fi_gan import fine_tuning, loading
from fi_gan.model import RECIPES, FiGan
from fi_gan.recipe import Batches, Recipe
from fi_gan.settings import METHOD, Settings
from fi_gan.validation import Validator


def train(
    settings: Settings,
    corpus: Corpus,
    workdir: Path,
    expert: Expert | None = None,
    *,
    recipe: type[Recipe] | None = None,
    model_class: type[FiGan] = FiGan,
    cluster: Cluster | None = None,
) -> Validation:
    """Start or resume a run, and return its last validation.

    `recipe` replaces the preset's networks, batches or losses, and `model_class` the step.
    """
    fine_tuning.require_resumable(workdir)
    settings = fine_tuning.fitted_to_parent(settings, workdir)
    cluster, (training, held_out) = cluster or Cluster(), samplers(settings, corpus)
    if settings.warps and corpus.crop == LIGHT_CNN:
        raise UserError(f"sets prepared with --crop={LIGHT_CNN} are for --preset=paper only")
    keras.utils.set_random_seed(settings.seed)
    with cluster.watched():
        with cluster.strategy.scope():
            model = model_class(settings, expert, recipe)
        used = experts.fingerprints(settings.used_expert) if expert is None else ["custom"]
        parent = fine_tuning.inherit(model, workdir)
        # The warp preset also learns from people who give no pair.
        unpaired = (corpus.rows[i].person for i in training.indices if settings.warps)
        people = sorted({*training.people(), *unpaired, *parent.get("people", ())})
        used = sorted({*used, *loading.experts_of(parent)})
        recipe = type(model.recipe)
        custom = loading.custom_code(settings, recipe, model_class)
        pictures = itertools.chain(
            seen.hashes(corpus, training.indices), parent.get("pictures", ())
        )
        origin = Origin(corpus.fingerprints, people, pictures, used, custom, corpus.crop)
        with Run.start(workdir, METHOD, settings, origin, cluster) as run:
            held_out = _unseen(corpus, held_out, parent)
            validator = Validator(training, held_out, settings.synthetic_share)
            frontalize = loading.live(model.inference_generator())

            def validate() -> Validation:
                model.inference_generator()  # Brings the EMA's copy up to date.
                return validator(frontalize)

            stream = recipe.batches(settings, corpus, training)
            return loop.train(run, model, stream, validate, cluster)


def _unseen(
    corpus: Corpus, held_out: pairs.PairSampler, parent: dict[str, Any]
) -> pairs.PairSampler:
    """Without the people whom a fine-tuned model's parent was trained on."""
    if not (familiar := seen.Seen(parent).rows(corpus, held_out.indices) if parent else set()):
        return held_out
    rest = pairs.PairSampler(corpus, [x for x in held_out.indices if x not in familiar])
    if not len(rest):
        print(
            "The parent has seen every validation person, so the scores flatter.", file=sys.stderr
        )
    return rest if len(rest) else held_out


def batches(settings: Settings, corpus: Corpus, sampler: pairs.PairSampler) -> Batches:
    """What `FiGan(settings)` trains on, for any range of steps."""
    return RECIPES[settings.generator].batches(settings, corpus, sampler)


def samplers(settings: Settings, corpus: Corpus) -> tuple[pairs.PairSampler, pairs.PairSampler]:
    """The pairs to train on and those to validate on."""
    parts = splits.by_person(corpus.rows, settings.validation_share)
    training, held_out = (pairs.PairSampler(corpus, indices) for indices in parts)
    if not len(training):
        raise UserError(
            "the data gives no training pairs: it needs a studio set with frontal shots, or "
            f"photos within {FRONTAL_DEGREES} degrees of frontal"
        )
    if not len(held_out):
        print("No pairs are held out, so validation uses training people.", file=sys.stderr)
    return training, held_out if len(held_out) else training

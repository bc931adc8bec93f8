"""Score a model under a protocol."""

import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from face_core.recognisers import judges
from face_data.base import storage, tables
from face_data.base.errors import Failure, UserError
from face_data.faces import finder
from face_data.faces.pose import NETWORK, Pose
from face_data.media import images
from face_eval import trained_models
from face_eval.cache import Cache, CachingFinder
from face_eval.options import Options
from face_eval.protocols import registry
from face_eval.protocols.selection import Selection
from face_eval.protocols.trials import Protocol
from face_eval.reports.report import Example, Report, require_room
from face_eval.scoring import advice, conditions, metrics
from face_eval.scoring.embedding import Embedder, Picture, Reader
from face_eval.scoring.scores import Scoring
from face_eval.trained_models import TrainedModel

_EXAMPLES = 6


def evaluate(options: Options, model: str | Sequence[str], output: Path) -> Report:
    """Score one model or several on the same trials, and write the report to a folder.

    A model is `shipped`, `none`, an export, or a folder of another method's outputs.
    """
    names = [model] if isinstance(model, str) else [*model]
    if not names or (trained_models.NONE in names and names[1:]):
        raise UserError("give one or more models, or none alone; raw pictures are always scored")
    evaluator, models = Evaluator(options), [*map(trained_models.load, names)]
    require_room(output, evaluator.setup(*models))
    report = evaluator(*models)
    report.write(output)
    return report


class Evaluator:
    """Holds the protocol, the judge and the face finder, for any number of models."""

    def __init__(self, options: Options) -> None:
        self.options, self.pose = options, options.pose or Pose()
        self._cache = Cache(options.cache)
        self.finder, self._content_of = (
            CachingFinder(self._cache),
            functools.cache(storage.content_of),
        )
        self.whole = registry.read(
            options.protocol, options.source, options.gallery_light, self.finder
        )
        self.pose.require_labels([label.yaw_degrees for label in self.whole.labels.values()])
        self.selection = Selection(self.whole, options.people, options.strangers, self.finder)
        listed = options.conditions and "\n".join(tables.text_lines(options.conditions))
        self.conditions_fingerprint = listed and _digest(listed)
        self.judge = judges.load(options.judge, options.judge_crop, options.judge_pixels)

    def setup(self, *models: TrainedModel) -> dict[str, Any]:
        """Everything that a report depends on. Equal setups give equal scores."""
        protocol, seen = self.selection.unseen(models)
        judge = {x: getattr(self.judge, x) for x in ("name", "fingerprint", "crop", "pixels")}
        trials = [(self._name(x.probe), self._name(x.reference), *x[2:]) for x in protocol.trials]
        return {
            "protocol": protocol.name,
            "task": "identification" if protocol.gallery else "verification",
            "model": {x: models[0].provenance.get(x) for x in ("method", "run", "step")},
            "other_models": [x.provenance.get("run", images.printable(x.name)) for x in models[1:]],
            "judge": judge
            | {"trained_against": any(self.judge.fingerprint in x.experts for x in models)},
            "pose": self.pose.name,
            "face_pixels": self.options.face_pixels or None,
            "people": len(protocol.people),
            "people_trained_on": seen,
            "folds": sorted({trial.fold for trial in protocol.trials} - {0}),
            "trials": len(protocol.trials),
            "trials_in_protocol": len(self.whole.trials),
            "trials_fingerprint": _digest(trials),
            "pictures_fingerprint": _digest([*map(self._content_of, protocol.pictures)]),
            "aligner": finder.fingerprint(),
        }

    def __call__(self, *models: TrainedModel) -> Report:
        options = self.options
        protocol, _ = self.selection.unseen(models)
        listed = conditions.listed(options.conditions, protocol) if options.conditions else {}
        compared = [model for model in models if model.has_outputs]
        for model in compared:
            _require_outputs(model, protocol)
        embedder = Embedder(
            Reader(protocol, self.pose, self.finder), self.judge, compared, self._cache
        )
        pictures = [
            Picture(path) for path in (*protocol.gallery, *(x.reference for x in protocol.trials))
        ]
        pictures += [Picture(trial.probe, options.face_pixels) for trial in protocol.trials]
        measurements = embedder.without_faces(list(dict.fromkeys(pictures)))
        found = [x for x in measurements.values() if x.status == "ok"]
        if not found:
            raise Failure(f"no face was found in any of the {len(measurements)} pictures")
        first, *others = (
            Scoring(protocol, measurements, options.face_pixels, place)
            for place in range(len(compared)) or [None]
        )
        groups = first.conditions() | listed

        def scores(model: TrainedModel, scoring: Scoring) -> dict[str, Any]:
            named = {"model_name": images.printable(model.name), "rows": scoring.rows(groups)}
            return named | {"advice": advice.of(scoring) if model.has_outputs else None}

        results = {
            "setup": self.setup(*models),
            "conditions_fingerprint": self.conditions_fingerprint,
            **scores(models[0], first),
            "other_models": [
                scores(model, scoring) | {"gain_over_first": scoring.gains_over(first)}
                for model, scoring in zip(models[1:], others, strict=True)
            ],
            "shuffled_labels": first.shuffled(),
            "false_accept_rates": metrics.FALSE_ACCEPT_RATES.round(5).tolist(),
            "pictures": len(measurements),
            "yaws_by_network": sum(x.yaw_source == NETWORK for x in found),
            "failures": {
                self._name(s.path): x.status for s, x in measurements.items() if x.status != "ok"
            },
        }
        return Report(results, self._examples(protocol, first, embedder))

    def _examples(
        self, protocol: Protocol, scoring: Scoring, embedder: Embedder
    ) -> dict[str, list[Example]]:
        """The trials of one person that were decided most and least clearly, each of another."""
        outcome = scoring.outcomes.get("frontalized", scoring.outcomes["raw"])
        usable = np.flatnonzero(scoring.headline & scoring.same & ~np.isnan(outcome.margin))
        order = usable[np.argsort(outcome.margin[usable], kind="stable")].tolist()
        examples: dict[str, list[Example]] = {"best": [], "worst": []}
        for name, indices in (("best", order[::-1]), ("worst", order)):
            firsts: dict[str, int] = {}
            for index in indices:
                firsts.setdefault(protocol.labels[protocol.trials[index].probe].person, index)
            for person, index in list(firsts.items())[:_EXAMPLES]:
                trial = protocol.trials[index]
                (probe,) = embedder([Picture(trial.probe, self.options.face_pixels)])
                faces = np.hstack([*probe.faces.values(), embedder.aligned(trial.reference)])
                names = images.printable(person), self._name(trial.probe)
                examples[name].append(Example(*names, float(outcome.margin[index]), faces))
        return examples

    def _name(self, path: Path) -> str:
        return images.printable(self.whole.name_of(path))


def _require_outputs(model: TrainedModel, protocol: Protocol) -> None:
    names = [PurePath(protocol.name_of(path)).with_suffix("") for path in protocol.pictures]
    if model.stored and model.stored.keys().isdisjoint(names):
        raise UserError(f"{model.name} has no output under an input's name, such as {names[0]}.png")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]

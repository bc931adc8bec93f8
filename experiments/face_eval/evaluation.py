"""Score a model under a protocol."""

from __future__ import annotations

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from face_data import pictures, tables
from face_data.errors import Failure
from face_data.faces import FaceFinder
from face_data.pose import Pose
from face_eval import conditions, judges, metrics, protocols, subjects
from face_eval.looks import Observer, Shot
from face_eval.options import Options
from face_eval.report import Example, Report, require_room
from face_eval.scoring import Scoring
from face_eval.selection import Selection
from face_eval.subjects import Subject
from face_eval.trials import Protocol

_EXAMPLES = 6


def evaluate(options: Options, model: str, output: Path) -> Report:
    """Score `shipped`, `none` or an export, and write the report to a folder."""
    evaluator, subject = Evaluator(options), subjects.load(model)
    require_room(output, evaluator.question(subject))
    report = evaluator(subject)
    report.write(output)
    return report


class Evaluator:
    """Holds the protocol, the judge and the face finder, for any number of models."""

    def __init__(self, options: Options) -> None:
        self.options, self.pose = options, options.pose or Pose()
        self.whole = protocols.read(options.protocol, options.source, options.gallery_light)
        self.pose.require_labels([label.yaw_degrees for label in self.whole.labels.values()])
        self.selection = Selection(self.whole, options)
        listed = options.conditions and "\n".join(tables.text_lines(options.conditions))
        self.conditions_fingerprint = listed and _digest(listed)
        self.judge = judges.load(options.judge, options.judge_crop, options.judge_pixels)
        self.finder = FaceFinder()

    def question(self, subject: Subject) -> dict[str, Any]:
        """Everything that a report depends on. Equal questions have equal answers."""
        protocol, seen = self.selection.unseen([subject])
        judge = {x: getattr(self.judge, x) for x in ("name", "fingerprint", "crop", "pixels")}
        trials = [(self._name(x.probe), self._name(x.reference), *x[2:]) for x in protocol.trials]
        return {
            "protocol": protocol.name,
            "task": "identification" if protocol.gallery else "verification",
            "model": {x: subject.provenance.get(x) for x in ("method", "run", "step")},
            "judge": judge | {"trained_against": self.judge.fingerprint in subject.experts},
            "pose": self.pose.name,
            "face_pixels": self.options.face_pixels or None,
            "people": len(protocol.people),
            "people_trained_on": seen,
            "folds": sorted({trial.fold for trial in protocol.trials} - {0}),
            "trials": len(protocol.trials),
            "trials_in_protocol": len(self.whole.trials),
            "trials_fingerprint": _digest(trials),
        }

    def __call__(self, subject: Subject) -> Report:
        options = self.options
        protocol, _ = self.selection.unseen([subject])
        listed = conditions.listed(options.conditions, protocol) if options.conditions else {}
        observer = Observer(self.finder, self.pose, self.judge, subject.model, protocol.labels)
        shots = [
            Shot(path) for path in (*protocol.gallery, *(x.reference for x in protocol.trials))
        ]
        shots += [Shot(trial.probe, options.face_pixels) for trial in protocol.trials]
        looks = observer.survey(list(dict.fromkeys(shots)))
        found = [look for look in looks.values() if look.status == "ok"]
        if not found:
            raise Failure(f"no face was found in any of the {len(looks)} pictures")
        scoring = Scoring(protocol, looks, options.face_pixels)
        results = {
            "question": self.question(subject),
            "conditions_fingerprint": self.conditions_fingerprint,
            "model_name": pictures.printable(subject.name),
            "rows": scoring.rows(scoring.conditions() | listed),
            "shuffled_labels": scoring.shuffled(),
            "false_accept_rates": metrics.FALSE_ACCEPT_RATES.round(5).tolist(),
            "pictures": len(looks),
            "yaws_by_network": sum(math.isnan(look.given_yaw_degrees) for look in found),
            "failures": {
                self._name(s.path): x.status for s, x in looks.items() if x.status != "ok"
            },
        }
        return Report(results, self._examples(protocol, scoring, observer))

    def _examples(
        self, protocol: Protocol, scoring: Scoring, observer: Observer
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
                shots = [Shot(trial.probe, self.options.face_pixels), Shot(trial.reference)]
                probe, reference = observer.looks(shots)
                faces = np.hstack([*probe.faces.values(), reference.faces["raw"]])
                names = pictures.printable(person), self._name(trial.probe)
                examples[name].append(Example(*names, float(outcome.margin[index]), faces))
        return examples

    def _name(self, path: Path) -> str:
        return pictures.printable(path.relative_to(self.options.source).as_posix())


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]

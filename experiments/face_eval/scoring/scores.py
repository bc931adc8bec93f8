"""Score a protocol's trials on raw, frontalized and fused embeddings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from face_eval.protocols.trials import Protocol
from face_eval.scoring import conditions, intervals, metrics
from face_eval.scoring.conditions import Groups
from face_eval.scoring.embedding import Measurement, Picture
from face_eval.scoring.judges import unit

# Each row of a table, with the embeddings of its probes and of its references.
ROWS = {
    "raw": ("raw", "raw"),
    "frontalized": ("frontalized", "frontalized"),
    "probes_frontalized": ("frontalized", "raw"),
    "fused": ("fused", "fused"),
}


class Scoring:
    def __init__(
        self, protocol: Protocol, measurements: Mapping[Picture, Measurement], face_pixels: int
    ) -> None:
        self._protocol = protocol
        trials = protocol.trials
        self._probes = [measurements[Picture(trial.probe, face_pixels)] for trial in trials]
        self._references = [measurements[Picture(trial.reference)] for trial in trials]
        self._gallery = [measurements[Picture(path)] for path in protocol.gallery]
        columns = {path: column for column, path in enumerate(protocol.gallery)}
        self._truth = np.array([columns[x.reference] if columns else x.same for x in trials])
        self._people = np.array([protocol.labels[trial.probe].person for trial in trials])
        self.same = np.array([trial.same for trial in trials])
        self.headline = protocol.headline()
        seen = next(
            measured.embeddings for measured in measurements.values() if measured.embeddings
        )
        self._missing = np.full_like(seen["raw"], np.nan)
        names = [x for x in ROWS if x != "probes_frontalized" or protocol.frontal_references]
        self.outcomes = {x: self._outcome(*ROWS[x]) for x in (names if len(seen) > 1 else ["raw"])}

    def conditions(self) -> dict[str, Groups]:
        sides = [self._probes] if self._gallery else [self._probes, self._references]
        return conditions.by_measurement(self._protocol, list(zip(*sides, strict=True)))

    def rows(self, groups: Mapping[str, Groups]) -> dict[str, Any]:
        """Every figure of every row, ready for JSON."""
        return {name: self._row(name, groups) for name in self.outcomes}

    def shuffled(self) -> intervals.Estimate:
        """The raw row's accuracy with the right answers shuffled, which should be chance."""
        truth = np.random.default_rng(0).permutation(self._truth)
        correct = self._outcome("raw", "raw", truth).correct
        return intervals.share(correct[self.headline], self._people[self.headline])

    def _outcome(
        self, probes: str, references: str, truth: np.ndarray | None = None
    ) -> metrics.Outcome:
        truth = self._truth if truth is None else truth
        first = self._embeddings(self._probes, probes)
        if self._gallery:
            similarities = first @ self._embeddings(self._gallery, references).T
            return metrics.identify(similarities, truth, self.headline)
        similarity = np.sum(first * self._embeddings(self._references, references), 1)
        return metrics.verify(similarity, truth, np.array([x.fold for x in self._protocol.trials]))

    def _embeddings(self, measurements: list[Measurement], kind: str) -> np.ndarray:
        if kind == "fused":
            return unit(
                self._embeddings(measurements, "raw")
                + self._embeddings(measurements, "frontalized")
            )
        return np.stack([measured.embeddings.get(kind, self._missing) for measured in measurements])

    def _row(self, name: str, groups: Mapping[str, Groups]) -> dict[str, Any]:
        outcome, main = self.outcomes[name], self.headline
        gain = outcome.correct.astype(float) - self.outcomes["raw"].correct
        kind = ROWS[name][0]
        yaws = np.abs([measured.yaw_degrees.get(kind, np.nan) for measured in self._probes])
        pitches = np.array([measured.pitch_degrees.get(kind, np.nan) for measured in self._probes])
        pitches = pitches if self._gallery else np.abs(pitches)  # Only labels group them by sign.
        failed, people = np.isnan(outcome.similarity), self._people

        def figures(chosen: np.ndarray) -> dict[str, Any]:
            seen = chosen & ~failed
            return {
                "trials": int(chosen.sum()),
                "failed": int(failed[chosen].sum()),
                "accuracy": intervals.share(outcome.correct[chosen], people[chosen]),
                "gain": intervals.difference(gain[chosen], people[chosen]),
                "residual_yaw_degrees": _median(yaws[seen]),
                "residual_pitch_degrees": _median(pitches[seen]),
                "likeness": _median(outcome.similarity[seen & self.same]),
            }

        # Both kinds of pair move the AUC, each by its own placements: twice their pooled error.
        auc = intervals.share(outcome.outranked[main], people[main], 1 if self._gallery else 2)
        return figures(main) | {
            "auc": auc,
            "true_accept_rates": outcome.true_accept_rates.round(4).tolist(),
            "by": {
                condition: {group: figures(x) for group, x in its_groups.items() if x.any()}
                for condition, its_groups in groups.items()
            },
            "by_person": {
                str(person): {
                    "trials": int(np.sum(own := main & (people == person))),
                    "accuracy": _rounded(100 * outcome.correct[own].mean()),
                    "auc": _rounded(100 * outcome.outranked[own].mean()),
                }
                for person in np.unique(people[main])
            },
        }


def _median(values: np.ndarray) -> float | None:
    return _rounded(np.median(values)) if len(values) else None


def _rounded(value: Any) -> float | None:
    return None if np.isnan(value) else round(float(value), 3)

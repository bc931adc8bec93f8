"""Score a protocol's trials on raw, frontalized and fused embeddings."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from face_core.recognisers.recogniser import unit
from face_eval.protocols.trials import Protocol
from face_eval.scoring import conditions, intervals, metrics
from face_eval.scoring.conditions import Groups
from face_eval.scoring.embedding import RAW, Measurement, Picture

# Each row of a table, with the embeddings of its probes and of its references.
ROWS = {
    "raw": ("raw", "raw"),
    "frontalized": ("frontalized", "frontalized"),
    "probes_frontalized": ("frontalized", "raw"),
    "fused": ("fused", "fused"),
}


class Scoring:
    def __init__(
        self,
        protocol: Protocol,
        measurements: Mapping[Picture, Measurement],
        face_pixels: int,
        model: int | None,
    ) -> None:
        """Of the model at this place among the measurements. Without one, of raw pictures alone."""
        self._protocol, self._places = protocol, {"raw": RAW, "frontalized": model or 0}
        trials, labels = protocol.trials, protocol.labels
        self._probes = [measurements[Picture(trial.probe, face_pixels)] for trial in trials]
        self._references = [measurements[Picture(trial.reference)] for trial in trials]
        gallery = sorted(protocol.gallery, key=lambda path: labels[path].person)
        self._gallery = [measurements[Picture(path)] for path in gallery]
        enrolled, self._firsts = np.unique([labels[x].person for x in gallery], return_index=True)
        self.people = np.array([labels[trial.probe].person for trial in trials])
        self.same = np.array([trial.same for trial in trials])
        self._truth = enrolled.searchsorted(self.people) if gallery else self.same
        self.headline = protocol.headline()
        seen = next(
            measured.embeddings for measured in measurements.values() if measured.embeddings
        )
        self._missing = np.full_like(seen[RAW], np.nan)
        names = [x for x in ROWS if x != "probes_frontalized" or protocol.frontal_references]
        self.outcomes = {x: self._outcome(*ROWS[x]) for x in (["raw"] if model is None else names)}

    def turns(self) -> np.ndarray:
        """Each trial's unsigned yaw, as it was read: the larger of a pair's."""
        sides = [self._probes] if self._gallery else [self._probes, self._references]
        return np.max([[abs(x.yaw_degrees.get(RAW, np.nan)) for x in side] for side in sides], 0)

    def gains_over(self, other: Scoring) -> dict[str, intervals.Estimate]:
        """For each row, paired by trial."""
        main = self.headline
        return {
            name: intervals.difference(
                (outcome.correct.astype(float) - other.outcomes[name].correct)[main],
                self.people[main],
            )
            for name, outcome in self.outcomes.items()
        }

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
        return intervals.share(correct[self.headline], self.people[self.headline])

    def _outcome(
        self, probes: str, references: str, truth: np.ndarray | None = None
    ) -> metrics.Outcome:
        truth = self._truth if truth is None else truth
        first = self._embeddings(self._probes, probes)
        if self._gallery:
            similarities = first @ self._embeddings(self._gallery, references).T
            similarities = np.fmax.reduceat(similarities, self._firsts, 1)  # Each person's best.
            return metrics.identify(similarities, truth, self.headline)
        similarity = np.sum(first * self._embeddings(self._references, references), 1)
        return metrics.verify(similarity, truth, np.array([x.fold for x in self._protocol.trials]))

    def _embeddings(self, measurements: list[Measurement], kind: str) -> np.ndarray:
        if kind == "fused":
            return unit(
                self._embeddings(measurements, "raw")
                + self._embeddings(measurements, "frontalized")
            )
        return np.stack([x.embeddings.get(self._places[kind], self._missing) for x in measurements])

    def _row(self, name: str, groups: Mapping[str, Groups]) -> dict[str, Any]:
        outcome, main = self.outcomes[name], self.headline
        gain = outcome.correct.astype(float) - self.outcomes["raw"].correct
        kind = self._places.get(ROWS[name][0], RAW - 1)  # A fused embedding has no picture.
        fidelity = np.array([x.fidelity.get(kind, (np.nan, np.nan)) for x in self._probes])
        yaws = np.abs([measured.yaw_degrees.get(kind, np.nan) for measured in self._probes])
        pitches = np.array([measured.pitch_degrees.get(kind, np.nan) for measured in self._probes])
        pitches = pitches if self._gallery else np.abs(pitches)  # Only labels group them by sign.
        failed, people = np.isnan(outcome.similarity), self.people

        def figures(chosen: np.ndarray) -> dict[str, Any]:
            seen = chosen & ~failed
            return {
                "trials": int(chosen.sum()),
                "failed": int(failed[chosen].sum()),
                "accuracy": intervals.share(outcome.correct[chosen], people[chosen]),
                "gain": intervals.difference(gain[chosen], people[chosen]),
                "residual_yaw_degrees": _median(yaws[seen]),
                "residual_pitch_degrees": _median(pitches[seen]),
                "psnr": _mean(fidelity[seen, 0]),
                "ssim": _mean(fidelity[seen, 1]),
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
                    "cosine": _mean(100 * outcome.similarity[own & self.same]),
                }
                for person in np.unique(people[main])
            },
        }


def _median(values: np.ndarray) -> float | None:
    return _rounded(np.median(values)) if len(values) else None


def _mean(values: np.ndarray) -> float | None:
    known = values[np.isfinite(values)]
    return _rounded(known.mean()) if len(known) else None


def _rounded(value: Any) -> float | None:
    return None if np.isnan(value) else round(float(value), 3)

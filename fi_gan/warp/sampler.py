"""Batches of three kinds of pair for the warp preset, as crops and choices still to be rendered.

Synthetic and studio pairs are those of `pairs`. A loose pair is a turned photo and another,
frontal photo of that person, which shows who they are but not what the output should look like.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from face_data.pairs import MAX_TURN_DEGREES, PairSampler
from face_data.prepared.corpus import Corpus
from face_data.sampling import batching, synthetic_turn

_TURNED_DEGREES = 18
_TARGET_SPREAD_DEGREES = 5  # Targets that are a little turned would teach G to leave some yaw.
_UNCHANGED_SHARE, _TILTED_SHARE = 0.08, 0.6  # Of synthetic pairs.


class MixedSampler:
    def __init__(
        self,
        corpus: Corpus,
        pairs: PairSampler,
        *,
        synthetic_share: float,
        loose_share: float,
        max_pitch_degrees: float,
        are_albums: Callable[[list[list[int]]], bool] = lambda _: False,
    ) -> None:
        """`are_albums` is asked about the frontal photos of each of a plain folder's people."""
        self._corpus, self._pairs, self._max_pitch_degrees = corpus, pairs, max_pitch_degrees
        rows = corpus.rows
        self._yaws = np.array([row.yaw_degrees for row in rows])
        self._fronts: dict[tuple[int, str], list[int]] = defaultdict(list)
        for index in pairs.turnable:
            self._fronts[rows[index].identity].append(index)
        turned = (i for i in pairs.indices if abs(rows[i].yaw_degrees) >= _TURNED_DEGREES)
        loose = [index for index in turned if rows[index].identity in self._fronts]
        folders = {rows[i].identity for i in loose if rows[i].person.startswith("folder/")}
        if loose_share and are_albums([self._fronts[person] for person in sorted(folders)]):
            print("Subfolders mix different people, so they give no loose pairs.", file=sys.stderr)
            loose = [index for index in loose if rows[index].identity not in folders]
        self.loose = np.array(loose, int)
        wanted = [synthetic_share, 1 - synthetic_share - loose_share, loose_share]
        present = np.array([len(pairs.turnable), len(pairs.real), len(self.loose)]) > 0
        self._shares = _cumulative(np.maximum(wanted, 1e-9) * present)
        self._turnable_chances = _cumulative(
            np.exp(-0.5 * (self._yaws[pairs.turnable] / _TARGET_SPREAD_DEGREES) ** 2)
        )
        self._real_chances, self._loose_chances = map(
            self._balanced, (pairs.real[:, 0], self.loose)
        )

    def counts(self, size: int) -> list[int]:
        """Of synthetic, studio and loose pairs. The kinds that the data has share the batch."""
        return np.diff(np.rint(np.append(0, self._shares) * size)).astype(int).tolist()

    def plan(self, random: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        """Every choice behind a batch, in the order of `counts`, for `augmentation.render`."""

        def draw(pool: np.ndarray, chances: np.ndarray, count: int) -> np.ndarray:
            """Not by `choice`, which would add up every face's chance in each step."""
            return pool[chances.searchsorted(random.random(count), "right")]

        synthetic, studio, loose = self.counts(size)
        faces = draw(self._pairs.turnable, self._turnable_chances, synthetic)
        posed, fronts = draw(self._pairs.real, self._real_chances, studio).T
        turned = draw(self.loose, self._loose_chances, loose)
        others = [random.choice(self._fronts[self._corpus.rows[i].identity]) for i in turned]

        changed = random.random(synthetic) >= _UNCHANGED_SHARE
        turns = changed * MAX_TURN_DEGREES * random.random(synthetic)
        tilted = changed * (random.random(synthetic) < _TILTED_SHARE)
        # Alignment undoes the part of a tilt that shows as a roll: in profile, all of it.
        limits = self._max_pitch_degrees * np.maximum(np.cos(np.radians(turns)), 0.4)
        real_yaws = self._yaws[np.concatenate([posed, turned])]
        floats = {
            "yaw_degrees": np.concatenate([turns, np.abs(real_yaws)]),
            "pitch_degrees": tilted * limits * random.uniform(-1, 1, synthetic),
            "heads": random.uniform(-1, 1, (synthetic, synthetic_turn.HEAD_TRAITS)),
            "loose": np.ones(loose),
        }
        return {
            "posed": np.concatenate([np.roll(faces, 1), posed, turned]),
            "frontal": np.concatenate([faces, fronts, np.array(others, int)]),
            "mirrored": np.concatenate([random.random(synthetic) < 0.5, real_yaws < 0]),
            "seed": random.integers(2**31, size=2, dtype=np.uint32),
        } | {name: values.astype(np.float32) for name, values in floats.items()}

    def batches(self, size: int, seed: int, steps: range) -> tf.data.Dataset:
        """A plan with its crops for each step, depending on the seed and its number alone."""

        def draw(random: np.random.Generator) -> dict[str, np.ndarray]:
            return batching.with_crops(self.plan(random, size), self._corpus)

        return batching.by_step(draw, seed, steps).prefetch(2)

    def _balanced(self, indices: Sequence[int] | np.ndarray) -> np.ndarray:
        """Chances that draw a person with 100 times the pictures 10 times as often."""
        people = [self._corpus.rows[index].identity for index in indices]
        counts = Counter(people)
        return _cumulative(np.array([counts[person] for person in people], float) ** -0.5)


def _cumulative(weights: np.ndarray) -> np.ndarray:
    """Each one's share, added to those before it."""
    totals = np.cumsum(weights)
    return totals / totals[-1:]

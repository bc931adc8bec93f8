"""Training pairs: a turned face, its yaw, and the same person from the front.

Studio sets give real pairs. Frontal photos from other sets are turned to give synthetic ones: on
their own depth maps where the set has them, and otherwise on a generic head.
"""

import functools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from face_data.datasets.labels import FRONT
from face_data.faces import alignment
from face_data.faces.alignment import ALIGNED, CROP_SIDE, LIGHT_CNN
from face_data.heads.labels import FRONTAL_DEGREES
from face_data.media import image_ops
from face_data.prepared.corpus import Corpus, Row
from face_data.sampling import batching, synthetic_turn

MAX_TURN_DEGREES = 86


class Pairs(NamedTuple):
    posed: Any  # (n, 128, 128, 3) uint8, pointing either way.
    yaw_degrees: Any  # (n,) float32, positive to the picture's right.
    frontal: Any  # (n, 128, 128, 3) uint8.


class PairSampler:
    """Draws pairs from the faces of a corpus that have the given indices."""

    def __init__(
        self, corpus: Corpus, indices: Iterable[int], max_turn_degrees: float = MAX_TURN_DEGREES
    ) -> None:
        self._corpus, self._max_turn_degrees = corpus, max_turn_degrees
        rows = {index: corpus.rows[index] for index in indices}
        unnamed = [i for i, row in rows.items() if not row.view and _is_frontal(row)]
        unnamed.sort(key=lambda index: -abs(rows[index].yaw_degrees))  # The last of a session wins.
        named = [index for index, row in rows.items() if row.view == FRONT]
        fronts = {(rows[i].identity, rows[i].session): i for i in unnamed + named}
        real = [
            (index, fronts[row.identity, row.session])
            for index, row in rows.items()
            if row.session and (row.identity, row.session) in fronts
        ]
        frontal = [index for index, row in rows.items() if not row.session and _is_frontal(row)]
        self.indices = list(rows)
        self.real = np.array(real, int).reshape(-1, 2)
        self.turnable = np.array(frontal, int)

    def __len__(self) -> int:
        return len(self.real) + len(self.turnable)

    def people(self) -> list[str]:
        """Everyone who can be drawn."""
        return sorted({self._corpus.rows[i].person for i in [*self.real[:, 0], *self.turnable]})

    def synthetic_count(self, size: int, share: float) -> int:
        """How many of `size` pairs are synthetic. The share counts only where both kinds exist."""
        if len(self.real) and len(self.turnable):
            return round(size * share)
        return size if len(self.turnable) else 0

    def plan(self, random: np.random.Generator, size: int, share: float) -> dict[str, np.ndarray]:
        """Every choice behind a batch, for `render`. The synthetic pairs come first."""
        count = self.synthetic_count(size, share)
        posed, frontal = self.real[random.choice(len(self.real), size - count)].T
        faces, backgrounds = random.choice(self.turnable, (2, count))
        turns = self._max_turn_degrees * random.random(count) ** 0.75
        real_yaws = [self._corpus.rows[index].yaw_degrees for index in posed]
        return {
            "posed": np.concatenate([backgrounds, posed]),
            "frontal": np.concatenate([faces, frontal]),
            "yaw_degrees": np.concatenate([turns, real_yaws], dtype=np.float32),
            "traits": random.uniform(-1, 1, (count, synthetic_turn.HEAD_TRAITS)).astype(np.float32),
            "mirrored": random.random(count) < 0.5,
        }

    def batches(self, size: int, share: float, seed: int, steps: range) -> tf.data.Dataset:
        """One `Pairs` for each step. A step's batch depends on the seed and its number alone."""

        def draw(random: np.random.Generator) -> dict[str, np.ndarray]:
            return with_pixels(self.plan(random, size, share), self._corpus)

        rendered = functools.partial(render, crop=self._corpus.crop)
        return batching.by_step(draw, seed, steps).map(rendered).prefetch(2)


def _is_frontal(row: Row) -> bool:
    return abs(row.yaw_degrees) <= FRONTAL_DEGREES


def with_pixels(plan: dict[str, np.ndarray], corpus: Corpus) -> dict[str, np.ndarray]:
    """A plan with crops in place of its indices, and any depth maps of those that it turns."""
    loaded, count = batching.with_crops(plan, corpus), len(plan.get("traits", ()))
    depth, labelled = np.zeros((count, CROP_SIDE, CROP_SIDE), np.float32), np.zeros(count, bool)
    for place, index in enumerate(plan["frontal"][:count] if count else ()):
        if (pose := corpus.rows[index].head) and pose.is_frontal:
            (head,), labelled[place] = corpus.heads([index]), True
            loaded["frontal"][place], depth[place] = head.straightened_crop(
                loaded["frontal"][place], corpus.crop
            )
    return loaded | {"depth": depth, "has_depth": labelled}


def render(plan: Mapping[str, tf.Tensor], crop: str = ALIGNED) -> Pairs:
    """What `with_pixels` gives -> its pairs. Compiles under XLA."""
    posed, yaw_degrees, frontal = plan["posed"], plan["yaw_degrees"], plan["frontal"]
    if count := plan["traits"].shape[0]:
        faces = image_ops.mirror_where(plan["mirrored"], frontal[:count])
        own = image_ops.mirror_where(plan["mirrored"], plan["depth"][..., None])[..., 0]
        depth = tf.where(
            plan["has_depth"][:, None, None],
            synthetic_turn.varied_depth(own, plan["traits"]),
            synthetic_turn.generic_depth(plan["traits"]),
        )
        frame = synthetic_turn.UNSHIFTED if crop == LIGHT_CNN else synthetic_turn.CROP
        turned = synthetic_turn.turn(faces, yaw_degrees[:count], depth, posed[:count], frame)
        posed = tf.concat([turned, posed[count:]], 0)
        frontal = tf.concat([faces, frontal[count:]], 0)
    return Pairs(alignment.centre(posed), yaw_degrees, alignment.centre(frontal))

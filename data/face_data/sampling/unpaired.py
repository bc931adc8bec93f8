"""Batches of single faces, for methods that need no pairs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from face_data import pairs
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.media import image_ops
from face_data.prepared.corpus import Corpus
from face_data.sampling import batching

_MAX_TURN_DEGREES = 65


class Faces(NamedTuple):
    pixels: Any  # (n, 128, 128, 3) uint8, pointing either way.
    yaw_degrees: Any  # (n,) float32, positive to the picture's right.


class FaceSampler:
    """Draws from the faces of a corpus that have the given indices."""

    def __init__(
        self,
        corpus: Corpus,
        indices: Sequence[int],
        *,
        mirror: bool = False,
        turned_share: float = 0,
    ) -> None:
        self._corpus, self._indices = corpus, np.array(indices)
        self._mirror, self._turned_share = mirror, turned_share
        self._pairs = pairs.PairSampler(corpus, indices, _MAX_TURN_DEGREES)
        if turned_share and not len(self._pairs.turnable):
            raise UserError("turned_share needs frontal photos from outside a studio set")

    def people(self) -> list[str]:
        return sorted({self._corpus.rows[index].person for index in self._indices})

    def plan(self, random: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        """Every choice behind a batch, for `render`."""
        count = round(size * self._turned_share)
        chosen = random.choice(self._indices, size - count)
        plan = {
            "faces": chosen,
            "their_yaws": np.array([self._corpus.rows[i].yaw_degrees for i in chosen], np.float32),
            "flipped": random.random(size) < 0.5 * self._mirror,
        }
        plan |= self._pairs.plan(random, count, 1.0) if count else {}
        return plan

    def batches(self, size: int, seed: int, steps: range) -> tf.data.Dataset:
        """One `Faces` for each step, depending on the seed and its number alone."""

        def draw(random: np.random.Generator) -> dict[str, np.ndarray]:
            return pairs.with_pixels(self.plan(random, size), self._corpus)

        return batching.by_step(draw, seed, steps).map(render).prefetch(2)


def render(plan: Mapping[str, tf.Tensor]) -> Faces:
    """What `pairs.with_pixels` gives -> its faces. Compiles under XLA."""
    pixels, yaws = alignment.centre(plan["faces"]), plan["their_yaws"]
    if "posed" in plan:
        turned = pairs.render(plan)
        pixels, yaws = (
            tf.concat([pixels, turned.posed], 0),
            tf.concat([yaws, turned.yaw_degrees], 0),
        )
    flipped = plan["flipped"]
    return Faces(image_ops.mirror_where(flipped, pixels), tf.where(flipped, -yaws, yaws))

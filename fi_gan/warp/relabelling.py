"""Heads for sets that have only faces, such as those of format 1."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from face_data.faces import alignment
from face_data.faces.landmarks import Landmarker
from face_data.heads import labels
from face_data.heads.labels import Head, HeadPose, Labeller
from face_data.media.pyramid import Pyramid
from face_data.prepared.corpus import Corpus, Row
from frontalize import models

_CACHED_HEADS = 1024  # About 350 MB.


def with_heads(corpus: Corpus) -> Corpus:
    """The corpus itself if every row has a head."""
    return (
        corpus if all(row.head for row in corpus.rows) else _Relabelled(corpus, models.labeller())
    )


class _Relabelled:
    """It cuts a missing head from the face's crop when it is drawn, and has a model label it."""

    def __init__(self, corpus: Corpus, labeller: Labeller) -> None:
        self._corpus, self._labeller, self._landmarker = corpus, labeller, Landmarker()
        self.rows = [row if row.head else replace(row, head=_pose(row)) for row in corpus.rows]
        self._head = functools.lru_cache(_CACHED_HEADS)(self._labelled)

    @property
    def crop(self) -> str:
        return self._corpus.crop

    @property
    def fingerprints(self) -> list[str]:
        return self._corpus.fingerprints

    def crops(self, indices: Sequence[int]) -> np.ndarray:
        return self._corpus.crops(indices)

    def heads(self, indices: Sequence[int]) -> list[Head]:
        stored = self._corpus
        return [stored.heads([i])[0] if stored.rows[i].head else self._head(i) for i in indices]

    def _labelled(self, index: int) -> Head:
        (crop,), yaw_degrees = self.crops([index]), self.rows[index].yaw_degrees
        rough = alignment.FRONTAL_POINTS + alignment.MARGIN
        rough[:, 0] += alignment.eye_shift(yaw_degrees)
        points = self._landmarker.refine(Pyramid(crop), rough).points
        head = alignment.warp_with_coverage(crop, alignment.to_head(points, yaw_degrees))
        return labels.labelled(self._labeller, head, points, yaw_degrees, 0)


def _pose(row: Row) -> HeadPose:
    """What `ModelLabeller` will say of it."""
    if abs(row.yaw_degrees) <= labels.MAX_FLOW_DEGREES:
        return HeadPose(row.yaw_degrees, abs(row.yaw_degrees), 0)
    return HeadPose(row.yaw_degrees)

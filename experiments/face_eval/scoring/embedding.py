"""Take a protocol's pictures through a frontalizer, and embed them before and after."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from face_data.base import parallel
from face_data.base.errors import PictureError
from face_data.datasets.labels import Label
from face_data.faces.pose import LABELS, Pose
from face_data.media import images
from face_eval.scoring.judges import Judge
from frontalize.pipeline import Frontalizer, Request, Result

_BATCH = 8


class Picture(NamedTuple):
    path: Path
    face_pixels: int = 0  # If given, the picture is first shrunk until its face is this high.


@dataclass
class Measurement:
    """Of one picture. A failure has its status, and nothing else."""

    status: str = "ok"
    face_pixels: float = math.nan
    yaw_source: str = ""
    confidence: float = math.nan
    warnings: tuple[str, ...] = ()
    # Each of these has the keys raw and, with a model, frontalized.
    yaw_degrees: dict[str, float] = field(default_factory=dict)
    pitch_degrees: dict[str, float] = field(default_factory=dict)
    embeddings: dict[str, np.ndarray] = field(default_factory=dict)
    faces: dict[str, np.ndarray] = field(default_factory=dict)


def request_for(path: Path, label: Label, pose: Pose) -> Request:
    """How a data set's picture is frontalized."""
    yaw_degrees = label.yaw_degrees if pose.name == LABELS else math.nan
    return Request(path, yaw_degrees=yaw_degrees, centred=True)


@dataclass(frozen=True)
class Embedder:
    frontalizer: Frontalizer
    judge: Judge
    labels: Mapping[Path, Label]
    raw_only: bool = False

    def without_faces(self, pictures: Sequence[Picture]) -> dict[Picture, Measurement]:
        """The faces would fill the memory on a large data set."""
        progress = tqdm(self(pictures), "Scoring", len(pictures), unit=" pictures", disable=None)
        return {y: replace(x, faces={}) for x, y in zip(progress, pictures, strict=True)}

    def __call__(self, pictures: Sequence[Picture]) -> Iterator[Measurement]:
        batches = (pictures[i : i + _BATCH] for i in range(0, len(pictures), _BATCH))
        for batch in parallel.ordered_map(self._batch, batches):
            yield from batch

    def _batch(self, pictures: Sequence[Picture]) -> list[Measurement]:
        requests = [self._request(picture) for picture in pictures]
        measurements, patches = [], []
        for request, outcome in zip(requests, self.frontalizer.batch(requests), strict=True):
            if isinstance(outcome, PictureError):
                measurements.append(Measurement(outcome.status))
                continue
            assert not isinstance(request.photo, PictureError)
            measured, its_patches = self._measure(outcome[0], images.read(request.photo))
            measurements.append(measured)
            patches += [(measured, kind, patch) for kind, patch in its_patches.items()]
        if patches:
            embeddings = self.judge.embed(np.stack([patch for *_, patch in patches]))
            for (measured, kind, _), embedding in zip(patches, embeddings, strict=True):
                measured.embeddings[kind] = embedding
        return measurements

    def _request(self, picture: Picture) -> Request:
        request = request_for(picture.path, self.labels[picture.path], self.frontalizer.pose)
        if picture.face_pixels:
            with contextlib.suppress(PictureError):  # The frontalizer will meet it again.
                pixels = images.read(picture.path)
                height = self.frontalizer.finder(pixels, centred=True).height_pixels
                if (scale := picture.face_pixels / max(height, 1)) < 1:
                    small = cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA)
                    return replace(request, photo=small)
        return request

    def _measure(
        self, result: Result, photo: np.ndarray
    ) -> tuple[Measurement, dict[str, np.ndarray]]:
        """Also gives the judge's own crops: in the model's, raw profiles would score far worse."""
        face = result.face
        measured = Measurement(
            face_pixels=face.height_pixels,
            yaw_source=result.yaw_source,
            confidence=face.confidence,
            warnings=result.warnings,
            yaw_degrees={"raw": face.yaw_degrees},
            pitch_degrees={"raw": face.pitch_degrees},
            faces={"raw": result.aligned},
        )
        patches = {"raw": self.judge.cut(photo, face.picture_points)}
        if not self.raw_only:
            points, yaw, pitch = self.frontalizer.finder.read_aligned(result.frontal)
            measured.yaw_degrees["frontalized"], measured.pitch_degrees["frontalized"] = yaw, pitch
            measured.faces["frontalized"] = result.frontal
            patches["frontalized"] = self.judge.cut_output(result.frontal, points)
        return measured, patches

"""Take a protocol's pictures through the face finder, the model and the judge."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from face_core import trust
from face_core.exports import Model
from face_data import alignment, parallel, pictures
from face_data.errors import PictureError
from face_data.faces import FaceFinder
from face_data.labels import Label
from face_data.pose import Pose, settled
from face_eval.judges import Judge

_BATCH = 8


class Shot(NamedTuple):
    path: Path
    face_pixels: int = 0  # If given, the picture is first shrunk until its face is this high.


@dataclass
class Look:
    """What was seen of one picture. A failure has its status, and nothing else."""

    status: str = "ok"
    face_pixels: float = math.nan
    given_yaw_degrees: float = math.nan  # By the chosen pose source; NaN if the network's stood.
    confidence: float = math.nan
    warnings: tuple[str, ...] = ()
    # Each of these has the keys raw and, with a model, frontalized.
    yaw_degrees: dict[str, float] = field(default_factory=dict)
    pitch_degrees: dict[str, float] = field(default_factory=dict)
    embeddings: dict[str, np.ndarray] = field(default_factory=dict)
    faces: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Observer:
    finder: FaceFinder
    pose: Pose
    judge: Judge
    model: Model | None
    labels: Mapping[Path, Label]

    def survey(self, shots: Sequence[Shot]) -> dict[Shot, Look]:
        """Without the faces, which would fill the memory on a large data set."""
        looks = {}
        progress = tqdm(self.looks(shots), "Scoring", len(shots), unit=" pictures", disable=None)
        for look, shot in zip(progress, shots, strict=True):
            look.faces.clear()
            looks[shot] = look
        return looks

    def looks(self, shots: Sequence[Shot]) -> Iterator[Look]:
        batches = (shots[i : i + _BATCH] for i in range(0, len(shots), _BATCH))
        for batch in parallel.ordered_map(self._batch, batches):
            yield from batch

    def _batch(self, shots: Sequence[Shot]) -> list[Look]:
        looks, patches = zip(*map(self._find, shots), strict=True)
        if found := [look for look in looks if look.status == "ok"]:
            self._embed(found, "raw", [patch for patch in patches if patch is not None])
            if self.model:
                self._embed(found, "frontalized", self._frontalize(self.model, found))
        return list(looks)

    def _find(self, shot: Shot) -> tuple[Look, np.ndarray | None]:
        """Also gives the judge's own crop: in the model's, raw profiles would score far worse."""
        try:
            picture = pictures.read(shot.path)
            face = self.finder(picture, centred=True)
            if 0 < (scale := shot.face_pixels / max(face.height_pixels, 1)) < 1:
                picture = cv2.resize(
                    picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
                )
                face = self.finder(picture, centred=True)
        except PictureError as error:
            return Look(error.status), None
        look = Look(
            face_pixels=face.height_pixels,
            confidence=face.confidence,
            warnings=trust.warnings(face),
            pitch_degrees={"raw": face.pitch_degrees},
            given_yaw_degrees=self.pose(face.crop, self.labels[shot.path].yaw_degrees),
            yaw_degrees={"raw": face.yaw_degrees},
            faces={"raw": alignment.centre(face.crop)},
        )
        return look, self.judge.cut(picture, face.picture_points)

    def _frontalize(self, model: Model, looks: list[Look]) -> list[np.ndarray]:
        yaws = [settled(look.given_yaw_degrees, look.yaw_degrees["raw"]) for look in looks]
        outputs = model(np.stack([look.faces["raw"] for look in looks]), np.array(yaws))
        patches = []
        for look, output in zip(looks, outputs, strict=True):
            points, yaw, pitch = self.finder.read_aligned(output)
            look.yaw_degrees["frontalized"], look.pitch_degrees["frontalized"] = yaw, pitch
            look.faces["frontalized"] = output
            patches.append(self.judge.cut_output(output, points))
        return patches

    def _embed(self, looks: list[Look], kind: str, patches: list[np.ndarray]) -> None:
        for look, embedding in zip(looks, self.judge.embed(np.stack(patches)), strict=True):
            look.embeddings[kind] = embedding

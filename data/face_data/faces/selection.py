"""Confidence thresholds for detections, and which of a picture's faces is meant."""

from __future__ import annotations

import numpy as np

from face_data.base.errors import PictureError
from face_data.faces.mtcnn import Detection, Detector
from face_data.media.pyramid import Pyramid

# Small windows are far more numerous, so more of them look like a face by chance.
_THRESHOLD_LARGE, _THRESHOLD_SMALL = 0.9, 0.98
_LARGE_SHARE = 1 / 5  # Of the picture's shorter side.


def main_face(detector: Detector, pyramid: Pyramid, *, centred: bool = False) -> Detection:
    """The largest face that reaches its confidence threshold.

    A `centred` picture is known to show its person large and near the middle. There the most
    central large face is taken, or the most confident if none reaches its threshold.
    """
    size = np.array([pyramid.width, pyramid.height])
    rejected: list[Detection] = []
    for faces in detector.search(pyramid):
        if centred:
            faces = [face for face in faces if _is_large(face, size)]
        if accepted := [face for face in faces if _reaches_threshold(face, size)]:
            return min(accepted, key=lambda face: _offset(face, size) if centred else -face.height)
        rejected += faces
    if centred and rejected:
        return max(rejected, key=lambda face: face.confidence)
    raise PictureError("no_face", "no face found")


def all_faces(detector: Detector, pyramid: Pyramid) -> list[Detection]:
    """All that reach their threshold, largest first. One within another's box is a part of it."""
    size = np.array([pyramid.width, pyramid.height])
    kept: list[Detection] = []
    for faces in detector.search(pyramid, crowd=True):
        for face in sorted(faces, key=lambda face: -face.height):
            middle = (face.box[:2] + face.box[2:]) / 2
            inside = (((x.box[:2] < middle) & (middle < x.box[2:])).all() for x in kept)
            if _reaches_threshold(face, size) and not any(inside):
                kept.append(face)
    if not kept:
        raise PictureError("no_face", "no face found")
    return sorted(kept, key=lambda face: -face.height)


def _is_large(face: Detection, size: np.ndarray) -> bool:
    return bool(face.height >= _LARGE_SHARE * size.min())


def _reaches_threshold(face: Detection, size: np.ndarray) -> bool:
    return face.confidence >= (_THRESHOLD_LARGE if _is_large(face, size) else _THRESHOLD_SMALL)


def _offset(face: Detection, size: np.ndarray) -> float:
    """How far a face lies from the picture's middle, as a share of the picture's side."""
    return float(np.abs((face.box[:2] + face.box[2:]) / 2 / size - 0.5).max())

"""Which of the detector's finds count as faces, and which of them is meant."""

from __future__ import annotations

import numpy as np

from face_data.detection import Detection, Detector
from face_data.errors import PictureError
from face_data.pyramid import Pyramid

# Small windows are far more numerous, so more of them look like a face by chance.
_CONFIDENCE_LARGE, _CONFIDENCE_SMALL = 0.9, 0.98
_LARGE_SHARE = 1 / 5  # Of the picture's shorter side.


def one(detector: Detector, pyramid: Pyramid, *, centred: bool = False) -> Detection:
    """The largest face that the detector is sure of.

    A `centred` picture is known to show its person large and near the middle. There the most
    central large face is taken, and failing a sure one the likeliest.
    """
    size = np.array([pyramid.width, pyramid.height])
    unsure: list[Detection] = []
    for faces in detector.search(pyramid):
        if centred:
            faces = [face for face in faces if _is_large(face, size)]
        if sure := [face for face in faces if _is_sure(face, size)]:
            return min(sure, key=lambda face: _offset(face, size) if centred else -face.height)
        unsure += faces
    if centred and unsure:
        return max(unsure, key=lambda face: face.confidence)
    raise PictureError("no_face", "no face found")


def every(detector: Detector, pyramid: Pyramid) -> list[Detection]:
    """All that it is sure of, largest first. A face within another's box is a part of that one."""
    size = np.array([pyramid.width, pyramid.height])
    kept: list[Detection] = []
    for faces in detector.search(pyramid, crowd=True):
        for face in sorted(faces, key=lambda face: -face.height):
            middle = (face.box[:2] + face.box[2:]) / 2
            inside = (((x.box[:2] < middle) & (middle < x.box[2:])).all() for x in kept)
            if _is_sure(face, size) and not any(inside):
                kept.append(face)
    if not kept:
        raise PictureError("no_face", "no face found")
    return sorted(kept, key=lambda face: -face.height)


def _is_large(face: Detection, size: np.ndarray) -> bool:
    return bool(face.height >= _LARGE_SHARE * size.min())


def _is_sure(face: Detection, size: np.ndarray) -> bool:
    return face.confidence >= (_CONFIDENCE_LARGE if _is_large(face, size) else _CONFIDENCE_SMALL)


def _offset(face: Detection, size: np.ndarray) -> float:
    """How far a face lies from the picture's middle, as a share of the picture's side."""
    return float(np.abs((face.box[:2] + face.box[2:]) / 2 / size - 0.5).max())

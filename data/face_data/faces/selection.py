"""Confidence thresholds for detections, and which of a picture's faces is meant."""

import functools
from collections.abc import Callable

import numpy as np

from face_data.base.errors import PictureError
from face_data.faces.mtcnn import Detection, Detector, box_to_picture, quarter_turned, square
from face_data.media.pyramid import Pyramid

# Small windows are far more numerous, so more of them look like a face by chance.
_THRESHOLD_LARGE, _THRESHOLD_SMALL = 0.9, 0.98
_LARGE_SHARE = 1 / 5  # Of the picture's shorter side.
# A doubt is 1 less the confidence. A sideways face must leave far less than an upright one.
_CERTAIN_DOUBT, _SIDEWAYS_DOUBT, _SIDEWAYS_ODDS = 0.001, 0.01, 4
_AROUND_SIDE = 128


def main_face(detector: Detector, pyramid: Pyramid, *, centred: bool = False) -> Detection:
    """The largest face that reaches its confidence threshold.

    A `centred` picture is known to show its person upright, large and near the middle. There the
    most central large face is taken, or the most confident if none reaches its threshold.
    """
    search = functools.partial(_main_face, detector, centred=centred)
    return _required(search(pyramid) if centred else _any_way_up(detector, pyramid, search))[0]


def all_faces(detector: Detector, pyramid: Pyramid) -> list[Detection]:
    """All that reach their threshold, largest first. One within another's box is a part of it."""
    return _required(_any_way_up(detector, pyramid, functools.partial(_all_faces, detector)))


def _any_way_up(
    detector: Detector, pyramid: Pyramid, search: Callable[[Pyramid], list[Detection]]
) -> list[Detection]:
    """MTCNN often takes a face that lies sideways for an upright one, but never with certainty."""
    faces = search(pyramid)
    best = max(faces, key=lambda face: face.confidence, default=None)
    doubt = 1 - best.confidence if best else 1
    if doubt < _CERTAIN_DOUBT:
        return faces
    views = [pyramid]
    if best and not _is_large(best, np.array([pyramid.width, pyramid.height])):
        around = box_to_picture(square(best.box[None], 3)[0], _AROUND_SIDE)
        views.append(Pyramid(pyramid.patch(around, _AROUND_SIDE)))
    confidence, turns = max(map(detector.sideways, views))
    if 1 - confidence > min(_SIDEWAYS_DOUBT, doubt / _SIDEWAYS_ODDS):
        return faces
    turned = pyramid.turned(turns)
    back = quarter_turned(turned.width, turned.height, turns)
    return [face.moved(back, turns) for face in search(turned)] or faces


def _main_face(detector: Detector, pyramid: Pyramid, centred: bool) -> list[Detection]:
    size = np.array([pyramid.width, pyramid.height])
    rejected: list[Detection] = []
    for faces in detector.search(pyramid):
        if centred:
            faces = [face for face in faces if _is_large(face, size)]
        if accepted := [face for face in faces if _reaches_threshold(face, size)]:
            return [min(accepted, key=lambda x: _offset(x, size) if centred else -x.height)]
        rejected += faces
    return sorted(rejected, key=lambda face: -face.confidence)[:1] if centred else []


def _all_faces(detector: Detector, pyramid: Pyramid) -> list[Detection]:
    size = np.array([pyramid.width, pyramid.height])
    kept: list[Detection] = []
    for faces in detector.search(pyramid, crowd=True):
        for face in sorted(faces, key=lambda face: -face.height):
            middle = (face.box[:2] + face.box[2:]) / 2
            inside = (((x.box[:2] < middle) & (middle < x.box[2:])).all() for x in kept)
            if _reaches_threshold(face, size) and not any(inside):
                kept.append(face)
    return sorted(kept, key=lambda face: -face.height)


def _required(faces: list[Detection]) -> list[Detection]:
    if not faces:
        raise PictureError("no_face", "no face found")
    return faces


def _is_large(face: Detection, size: np.ndarray) -> bool:
    return bool(face.height >= _LARGE_SHARE * size.min())


def _reaches_threshold(face: Detection, size: np.ndarray) -> bool:
    return face.confidence >= (_THRESHOLD_LARGE if _is_large(face, size) else _THRESHOLD_SMALL)


def _offset(face: Detection, size: np.ndarray) -> float:
    """How far a face lies from the picture's middle, as a share of the picture's side."""
    return float(np.abs((face.box[:2] + face.box[2:]) / 2 / size - 0.5).max())

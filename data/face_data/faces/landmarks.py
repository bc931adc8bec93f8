"""Five points, the yaw and the pitch of a face, from a small network of this project's own.

MTCNN's points face the wrong way on some profiles, and no formula on five points reads a true
profile as 90 degrees. `experiments/landmarks` trains this network.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from face_data.faces import alignment
from face_data.faces.mtcnn import box_to_picture, square
from face_data.media.pyramid import Pyramid

SIDE = 64

_MIDDLE = (SIDE - 1) / 2
_BOX_GROWTH = 1.3
_REFINEMENTS = 2


def frame_of_box(box: np.ndarray) -> np.ndarray:
    """The network's first view of a face, as the (2, 3) similarity from patch to picture."""
    return box_to_picture(square(box[None], _BOX_GROWTH)[0], SIDE)


def frame_of_points(points: np.ndarray) -> np.ndarray:
    """Its later views, upright and to scale, so that the result hardly depends on the box."""
    return cv2.invertAffineTransform(alignment.upright(points, (_MIDDLE, 24), 17))


class Landmarks(NamedTuple):
    points: np.ndarray  # (5, 2), in the picture's pixels.
    yaw_degrees: float
    # Positive upwards: how far the line from eyes to mouth leans out of the picture's plane. That
    # is the part of a tilt which alignment cannot undo; in profile there is none.
    pitch_degrees: float


class Landmarker:
    def __init__(self) -> None:
        from face_data.faces import landmark_network  # It imports TensorFlow.

        self._with_mirror_image = landmark_network.load()

    def __call__(self, pyramid: Pyramid, box: np.ndarray) -> Landmarks:
        landmarks = self._predict(pyramid, frame_of_box(box))
        for _ in range(_REFINEMENTS):
            landmarks = self.refine(pyramid, landmarks.points)
        return landmarks

    def refine(self, pyramid: Pyramid, points: np.ndarray) -> Landmarks:
        """Read a face whose points are roughly known."""
        return self._predict(pyramid, frame_of_points(points))

    def _predict(self, pyramid: Pyramid, frame: np.ndarray) -> Landmarks:
        """The mean prediction for a patch and its mirror image, so that no side is favoured."""
        points, yaw, pitch = self._with_mirror_image(pyramid.patch(frame, SIDE))
        return Landmarks(
            alignment.transform(frame, (points[0] + alignment.mirror_points(points[1], SIDE)) / 2),
            float(np.clip((yaw[0] - yaw[1]) / 2, -90, 90)),
            float(pitch.mean()),
        )

"""The one crop that every network sees.

Five points come in the order: eye on the picture's left, other eye, nose tip, mouth corner on the
picture's left, other corner. Yaw is positive when the face points to the picture's right.
"""

from __future__ import annotations

import math
from typing import Any, TypeVar

import cv2
import numpy as np

CROP_SIDE = 160  # What a prepared set stores: the face with a margin.
FACE_SIDE = 128  # What a model takes and gives: the crop's centre.
MARGIN = (CROP_SIDE - FACE_SIDE) // 2
EYE_TO_MOUTH = 48
EYE_X, EYE_Y = 79.5, 56.0
FACE_EYES = EYE_X - MARGIN, EYE_Y - MARGIN  # The same place, in the 128 px face.
_PROFILE_SHIFT = 16  # A turned face moves aside, which keeps its cheek and ear in view.
_UNSHIFTED_DEGREES = 15

# A typical frontal face's points, in the 128 px face.
FRONTAL_POINTS = np.array([[41, 40], [86, 40], [63.5, 66], [44, 88], [83, 88]])

Crops = TypeVar("Crops", bound=np.ndarray)


def upright(points: np.ndarray, eye_at: tuple[float, float], eye_to_mouth: float) -> np.ndarray:
    """The (2, 3) similarity that puts the eyes' midpoint at `eye_at`, straight above the mouth's.

    The eyes coincide in profile, so the rotation comes from the eye-to-mouth axis.
    """
    eyes, mouth = points[:2].mean(0, dtype=np.float64), points[3:].mean(0, dtype=np.float64)
    across, down = (mouth - eyes) * eye_to_mouth / np.sum((mouth - eyes) ** 2)
    linear = np.array([[down, -across], [across, down]])
    return np.column_stack([linear, eye_at - linear @ eyes])


def eye_shift(yaw_degrees: Any, xp: Any = np) -> Any:
    """How many pixels right of the middle the eyes' midpoint lies. For tensors, `xp` is `tf`."""
    shift = _PROFILE_SHIFT * xp.sin(yaw_degrees * (math.pi / 180))
    return xp.where(xp.abs(yaw_degrees) < _UNSHIFTED_DEGREES, 0.0, shift)


def to_crop(points: np.ndarray, yaw_degrees: float) -> np.ndarray:
    """The (2, 3) similarity from a picture's pixels to its 160 px crop's."""
    return upright(points, (EYE_X + float(eye_shift(yaw_degrees)), EYE_Y), EYE_TO_MOUTH)


def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Move (..., 2) points by a (2, 3) matrix."""
    return points @ matrix[:, :2].T + matrix[:, 2]


def mirror_points(points: np.ndarray, width: int) -> np.ndarray:
    """The five points of the mirror image of a picture that is `width` pixels wide."""
    return points[[1, 0, 2, 4, 3]] * (-1, 1) + (width - 1, 0)


def warp(picture: np.ndarray, matrix: np.ndarray, side: int = CROP_SIDE) -> np.ndarray:
    """Cut a square out of a picture: shrink by area, warp bicubically, replicate the border."""
    scale = math.hypot(matrix[0, 0], matrix[0, 1])
    back: np.ndarray = cv2.invertAffineTransform(matrix)
    if scale < 1:
        corners = transform(back, np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * (side + 6) - 3)
        size = np.array(picture.shape[1::-1])
        low = np.clip(corners.min(0), 0, size - 1).astype(int)
        high = np.clip(corners.max(0) + 1, low + 1, size).astype(int)
        width, height = np.maximum(np.rint((high - low) * scale), 1).astype(int)
        region = picture[low[1] : high[1], low[0] : high[0]]
        picture = cv2.resize(region, (width, height), interpolation=cv2.INTER_AREA)
        back[:, 2] += 0.5 - low
        back *= ((width, height) / (high - low))[:, None]
        back[:, 2] -= 0.5
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, back, (side, side), None, flags, cv2.BORDER_REPLICATE)


def centre(crops: Crops) -> Crops:
    """(..., 160, 160, 3) crops -> the (..., 128, 128, 3) faces in them; arrays or tensors."""
    return crops[..., MARGIN:-MARGIN, MARGIN:-MARGIN, :]  # type: ignore[return-value]

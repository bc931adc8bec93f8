"""The two crops that networks see: the face, and the whole head.

Five points come in the order: eye on the picture's left, other eye, nose tip, mouth corner on the
picture's left, other corner. Yaw is positive when the face points to the picture's right.
"""

import math
from typing import Any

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

# The head has the hair and both ears in it, and a fourth channel that is 0 outside the photo.
HEAD_SIDE, HEAD_EYE_TO_MOUTH = 160, 40
HEAD_EYES = 79.5, 72.0
HEAD_SHIFT = 32  # Of a profile's eyes.
FACE_ZOOM = EYE_TO_MOUTH / HEAD_EYE_TO_MOUTH

# The ways to cut the face. Light CNN's never moves it aside, and is black where the photo ends.
ALIGNED, LIGHT_CNN = "aligned", "light_cnn"


def upright(points: np.ndarray, eye_at: tuple[float, float], length: float) -> np.ndarray:
    """The (2, 3) similarity that puts the eyes' midpoint at `eye_at`, `length` above the mouth's.

    The eyes coincide in profile, so the rotation comes from the eye-to-mouth axis.
    """
    eyes, mouth = points[:2].mean(0, dtype=np.float64), points[3:].mean(0, dtype=np.float64)
    across, down = (mouth - eyes) * length / np.sum((mouth - eyes) ** 2)
    linear = np.array([[down, -across], [across, down]])
    return np.column_stack([linear, eye_at - linear @ eyes])


def eye_shift(yaw_degrees: Any, xp: Any = np) -> Any:
    """How many pixels right of the middle the eyes' midpoint lies. For tensors, `xp` is `tf`."""
    shift = _PROFILE_SHIFT * xp.sin(yaw_degrees * (math.pi / 180))
    return xp.where(xp.abs(yaw_degrees) < _UNSHIFTED_DEGREES, 0.0, shift)


def to_crop(points: np.ndarray, yaw_degrees: float) -> np.ndarray:
    """The (2, 3) similarity from a picture's pixels to its 160 px crop's."""
    return upright(points, (EYE_X + float(eye_shift(yaw_degrees)), EYE_Y), EYE_TO_MOUTH)


def head_shift(yaw_degrees: Any, xp: Any = np) -> Any:
    """`eye_shift`, for the head."""
    return HEAD_SHIFT * xp.sin(yaw_degrees * (math.pi / 180))


def to_head(points: np.ndarray, yaw_degrees: float) -> np.ndarray:
    """The (2, 3) similarity from a picture's pixels to its head's."""
    x, y = HEAD_EYES
    return upright(points, (x + float(head_shift(yaw_degrees)), y), HEAD_EYE_TO_MOUTH)


def head_to_crop(yaw_degrees: float) -> np.ndarray:
    """The (2, 3) similarity from a face's head to its 160 px crop."""
    in_crop = transform(to_crop(FRONTAL_POINTS, yaw_degrees), FRONTAL_POINTS)
    return cv2.invertAffineTransform(to_head(in_crop, yaw_degrees))


def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Move (..., 2) points by a (2, 3) matrix."""
    return points @ matrix[:, :2].T + matrix[:, 2]


def fitted(points: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The (2, 3) similarity that takes (n, 2) points nearest to their places."""
    terms = np.column_stack([points @ (1, 1j), np.ones(len(points))])
    turn, shift = np.linalg.lstsq(terms, places @ (1, 1j))[0]
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def chained(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (2, 3) matrix that does one and then the other."""
    return second @ np.vstack([first, [0, 0, 1]])


def scaling(factor: float) -> np.ndarray:
    """The (2, 3) matrix from a picture's pixels to those of a copy so many times as large."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])


def rescaled(points: np.ndarray, factor: float) -> np.ndarray:
    return transform(scaling(factor), points)


def eye_to_mouth(points: np.ndarray) -> float:
    return float(np.linalg.norm(points[:2].mean(0) - points[3:].mean(0)))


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


def warp_with_coverage(
    picture: np.ndarray, matrix: np.ndarray, side: int = HEAD_SIDE
) -> np.ndarray:
    """The same with a fourth channel: 255 inside the picture, and 0 where the border stands in."""
    back, steps = cv2.invertAffineTransform(matrix).astype(np.float32), np.arange(side, dtype="f")
    inside = np.ones((side, side), bool)
    for (across, down, start), length in zip(back, picture.shape[1::-1], strict=True):
        position = across * steps + (down * steps + start)[:, None]
        inside &= (position >= -0.5) & (position < length - 0.5)
    return np.dstack([warp(picture, matrix, side), inside * np.uint8(255)])


def centre[Crops: np.ndarray](crops: Crops) -> Crops:
    """(..., 160, 160, 3) crops -> the (..., 128, 128, 3) faces in them; arrays or tensors."""
    return crops[..., MARGIN:-MARGIN, MARGIN:-MARGIN, :]  # type: ignore[return-value]

"""CelebA's usual crop: 128 px from top 50, left 25 of its own aligned 178 x 218 pictures."""

import math

import numpy as np

from face_data.base.errors import PictureError
from face_data.faces import AlignedFace
from face_data.faces.alignment import CROP_SIDE, FACE_SIDE, MARGIN

_SHAPE, _TOP, _LEFT = (218, 178), 50, 25
_MEAN_POINTS = np.array([[69, 111], [108, 111], [88, 134], [71, 152], [106, 152]], np.float32)
EYE_Y = float(_MEAN_POINTS[0, 1] - _TOP)  # In the 128 px crop.
EYE_TO_MOUTH = float(_MEAN_POINTS[3, 1] - _MEAN_POINTS[0, 1])


def usual_crop(picture: np.ndarray) -> AlignedFace:
    """The crop with its margin. Nothing is detected: the points are nominal and the yaw is NaN."""
    if picture.shape[:2] != _SHAPE:
        raise PictureError("wrong_size", "not one of CelebA's aligned 178 x 218 pictures")
    top, left = _TOP - MARGIN, _LEFT - MARGIN
    return AlignedFace(
        picture[top : top + CROP_SIDE, left : left + CROP_SIDE],
        _MEAN_POINTS - (left, top),
        _MEAN_POINTS,
        math.nan,
        (_LEFT, _TOP, _LEFT + FACE_SIDE, _TOP + FACE_SIDE),
    )

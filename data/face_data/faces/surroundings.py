"""The part of a photo around a face, from which its head can be cut at any size."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import alignment
from face_data.faces.alignment import HEAD_EYE_TO_MOUTH, HEAD_SHIFT, HEAD_SIDE
from face_data.media import images
from face_data.media.images import Box

MAX_SIDE = 4096  # Of a head. More detail than that is not kept.
_MARGIN = 6  # For interpolation.
_LEFT, _RIGHT = -HEAD_SHIFT - _MARGIN, HEAD_SIDE + HEAD_SHIFT + _MARGIN
# Around the head of any yaw, in the pixels of the frontal one.
_CORNERS = np.array([[x, y] for x in (_LEFT, _RIGHT) for y in (-_MARGIN, HEAD_SIDE + _MARGIN)])
_ENOUGH_DETAIL = 0.9  # Of the pixels that a head is cut to.
_JPEG_BLOCK = 8


@dataclass(frozen=True)
class Surroundings:
    """It holds no reference to the photo, which may be changed or deleted."""

    points: np.ndarray  # The five, in the whole photo's pixels.
    pixels: np.ndarray  # A part of the photo, perhaps reduced.
    to_photo: np.ndarray  # (2, 3), from those pixels.
    # Of a JPEG that was decoded at less than its size: the file, and its shorter side.
    jpeg: bytes = b""
    jpeg_side: float = 0

    @classmethod
    def of(
        cls, picture: np.ndarray, points: np.ndarray, reduction: float = 1, jpeg: bytes = b""
    ) -> Surroundings:
        """The points are the whole photo's, and `picture` is that photo over `reduction`."""
        left, top, right, bottom = _box(alignment.rescaled(points, 1 / reduction), 1)
        part, step = picture[top:bottom, left:right], reduction
        if (excess := math.floor(_own_side(points) / reduction / MAX_SIDE)) > 1:
            part = cv2.resize(part, None, None, 1 / excess, 1 / excess, cv2.INTER_AREA)
            step *= excess
        to_photo = _to_photo(left * reduction, top * reduction, step)
        return cls(points, part.copy(), to_photo, jpeg, min(picture.shape[:2]) * reduction)

    @property
    def own_side(self) -> float:
        """The head's side at the photo's own scale."""
        return _own_side(self.points)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Which of the photo's (n, 2) points near the face lie inside it."""
        places = alignment.transform(cv2.invertAffineTransform(self.to_photo), points) + 0.5
        return ((places >= 0) & (places <= self.pixels.shape[1::-1])).all(-1)

    def head(self, yaw_degrees: float) -> np.ndarray:
        """(160, 160, 4) uint8, as the warp generator takes it."""
        to_head = alignment.chained(self.to_photo, alignment.to_head(self.points, yaw_degrees))
        return alignment.warp_with_coverage(self.pixels, to_head)

    def light_cnn_crop(self) -> np.ndarray:
        """(160, 160, 3) uint8, with the eyes central at any yaw, and black beyond the photo."""
        to_crop = alignment.chained(self.to_photo, alignment.to_crop(self.points, 0))
        crop = alignment.warp_with_coverage(self.pixels, to_crop, alignment.CROP_SIDE)
        return crop[..., :3] & crop[..., 3:]

    def cut(self, from_photo: np.ndarray, side: int) -> np.ndarray:
        """(side, side, 3) uint8 within the head, by a similarity from the photo's pixels."""
        pixels, to_photo = self.pixels, self.to_photo
        scale = _ENOUGH_DETAIL * math.hypot(*from_photo[0, :2])
        if self.jpeg and scale * to_photo[0, 0] > 1:
            box = _box(self.points, _JPEG_BLOCK)
            pixels, step = images.read_reduced(self.jpeg, self.jpeg_side * scale, box)
            to_photo = _to_photo(*box[:2], step)
        return alignment.warp(pixels, alignment.chained(to_photo, from_photo), side)


def _own_side(points: np.ndarray) -> float:
    return alignment.eye_to_mouth(points) * HEAD_SIDE / HEAD_EYE_TO_MOUTH


def _box(points: np.ndarray, unit: int) -> Box:
    corners = alignment.transform(cv2.invertAffineTransform(alignment.to_head(points, 0)), _CORNERS)
    low, high = np.floor(corners.min(0) / unit).clip(0), np.ceil(corners.max(0) / unit).clip(1)
    left, top, right, bottom = (unit * np.concatenate([low, high])).astype(int).tolist()
    return left, top, right, bottom


def _to_photo(left: float, top: float, step: float) -> np.ndarray:
    return alignment.scaling(step) + np.array([[0, 0, left], [0, 0, top]])

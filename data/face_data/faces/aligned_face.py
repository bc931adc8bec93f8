"""Where a face lies in a photo, and the face once it is cut out."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from face_data.faces import alignment
from face_data.faces.alignment import LIGHT_CNN
from face_data.faces.surroundings import Surroundings
from face_data.media import images
from face_data.media.images import Photo

Decoded = tuple[np.ndarray, float]  # What `images.read_reduced` gives.


@dataclass(frozen=True)
class AlignedFace:
    crop: np.ndarray  # (160, 160, 3) uint8 RGB, pointing the way that the photo does.
    points: np.ndarray  # (5, 2), in the crop's pixels.
    picture_points: np.ndarray  # The same, in the picture's.
    yaw_degrees: float  # From -90 to 90, positive to the picture's right.
    box: tuple[int, int, int, int]  # Left, top, right, bottom, in the picture's pixels.
    pitch_degrees: float = 0  # Positive upwards; see `Landmarks`.
    confidence: float = 1  # The detector's.
    surroundings: Surroundings | None = None

    @property
    def height_pixels(self) -> int:
        return max(self.box[3] - self.box[1], self.box[2] - self.box[0])  # It may lie sideways.

    def cut_as(self, crop: str) -> AlignedFace:
        """The same face with this kind of crop."""
        if crop != LIGHT_CNN or not self.surroundings:
            return self
        points = alignment.transform(alignment.to_crop(self.points, 0), self.points)
        return replace(self, crop=self.surroundings.light_cnn_crop(), points=points.astype("f"))


class Location(NamedTuple):
    """All that the networks say of a face, in the pixels of the photo as it was decoded."""

    points: np.ndarray
    yaw_degrees: float
    pitch_degrees: float
    box: np.ndarray
    confidence: float
    least_side: int | None = None  # That the photo was decoded with.

    def face_in(self, photo: Photo, decoded: Decoded | None = None) -> AlignedFace:
        picture, reduction = decoded or images.read_reduced(photo, self.least_side)
        jpeg = images.encoded(photo) if reduction > 1 else b""
        matrix = alignment.to_crop(self.points, self.yaw_degrees)
        in_photo = alignment.rescaled(self.points, reduction)
        return AlignedFace(
            alignment.warp(picture, matrix),
            alignment.transform(matrix, self.points).astype(np.float32),
            in_photo,
            self.yaw_degrees,
            whole_pixels(self.box * reduction, np.multiply(picture.shape[:2], reduction)),
            self.pitch_degrees,
            self.confidence,
            Surroundings.of(picture, in_photo, reduction, jpeg),
        )


def whole_pixels(box: np.ndarray, shape: Any) -> tuple[int, int, int, int]:
    """A box, rounded and kept within a picture of this shape."""
    left, top, right, bottom = np.rint(box).clip(0, np.tile(shape[1::-1], 2)).astype(int).tolist()
    return left, top, right, bottom

"""A head with its labels. All of them are model-labelled."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from face_data.faces import alignment
from face_data.faces.alignment import HEAD_SIDE

FLOW_SIDE = HEAD_SIDE // 2
FRONTAL_DEGREES = 11  # A photo that is turned or tilted further is no target for a synthetic pair.
MAX_FLOW_DEGREES = 58  # Further round, too little of the face is seen to label its flow.
GRID = np.stack(np.meshgrid(*[np.arange(HEAD_SIDE, dtype=np.float32)] * 2), -1)
# The shape of each of `Geometry`'s maps.
SHAPES = {
    "flow": (FLOW_SIDE, FLOW_SIDE, 4),
    "straightening": (FLOW_SIDE, FLOW_SIDE, 2),
    "depth": (HEAD_SIDE, HEAD_SIDE),
}


class HeadPose(NamedTuple):
    """What a sampler needs to know of a head without reading it."""

    crop_yaw_degrees: float  # That it was cut for. If negative, the head is the photo mirrored.
    # Of the head as it is stored, by its geometry. NaN if it has none.
    yaw_degrees: float = math.nan
    pitch_degrees: float = math.nan
    coverage: float = 1  # The share of it that lies inside the photo.

    @property
    def has_geometry(self) -> bool:
        return not math.isnan(self.yaw_degrees)

    @property
    def is_frontal(self) -> bool:
        return is_frontal(self.yaw_degrees, self.pitch_degrees)


class Geometry(NamedTuple):
    """Maps of the frontal view, in the head's pixels. They are zero where nothing is known."""

    # From each frontal pixel to its place in the head; how well it is seen there, 0 to 1; and how
    # far the flow can be trusted, 0 to 1.
    flow: np.ndarray = np.zeros(SHAPES["flow"], np.float32)
    # These two only for a nearly frontal head. The first is a flow that bends only the face.
    straightening: np.ndarray = np.zeros(SHAPES["straightening"], np.float32)
    depth: np.ndarray = np.zeros(SHAPES["depth"], np.float32)  # Towards the camera from the eyes.


@dataclass(frozen=True)
class Head:
    """It points to the picture's right."""

    pixels: np.ndarray  # (160, 160, 5) uint8: RGB, the matte, and 255 inside the photo.
    points: np.ndarray  # (5, 2)
    pose: HeadPose
    geometry: Geometry

    def straightened(self) -> np.ndarray:
        """`pixels` of a nearly frontal head, with its last turn and tilt taken out."""
        places = GRID + cv2.resize(self.geometry.straightening, (HEAD_SIDE, HEAD_SIDE))
        seen = _remapped(self.pixels[..., :4], places)
        inside = cv2.remap(self.pixels[..., 4], places, None, cv2.INTER_LINEAR)
        return np.dstack([seen, inside])

    def straightened_crop(
        self, crop: np.ndarray, kind: str = alignment.ALIGNED
    ) -> tuple[np.ndarray, np.ndarray]:
        """The same for this face's 160 px crop of a `kind`, and its depth in the crop's pixels."""
        yaw_degrees = self.pose.crop_yaw_degrees
        places = GRID + cv2.resize(self.geometry.straightening, (HEAD_SIDE, HEAD_SIDE))
        in_crop = alignment.transform(alignment.head_to_crop(abs(yaw_degrees)), places)
        if kind == alignment.LIGHT_CNN:
            in_crop[..., 0] -= alignment.eye_shift(abs(yaw_degrees))
        maps = np.dstack([in_crop, alignment.FACE_ZOOM * self.geometry.depth]).astype(np.float32)
        maps = alignment.warp(maps, alignment.head_to_crop(0))
        return _remapped(crop[:, ::-1] if yaw_degrees < 0 else crop, maps[..., :2]), maps[..., 2]


class Prediction(NamedTuple):
    matte: np.ndarray  # (160, 160), from 0 to 1.
    geometry: Geometry = Geometry()
    yaw_degrees: float = math.nan
    pitch_degrees: float = math.nan


class Labeller(Protocol):
    """One may serve many threads."""

    name: str
    fingerprint: str  # Of its networks.

    def __call__(
        self, head: np.ndarray, points: np.ndarray, yaw_degrees: float, pitch_degrees: float
    ) -> Prediction:
        """For a (160, 160, 4) head that points right, with the landmark network's readings."""


def labelled(
    labeller: Labeller,
    head: np.ndarray,
    points: np.ndarray,
    yaw_degrees: float,
    pitch_degrees: float,
) -> Head:
    """From a (160, 160, 4) head that points either way, and the five points in any upright crop."""
    points = alignment.transform(alignment.to_head(points, yaw_degrees), points)
    if yaw_degrees < 0:
        head, points = cv2.flip(head, 1), alignment.mirror_points(points, HEAD_SIDE)
    matte, geometry, yaw, pitch = labeller(head, points, abs(yaw_degrees), pitch_degrees)
    pixels = np.dstack([head[..., :3], np.rint(255 * matte).astype(np.uint8), head[..., 3]])
    pose = HeadPose(yaw_degrees, yaw, pitch, float(head[..., 3].mean() / 255))
    return Head(pixels, points.astype(np.float32), pose, geometry)


def is_frontal(yaw_degrees: float, pitch_degrees: float) -> bool:
    return abs(yaw_degrees) <= FRONTAL_DEGREES and abs(pitch_degrees) <= FRONTAL_DEGREES


def flow_label(places: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """`Geometry.flow`, from where each frontal pixel lies in the head."""
    x = places[..., 0]
    unhidden = x >= np.maximum.accumulate(x, 1) - 0.5
    seen = np.clip((np.gradient(x, axis=1) - 0.2) / 0.25, 0, 1) * unhidden
    return halved(np.dstack([places - GRID, blurred(seen, 1.2), trust]))


def halved(maps: np.ndarray) -> np.ndarray:
    return cv2.resize(maps.astype(np.float32), (FLOW_SIDE, FLOW_SIDE), interpolation=cv2.INTER_AREA)


def blurred(maps: np.ndarray, pixels: float = 0.9) -> np.ndarray:
    return cv2.GaussianBlur(maps.astype(np.float32), (0, 0), pixels)


def _remapped(pixels: np.ndarray, places: np.ndarray) -> np.ndarray:
    return cv2.remap(pixels, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

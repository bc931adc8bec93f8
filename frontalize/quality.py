"""How much a photo shows of a face. Warnings and the quality score both rest on this."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import alignment
from frontalize.portrait import Portrait
from frontalize.requests import Sighting

_ROWS, _COLUMNS = slice(44, 116), slice(44, 116)  # The eyes, nose and mouth, in the 160 px crop.
# Fine contrast over coarse contrast, in faces that were enlarged from each of these heights.
_FINENESS = {0.03: 0, 0.082: 16, 0.12: 24, 0.152: 32, 0.205: 48, 0.24: 64, 0.275: 96, 0.3: 128}
# Around each eye and mouth corner, in units of the distance from the eyes to the mouth.
_NEARBY = 0.4 * np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])


@dataclass(frozen=True)
class Evidence:
    yaw_degrees: float
    pitch_degrees: float
    confidence: float
    height_pixels: float
    detail_pixels: float  # The height of a sharp face that would show as much, up to 128.
    inside: float  # The share of the eyes' and the mouth's surroundings that lies in the picture.
    mirrored_skin: float  # See `Layers`. 0 for a model without portraits.

    @classmethod
    def of(cls, sighting: Sighting, head: Portrait | None = None) -> Evidence:
        face = sighting.face
        detail = float(np.interp(fineness(face.crop), list(_FINENESS), list(_FINENESS.values())))
        points = face.picture_points
        nearby = points[[0, 1, 3, 4], None] + alignment.eye_to_mouth(points) * _NEARBY
        return cls(
            sighting.yaw_degrees,
            face.pitch_degrees,
            face.confidence,
            face.height_pixels,
            min(detail, face.height_pixels),
            float(face.surroundings.holds(nearby).mean()) if face.surroundings else 1,
            head.layers.mirrored_skin() if head else 0,
        )

    @property
    def quality(self) -> float:
        """From 0 to 1. Each factor is roughly the share of the likeness that its cause leaves."""
        turn = 1 - 0.5 * math.sin(math.radians(self.yaw_degrees)) ** 2 - abs(self.yaw_degrees) / 900
        tilt = math.cos(math.radians(min(2 * abs(self.pitch_degrees), 80)))
        detail = 1 - math.exp(-self.detail_pixels / 24)
        return turn * tilt * detail * self.confidence**2 * self.inside


def fineness(crop: np.ndarray) -> float:
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32)
    a, b, c, d = (cv2.GaussianBlur(grey, (0, 0), x)[_ROWS, _COLUMNS] for x in (0.8, 1.3, 3, 6))
    return float(np.std(a - b) / (np.std(c - d) + 1e-3))

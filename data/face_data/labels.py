"""What a data set says about its pictures."""

from __future__ import annotations

import math
from dataclasses import dataclass

FRONT = "front"  # The view that the others of its sitting are turned into.


@dataclass(frozen=True, slots=True)
class Label:
    person: str
    view: str = ""  # Where a sitting's views have no names, its front is the least turned.
    # One person's pictures under the same light and expression. Empty outside a studio.
    sitting: str = ""
    yaw_degrees: float = math.nan  # Positive to the picture's right.
    pitch_degrees: float = 0  # Positive upwards.
    points: tuple[float, ...] = ()  # x and y of the five points, in the picture's pixels.

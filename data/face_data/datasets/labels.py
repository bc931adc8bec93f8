"""What a data set says about its pictures."""

import math
from dataclasses import dataclass

FRONT = "front"  # The view that the others of its session are turned into.


@dataclass(frozen=True, slots=True)
class Label:
    person: str
    view: str = ""  # Where a session's views have no names, its front is the least turned.
    # Shared by a person's pictures of one light and expression. Empty outside a studio.
    session: str = ""
    yaw_degrees: float = math.nan  # Positive to the picture's right.
    pitch_degrees: float = 0  # Positive upwards.
    points: tuple[float, ...] = ()  # x and y of the five points, in the picture's pixels.
    role: str = ""  # In an evaluation's list: gallery or probe.

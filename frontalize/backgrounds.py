"""What lies behind the person in a portrait."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import ImageColor

from face_data.base.errors import UserError

PHOTO, TRANSPARENT = "photo", "transparent"
Background = str | tuple[int, int, int]


def parse(given: str | Sequence[int]) -> Background:
    """`photo`, `transparent`, or a colour: a name, #rrggbb, or three levels from 0 to 255."""
    try:
        if isinstance(given, str):
            if (name := given.strip().lower()) in (PHOTO, TRANSPARENT):
                return name
            given = ImageColor.getrgb(name)
        red, green, blue = bytes(map(int, given))
    except ValueError, TypeError:
        raise UserError(
            f"the background is {given!r}; give {PHOTO}, {TRANSPARENT}, or a colour such as white "
            "or #336699"
        ) from None
    return red, green, blue


def filled(rgb: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Where a square float32 picture is not `known`, it takes the colours around, ever further."""
    side, half, weights = len(rgb), (len(rgb) + 1) // 2, known[..., None]
    if side <= 2:
        mean = ((rgb * weights).sum((0, 1)) + 128e-4) / (weights.sum() + 1e-4)
        return np.full_like(rgb, mean)
    share = cv2.resize(known, (half, half), interpolation=cv2.INTER_AREA)
    sums = cv2.resize(rgb * weights, (half, half), interpolation=cv2.INTER_AREA)
    smaller = filled(sums / (share[..., None] + 1e-6), np.minimum(2 * share, 1))
    around = cv2.resize(cv2.GaussianBlur(smaller, (0, 0), 0.8), (side, side))
    return cv2.blendLinear(rgb, around, known, 1 - known)

"""Parts of a frontal head that points right, as (160, 160, 1) weights from 0 to 1."""

import numpy as np

from face_data.faces.alignment import HEAD_EYES
from face_data.heads.labels import GRID

X, Y = GRID[..., :1], GRID[..., 1:]
_ASIDE = X - HEAD_EYES[0]


def _ellipse(aside: float, y: float, half_width: float, half_height: float) -> np.ndarray:
    """1 in its middle, and 0 on its outline."""
    return 1 - np.hypot((_ASIDE - aside) / half_width, (Y - y) / half_height)


FACE = (_ellipse(0, 88, 42, 52) > 0).astype(np.float32)
INNER_FACE = np.clip(6 * _ellipse(0, 90, 38, 52), 0, 1)
FAR_EYE_NOSE_AND_MOUTH = np.clip(
    3 * np.maximum(_ellipse(12.5, 71, 22, 15), _ellipse(0, 103, 27, 26)), 0, 1
)
# The middle of the face and the neck, which are always the person's.
SOLID = np.where(Y < 120, FACE * (abs(_ASIDE) < 28), abs(_ASIDE) < 15).astype(np.float32)
FAR_HALF = 1 / (1 + np.exp((3.5 - _ASIDE) / 1.5))
NEAR_CHEEK = np.exp(-((_ASIDE + 21.5) ** 2 + (Y - 94) ** 2) / 72)

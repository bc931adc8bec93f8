"""Enlarge the generator's maps to a portrait's size."""

from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import alignment
from face_data.faces.alignment import HEAD_SIDE

# The weights of four rows for the place between the middle two.
_HALFWAY = {
    cv2.INTER_CUBIC: np.array([[-1], [9], [9], [-1]]) / 16,
    cv2.INTER_LINEAR: np.array([[0], [1], [1], [0]]) / 2,
}


@dataclass(frozen=True)
class View:
    """The head's square at another size."""

    side: int
    raised: bool = False  # By half of one of its own pixels.

    @property
    def zoom(self) -> float:
        return self.side / HEAD_SIDE

    @property
    def from_head(self) -> np.ndarray:
        return alignment.scaling(self.zoom) - [[0, 0, 0], [0, 0, self.raised / 2]]

    def sharp(self, maps: np.ndarray) -> np.ndarray:
        return self._resized(maps, cv2.INTER_CUBIC)

    def smooth(self, maps: np.ndarray) -> np.ndarray:
        return self._resized(maps, cv2.INTER_LINEAR)

    def weighted(self, detail: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A 16-bit picture of this size, times (160, 160) weights from 0 to 1."""
        levels = cv2.cvtColor(cv2.convertScaleAbs(weights, alpha=255), cv2.COLOR_GRAY2RGB)
        return cv2.multiply(detail, self.smooth(levels).astype(np.int16), scale=1 / 255)

    def _resized(self, maps: np.ndarray, how: int) -> np.ndarray:
        large = cv2.resize(maps, (self.side, self.side), interpolation=how)
        if not self.raised:
            return large
        # These two steps are faster than one cubic `warpAffine`.
        return cv2.filter2D(large, -1, _HALFWAY[how], None, (0, 1), 0, cv2.BORDER_REPLICATE)

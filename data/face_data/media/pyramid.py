"""Cut small patches from a picture of any size, quickly and without aliasing."""

import math

import cv2
import numpy as np


class Pyramid:
    """A picture and its halvings. Pixel centres lie at whole coordinates."""

    def __init__(self, picture: np.ndarray) -> None:
        self.height, self.width = picture.shape[:2]
        self._levels = [picture]
        while min(picture.shape[:2]) >= 24:
            even = picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]
            picture = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._levels.append(picture)

    def turned(self, quarter_turns: int) -> Pyramid:
        """Anticlockwise."""
        return Pyramid(cv2.rotate(self._levels[0], 3 - quarter_turns))

    def shrunk(self, width: int, height: int) -> np.ndarray:
        """The whole picture at a smaller size."""
        level = self._levels[self._octave(self.width / width)]
        return cv2.resize(level, (width, height), interpolation=cv2.INTER_AREA)

    def patch(self, to_picture: np.ndarray, side: int) -> np.ndarray:
        """A square patch, given the (2, 3) similarity from its pixels to the picture's."""
        octave = self._octave(1.2 * math.hypot(to_picture[0, 0], to_picture[0, 1]))
        to_level = to_picture / 2**octave
        to_level[:, 2] += 0.5 / 2**octave - 0.5
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            self._levels[octave], to_level, (side, side), None, flags, cv2.BORDER_REPLICATE
        )

    def _octave(self, step: float) -> int:
        """The smallest level whose pixels are no larger than `step` of the picture's."""
        return min(max(math.floor(math.log2(step)), 0), len(self._levels) - 1)

"""How each family of recognisers expects a face to be cut out of a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import alignment

_MIDPOINTS = np.array([[0.5, 0.5, 0, 0, 0], [0, 0, 0, 0.5, 0.5]], np.float32)  # Eyes', mouth's.


@dataclass(frozen=True)
class Framing:
    side: int
    template: tuple[complex, ...] = ()  # The five points, as x + iy. Without it, Light CNN's rule.

    def cut(self, picture: np.ndarray, points: np.ndarray, side: int) -> np.ndarray:
        """The face at the (5, 2) points, `side` pixels wide.

        As the recognisers' makers cut it: by the similarity that takes the anchors nearest to their
        places, bilinearly, and black where the picture ends.
        """
        mix, places = self.anchors(side)
        return cv2.warpAffine(picture, alignment.fitted(mix @ points, places), (side, side))

    def anchors(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """A (k, 5) matrix from the five points to anchors, and their (k, 2) places in a cut."""
        mix = np.eye(5, dtype=np.float32) if self.template else _MIDPOINTS
        return mix, mix @ self._points(side)

    def midpoints(self, side: int) -> np.ndarray:
        """(2, 2): where the eyes' and the mouth's midpoints of a frontal face lie in a cut."""
        return _MIDPOINTS @ self._points(side)

    def _points(self, side: int) -> np.ndarray:
        points = [(z.real, z.imag) for z in self.template] or alignment.FRONTAL_POINTS
        return np.array(points, np.float32) * (side / self.side)


FRAMINGS = {
    "arcface": Framing(
        112, (38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j)
    ),
    # dlib's mean face with a quarter of padding, as its face chips have.
    "dlib": Framing(150, (47.5 + 46.6j, 100.5 + 46.6j, 74 + 76.6j, 50.4 + 103j, 97.6 + 103j)),
    "light_cnn": Framing(alignment.FACE_SIDE),
}
PIXEL_RANGES = {"0..255": (0, 255), "-1..1": (-1, 1), "0..1": (0, 1)}
RANGES = ", ".join(PIXEL_RANGES)

"""How each family of recognisers expects a face to be cut out of a picture."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import alignment


@dataclass(frozen=True)
class Framing:
    side: int
    template: tuple[complex, ...] = ()  # The five points, as x + iy. Without it, Light CNN's rule.

    def cut(self, picture: np.ndarray, points: np.ndarray, side: int) -> np.ndarray:
        """The face at the (5, 2) points, `side` pixels wide.

        As the recognisers' makers cut it: bilinearly, and black where the picture ends.
        """
        matrix = self._fitted(points) if self.template else self._upright(points)
        return cv2.warpAffine(picture, matrix * (side / self.side), (side, side))

    def _fitted(self, points: np.ndarray) -> np.ndarray:
        """The similarity that takes the points nearest to the template."""
        terms = np.column_stack([points @ (1, 1j), np.ones(len(points))])
        turn, shift = np.linalg.lstsq(terms, np.array(self.template))[0]
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])

    def _upright(self, points: np.ndarray) -> np.ndarray:
        return alignment.upright(points, alignment.FACE_EYES, alignment.EYE_TO_MOUTH)


FRAMINGS = {
    "arcface": Framing(
        112, (38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j)
    ),
    # dlib's mean face with a quarter of padding, as its face chips have.
    "dlib": Framing(150, (47.5 + 46.6j, 100.5 + 46.6j, 74 + 76.6j, 50.4 + 103j, 97.6 + 103j)),
    "light_cnn": Framing(alignment.FACE_SIDE),
}
PIXEL_RANGES = {"0..255": (0, 255), "-1..1": (-1, 1), "0..1": (0, 1)}

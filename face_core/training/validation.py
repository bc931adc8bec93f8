"""What a method reports about its model during training."""

from dataclasses import dataclass

import numpy as np

_COLLAPSED_SHARE = 0.2  # Healthy generators reach half of the real faces' diversity, or more.


@dataclass(frozen=True)
class Validation:
    scores: dict[str, float]
    pictures: dict[str, np.ndarray]  # Each (height, width, 3) uint8.
    diversity: float  # Of the generator's outputs.
    real_diversity: float  # Of real faces like them.
    warnings: tuple[str, ...] = ()

    @property
    def collapsed(self) -> bool:
        """Whether the generator gives nearly one face, whatever its input."""
        return self.diversity < _COLLAPSED_SHARE * self.real_diversity


def diversity(pixels: np.ndarray) -> float:
    """The mean standard deviation across a batch of uint8 pictures, on the scale of [-1, 1]."""
    return float(pixels.std(0, dtype=np.float32).mean() / 127.5)


def pixel_error(pixels: np.ndarray, truth: np.ndarray) -> float:
    """The mean absolute difference of uint8 pictures, on the scale of [-1, 1]."""
    return float(np.abs(pixels.astype(np.float32) - truth).mean() / 127.5)


def grid(*rows: np.ndarray) -> np.ndarray:
    """Batches of pictures -> one picture with a row for each batch."""
    return np.vstack([np.hstack(list(row)) for row in rows])

"""What trainers need of their data, wherever it is kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True, slots=True)
class Row:
    person: str  # With its data set, such as london/001.
    view: str
    sitting: str
    yaw_degrees: float


class Corpus(Protocol):
    """Aligned faces to train on."""

    rows: list[Row]
    crop: str  # aligned, or celeba for that data set's usual crop.
    fingerprints: list[str]  # Equal for equal data, wherever it is kept.

    def crops(self, indices: Sequence[int]) -> np.ndarray:
        """(len(indices), 160, 160, 3) uint8."""

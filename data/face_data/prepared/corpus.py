"""What trainers need of their data, wherever it is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from face_data.heads.labels import Head, HeadPose


@dataclass(frozen=True, slots=True)
class Row:
    person: str  # With its data set, such as london/001.
    view: str
    session: str
    yaw_degrees: float
    set_number: int = 0  # Which of the corpus's prepared sets it is in.
    head: HeadPose | None = None  # None if its set has no heads.

    @property
    def identity(self) -> tuple[int, str]:
        """Equal for faces that may be paired. Two sets can give one name to different people."""
        return self.set_number, self.person


class Corpus(Protocol):
    """Aligned faces to train on."""

    rows: list[Row]

    @property
    def crop(self) -> str:
        """aligned, light_cnn, or celeba for that data set's usual crop."""

    @property
    def fingerprints(self) -> list[str]:
        """Equal for equal data, wherever it is kept."""

    def crops(self, indices: Sequence[int]) -> np.ndarray:
        """(len(indices), 160, 160, 3) uint8."""

    def heads(self, indices: Sequence[int]) -> list[Head]:
        """Asked only for rows that have a `head`."""

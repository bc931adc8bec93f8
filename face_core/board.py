"""A run's TensorBoard log."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf

from face_core.validation import Validation


class Board:
    def __init__(self, folder: Path) -> None:
        self._writer = tf.summary.create_file_writer(str(folder / "tensorboard"))

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        with self._writer.as_default(step):
            for name, value in values.items():
                tf.summary.scalar(name, value)
        self._writer.flush()

    def validation(self, step: int, result: Validation) -> None:
        with self._writer.as_default(step):
            for name, picture in result.pictures.items():
                tf.summary.image(name, picture[None])
        scores = {f"validation/{name}": value for name, value in result.scores.items()}
        diversity = {
            "diversity/outputs": result.diversity,
            "diversity/real": result.real_diversity,
            "diversity/collapsed": float(result.collapsed),
        }
        self.scalars(step, scores | diversity)

    def close(self) -> None:
        self._writer.close()

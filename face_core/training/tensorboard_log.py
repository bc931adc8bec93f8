"""A run's TensorBoard log."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf

from face_core import write_errors
from face_core.training.validation import Validation

_LOG = "TensorBoard's log"


class TensorBoardLog:
    def __init__(self, folder: Path | None) -> None:
        """Without a folder, it writes nothing."""
        with write_errors.writing(_LOG):
            self._writer = (
                tf.summary.create_file_writer(str(folder / "tensorboard"))
                if folder
                else tf.summary.create_noop_writer()
            )

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        with write_errors.writing(_LOG), self._writer.as_default(step):
            for name, value in values.items():
                tf.summary.scalar(name, value)
            self._writer.flush()

    def validation(self, step: int, result: Validation) -> None:
        with write_errors.writing(_LOG), self._writer.as_default(step):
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
        with contextlib.suppress(tf.errors.OpError):  # Every entry was flushed, or has failed.
            self._writer.close()

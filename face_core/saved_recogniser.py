"""A user's own recogniser, as a SavedModel."""

from __future__ import annotations

from pathlib import Path

import tensorflow as tf

from face_core import exports
from face_data.alignment import FACE_SIDE
from face_data.errors import UserError


class SavedRecogniser:
    """(n, side, side, 3) float32 RGB -> its floating-point outputs, by name."""

    def __init__(self, folder: Path) -> None:
        self._module = exports.open_saved_model(folder)  # It owns the signature's variables.
        self._serve = self._module.signatures.get("serving_default")
        inputs = self._serve.structured_input_signature[1] if self._serve else {}
        shapes = [x.shape for x in inputs.values() if x.dtype == tf.float32 and x.shape.rank == 4]
        self.side: int = (shapes and shapes[0][1]) or FACE_SIDE
        batches = [(n, self.side, self.side, 3) for n in (1, 2)]
        if not (
            len(inputs) == len(shapes) == 1 and all(map(shapes[0].is_compatible_with, batches))
        ):
            raise UserError(
                f"{folder}: expected a serving_default with one float32 input of shape "
                f"(None, side, side, 3), found {list(inputs.values())}"
            )
        (self._input,) = inputs

    def __call__(self, pictures: tf.Tensor) -> dict[str, tf.Tensor]:
        outputs = self._serve(**{self._input: pictures})
        return {name: x for name, x in sorted(outputs.items()) if x.dtype.is_floating}

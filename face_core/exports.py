"""SavedModel exports. Every method has the same signature, and plain TensorFlow runs it."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from face_core import write_errors
from face_core.nn.precision import resolve_precision, to_float32
from face_core.settings import BFLOAT16, FLOAT32
from face_data.base import storage, weight_files
from face_data.base.errors import UserError
from face_data.faces.alignment import FACE_SIDE

FORMAT = storage.Format("an export", "export.json", 1)

# (n, 128, 128, 3) uint8 aligned faces and their (n,) signed yaws -> frontal faces like them.
Frontalize = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]
Model = Callable[[np.ndarray, np.ndarray], np.ndarray]  # The same, on arrays.

_SIGNATURES = {FLOAT32: "serving_default", BFLOAT16: "serving_bfloat16"}
_INPUTS = (
    tf.TensorSpec((None, FACE_SIDE, FACE_SIDE, 3), tf.uint8, "faces"),
    tf.TensorSpec((None,), tf.float32, "yaw_degrees"),
)


def live(frontalize: Frontalize) -> Model:
    """A model that runs as its export would, without being written."""
    return _on_arrays(_serving(frontalize).get_concrete_function())


def save(
    frontalize: Frontalize,
    networks: Sequence[keras.Model],
    folder: Path,
    provenance: Mapping[str, Any],
) -> None:
    """Write an export. It may replace an earlier export of the same run, and nothing else.

    The networks come in bfloat16 and are left in float32: there is a signature for each.
    """
    FORMAT.require_own_or_free(folder)
    if FORMAT.holds(folder) and (there := FORMAT.read(folder))["run"] != provenance["run"]:
        raise UserError(
            f"{folder} holds the export of another run: {_named(there)}, not "
            f"{_named(provenance)}; choose a new folder"
        )
    module = tf.Module()
    module.weights = [variable.value for variable in weight_files.by_path(*networks).values()]
    signatures = {_SIGNATURES[BFLOAT16]: _serving(frontalize).get_concrete_function()}
    to_float32(networks)
    module.serve = signatures[_SIGNATURES[FLOAT32]] = _serving(frontalize)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as scratch,
        write_errors.writing(folder),
    ):
        new = Path(scratch, "new")
        tf.saved_model.save(module, str(new), signatures)
        FORMAT.write(new, provenance)
        for part in sorted(new.iterdir(), key=lambda path: path.name != FORMAT.manifest):
            if part.is_dir() and (folder / part.name).exists():
                (folder / part.name).rename(Path(scratch, part.name))
            part.replace(folder / part.name)


def load(folder: Path, precision: str = FLOAT32) -> Model:
    """Open an export. It is a program: load only those that you trust."""
    FORMAT.read(folder)
    module = open_saved_model(folder)
    name = _SIGNATURES[resolve_precision(precision)]
    name = name if name in module.signatures else _SIGNATURES[FLOAT32]  # Only this is required.
    # The signature does not own its variables, so the closure has to hold the module.
    return _on_arrays(lambda **inputs: module.signatures[name](**inputs))


def open_saved_model(folder: Path) -> Any:
    try:
        return tf.saved_model.load(str(folder))
    except (OSError, ValueError, IndexError, tf.errors.OpError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"{folder} is damaged, or no SavedModel: {cause}") from None


def _named(provenance: Mapping[str, Any]) -> str:
    return f"{provenance['method']} run {provenance['run'][:8]} at step {provenance['step']}"


def _serving(frontalize: Frontalize) -> Any:
    def serve(faces: tf.Tensor, yaw_degrees: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"frontal": frontalize(faces, yaw_degrees)}

    return tf.function(serve, input_signature=_INPUTS, autograph=False)


def _on_arrays(signature: Callable[..., Mapping[str, tf.Tensor]]) -> Model:
    def model(faces: np.ndarray, yaw_degrees: np.ndarray) -> np.ndarray:
        yaws = tf.constant(yaw_degrees, tf.float32)
        return signature(faces=tf.constant(faces), yaw_degrees=yaws)["frontal"].numpy()

    return model

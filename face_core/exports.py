"""SavedModel exports. Every method has the same signature, and plain TensorFlow runs it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from face_core import write_errors
from face_core.nn import litert_converter
from face_core.nn.precision import resolve_precision, to_float32
from face_data.base import export_folder, storage, weight_files
from face_data.base.errors import UserError
from face_data.base.export_folder import FORMAT, LITERT_FILES
from face_data.base.precisions import BFLOAT16, FLOAT32, INT8
from face_data.faces.alignment import FACE_SIDE, HEAD_SIDE
from face_data.faces.model import HeadModel, Model, crop_of

# `FaceModel` and `HeadModel`, on tensors.
Frontalize = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]
FrontalizeHeads = Callable[[tf.Tensor, tf.Tensor], dict[str, tf.Tensor]]

_FACE_SIGNATURES = {FLOAT32: "serving_default", BFLOAT16: "serving_bfloat16"}
_HEAD_SIGNATURES = {FLOAT32: "serving_head", BFLOAT16: "serving_head_bfloat16"}
_FACES = tf.TensorSpec((None, FACE_SIDE, FACE_SIDE, 3), tf.uint8, "faces")
_HEADS = tf.TensorSpec((None, HEAD_SIDE, HEAD_SIDE, 4), tf.uint8, "heads")
_YAWS = tf.TensorSpec((None,), tf.float32, "yaw_degrees")


def live(frontalize: Frontalize, heads: FrontalizeHeads | None = None) -> Model:
    """A model that runs as its export would, without being written."""
    return _model(_functions(frontalize, heads, FLOAT32), FLOAT32)


def save(
    frontalize: Frontalize,
    networks: Sequence[keras.Model],
    folder: Path,
    provenance: Mapping[str, Any],
    heads: FrontalizeHeads | None = None,
    *,
    litert: bool = False,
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
    narrow = _functions(frontalize, heads, BFLOAT16)
    signatures = {name: function.get_concrete_function() for name, function in narrow.items()}
    to_float32(networks)
    signatures |= _functions(frontalize, heads, FLOAT32)
    module.serve = signatures[_FACE_SIGNATURES[FLOAT32]]
    folder.mkdir(parents=True, exist_ok=True)
    with (
        storage.exclusive(folder),
        storage.scratch(folder) as scratch,
        write_errors.writing(folder),
    ):
        new = Path(scratch, "new")
        tf.saved_model.save(module, str(new), signatures)
        for precision, name in LITERT_FILES.items() if litert else ():
            (new / name).write_bytes(to_litert(frontalize, heads, precision))
        FORMAT.write(new, provenance)
        for part in sorted(new.iterdir(), key=lambda path: path.name != FORMAT.manifest):
            if part.is_dir() and (folder / part.name).exists():
                (folder / part.name).rename(Path(scratch, part.name))
            part.replace(folder / part.name)


def to_litert(frontalize: Frontalize, heads: FrontalizeHeads | None, precision: str) -> bytes:
    """A LiteRT model for one picture at a time: a head if it can, and otherwise a face."""
    function, pictures = [*_signatures(frontalize, heads, FLOAT32).values()][-1]
    specs = [tf.TensorSpec((1, *x.shape[1:]), x.dtype, x.name) for x in (pictures, _YAWS)]
    return litert_converter.convert(function, specs, int8=precision == INT8)


def load(folder: Path, precision: str = FLOAT32) -> Model:
    """Open an export. It is a program: load only those that you trust."""
    record, module = export_folder.record(folder), open_saved_model(folder)
    # A signature does not own its variables, so each closure has to hold the module.
    functions = {
        name: lambda name=name, **inputs: module.signatures[name](**inputs)
        for name in module.signatures
    }
    return replace(_model(functions, resolve_precision(precision)), crop=crop_of(record))


def open_saved_model(folder: Path) -> Any:
    try:
        return tf.saved_model.load(str(folder))
    except (OSError, ValueError, IndexError, tf.errors.OpError) as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"{folder} is damaged, or no SavedModel: {cause}") from None


def _named(provenance: Mapping[str, Any]) -> str:
    return f"{provenance['method']} run {provenance['run'][:8]} at step {provenance['step']}"


def _signatures(
    frontalize: Frontalize, heads: FrontalizeHeads | None, precision: str
) -> dict[str, tuple[FrontalizeHeads, tf.TensorSpec]]:
    """By name: each one's function, and the pictures that it takes."""

    def serve(faces: tf.Tensor, yaw_degrees: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"frontal": frontalize(faces, yaw_degrees)}

    faces: dict[str, Any] = {_FACE_SIGNATURES[precision]: (serve, _FACES)}
    return faces | ({_HEAD_SIGNATURES[precision]: (heads, _HEADS)} if heads else {})


def _functions(
    frontalize: Frontalize, heads: FrontalizeHeads | None, precision: str
) -> dict[str, Any]:
    return {
        name: tf.function(function, input_signature=(pictures, _YAWS), autograph=False)
        for name, (function, pictures) in _signatures(frontalize, heads, precision).items()
    }


def _model(functions: Mapping[str, Any], precision: str) -> Model:
    def on_arrays(names: Mapping[str, str], spec: tf.TensorSpec) -> Any:
        function = functions.get(names[precision], functions.get(names[FLOAT32]))

        def run(pictures: np.ndarray, yaw_degrees: np.ndarray) -> dict[str, np.ndarray]:
            yaws = tf.constant(yaw_degrees, tf.float32)
            outputs = function(**{spec.name: tf.constant(pictures)}, yaw_degrees=yaws)
            return {name: output.numpy() for name, output in outputs.items()}

        return run if function else None

    faces, heads = on_arrays(_FACE_SIGNATURES, _FACES), on_arrays(_HEAD_SIGNATURES, _HEADS)
    return Model(lambda *inputs: faces(*inputs)["frontal"], heads and HeadModel(heads))

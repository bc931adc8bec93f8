"""A user's own recogniser, as a SavedModel."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from face_core import exports
from face_core.recognisers.recogniser import Recogniser
from face_data.base.errors import UserError
from face_data.faces.alignment import FACE_SIDE


def load(folder: Path) -> Recogniser:
    """Each floating-point output is a feature, and the one named `embedding` comes last."""
    module = exports.open_saved_model(folder)
    serve = module.signatures.get("serving_default")
    inputs = serve.structured_input_signature[1] if serve else {}
    shapes = [x.shape for x in inputs.values() if x.dtype == tf.float32 and x.shape.rank == 4]
    side = (shapes and shapes[0][1]) or FACE_SIDE
    batches = [(n, side, side, 3) for n in (1, 2)]
    if not (len(inputs) == len(shapes) == 1 and all(map(shapes[0].is_compatible_with, batches))):
        raise UserError(
            f"{folder}: expected a serving_default with one float32 input of shape "
            f"(None, side, side, 3), found {list(inputs.values())}"
        )
    (input_name,) = inputs
    names = [name for name, x in serve.structured_outputs.items() if x.dtype.is_floating]
    names.sort(key=lambda name: (name == "embedding", name))

    def features(pictures: tf.Tensor) -> list[tf.Tensor]:
        # Through the module, which owns the signature's variables.
        outputs = module.signatures["serving_default"](**{input_name: pictures})
        return [outputs[name] for name in names]

    def embed(pictures: np.ndarray) -> np.ndarray:
        if len(names) != 1 and "embedding" not in names:
            raise UserError(f"{folder} has the outputs {names}; name one 'embedding'")
        return features(tf.constant(pictures))[-1].numpy()

    return Recogniser(side, embed, features)

"""Convert a TensorFlow function to a LiteRT model."""

import contextlib
import io
from collections.abc import Callable, Mapping, Sequence

import tensorflow as tf

from face_data.base import quiet_import


def convert(
    function: Callable[..., Mapping[str, tf.Tensor]],
    specs: Sequence[tf.TensorSpec],
    int8: bool = False,
) -> bytes:
    """Its signature has the specs' names as inputs, and the function's keys as outputs.

    With `int8`, convolutions and dense layers multiply in 8 bits, and the rest stays in float32.
    The converter's float16 is of no use: it also rounds the constants in pixel indices.
    """
    concrete = tf.function(function, autograph=False).get_concrete_function(*specs)
    owner = tf.Module()
    owner.weights = list(concrete.variables)
    with quiet_import.silenced(), contextlib.redirect_stdout(io.StringIO()):
        converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], owner)
        converter.optimizations = [tf.lite.Optimize.DEFAULT] if int8 else []
        return bytes(converter.convert())

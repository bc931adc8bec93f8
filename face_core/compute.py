"""How arithmetic is carried out."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import keras
import tensorflow as tf


def compiled(function: Callable[..., Any]) -> Any:
    """A `tf.function`, under XLA if there is a GPU. On a CPU, oneDNN's kernels are faster."""
    on_gpu = bool(tf.config.list_logical_devices("GPU"))
    return tf.function(function, jit_compile=on_gpu, autograph=False)


@contextlib.contextmanager
def precision(policy: str) -> Iterator[None]:
    """Layers made in here compute under this Keras dtype policy. Their weights stay float32."""
    earlier = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(earlier)

"""What differs between running on a CPU and on a GPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tensorflow as tf

_CPU_BATCH, _GPU_BATCH = 16, 64


def on_gpu() -> bool:
    return bool(tf.config.get_visible_devices("GPU"))


def compiled(function: Callable[..., Any]) -> Any:
    """A `tf.function`, under XLA if there is a GPU. On a CPU, oneDNN's kernels are faster."""
    return tf.function(function, jit_compile=on_gpu(), autograph=False)


def inference_batch_size() -> int:
    return _GPU_BATCH if on_gpu() else _CPU_BATCH

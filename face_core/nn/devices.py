"""What differs between running on a CPU and on a GPU."""

import os
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from face_data.base.precisions import has_nvidia_gpu

_CPU_BATCH, _GPU_BATCH = 16, 64


def on_gpu() -> bool:
    return bool(tf.config.get_visible_devices("GPU"))


def unused_gpu() -> str:
    """Why TensorFlow does not see this machine's NVIDIA GPU. Empty if it does, or there is none."""
    if tf.config.list_physical_devices("GPU") or not has_nvidia_gpu():
        return ""
    if (hidden := os.environ.get("CUDA_VISIBLE_DEVICES")) in ("", "-1"):
        return f"CUDA_VISIBLE_DEVICES={hidden} hides this machine's GPU"
    if not tf.test.is_built_with_cuda():
        return "this build of TensorFlow cannot use this machine's GPU; use Linux or WSL 2"
    return (
        "TensorFlow cannot use this machine's GPU. Install CUDA's libraries with pip install "
        '".[cuda]" in the clone; TF_CPP_MIN_LOG_LEVEL=0 shows the cause'
    )


def compiled(function: Callable[..., Any]) -> Any:
    """A `tf.function`, under XLA if there is a GPU. On a CPU, oneDNN's kernels are faster."""
    return tf.function(function, jit_compile=on_gpu(), autograph=False)


def inference_batch_size() -> int:
    return _GPU_BATCH if on_gpu() else _CPU_BATCH

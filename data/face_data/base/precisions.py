"""The arithmetic in which a network can compute. Choosing among them takes no TensorFlow."""

import glob

AUTO, FLOAT32, BFLOAT16 = PRECISIONS = "auto", "float32", "mixed_bfloat16"  # TensorFlow's.
INT8 = "int8"  # Only LiteRT has this.

_DRIVER_FILES = (
    "/dev/nvidia[0-9]*",
    "/usr/lib/wsl/lib/libcuda.so*",
    "C:/Windows/System32/nvcuda.dll",
)


def has_nvidia_gpu() -> bool:
    return any(map(glob.glob, _DRIVER_FILES))

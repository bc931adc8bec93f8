"""Import TensorFlow without its log noise."""

from __future__ import annotations

import importlib
import os
import sys

import absl.logging

_STDERR = 2


def import_tensorflow() -> None:
    """Call before any module that imports TensorFlow. Set TF_CPP_MIN_LOG_LEVEL=0 to see its log."""
    if "tensorflow" in sys.modules or os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "0":
        return
    # Its C++ writes some lines before it reads that variable.
    saved = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
            importlib.import_module("tensorflow").get_logger().setLevel("ERROR")
            absl.logging.set_verbosity(absl.logging.ERROR)
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)

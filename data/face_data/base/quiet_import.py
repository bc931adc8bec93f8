"""Import TensorFlow quickly, and without its log noise."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Iterable, Iterator

import absl.logging

_STDERR = 2
# Keras and TensorFlow import these if they can, for features that no command uses: half their time.
_OPTIONAL = "matplotlib", "pandas", "scipy", "sklearn"


def import_tensorflow(*, whole: bool = False) -> None:
    """Call before any module that imports TensorFlow. Set TF_CPP_MIN_LOG_LEVEL=0 to see its log.

    Inside another program it must be `whole`, since that may want any of Keras.
    """
    if "tensorflow" in sys.modules or os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "0":
        return
    with _silenced(), _hidden(() if whole else _OPTIONAL):
        importlib.import_module("tensorflow").get_logger().setLevel("ERROR")
        importlib.import_module("keras")
        absl.logging.set_verbosity(absl.logging.ERROR)


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """TensorFlow's C++ writes some lines before it reads its log level."""
    saved = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
            yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)


@contextlib.contextmanager
def _hidden(packages: Iterable[str]) -> Iterator[None]:
    """In here they seem not to be installed."""
    absent = [name for name in packages if name not in sys.modules]
    sys.modules.update(dict.fromkeys(absent))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in absent:
            del sys.modules[name]

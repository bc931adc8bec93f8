"""Import TensorFlow quickly, and without its log noise."""

import contextlib
import importlib
import os
import random
import sys
from collections.abc import Iterable, Iterator

_STDERR = 2
# Keras and TensorFlow import these if they can, for features that no command uses: half their time.
_OPTIONAL = "matplotlib", "pandas", "scipy", "sklearn"


def import_tensorflow(*, guest: bool = False) -> None:
    """Call before any module that imports TensorFlow. Set TF_CPP_MIN_LOG_LEVEL=0 to see its log.

    As a `guest` in another program, it leaves Keras whole, and the loggers and environment as they
    were. If that program has imported TensorFlow, its own set-up stands.
    """
    if "tensorflow" in sys.modules:
        return
    with contextlib.ExitStack() as stack:
        stack.enter_context(_restored() if guest else _hidden(_OPTIONAL))
        if quiet := os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "0":
            stack.enter_context(silenced())
        tf = importlib.import_module("tensorflow")
        importlib.import_module("keras")
        tf.config.experimental.enable_tensor_float_32_execution(False)  # It has only 10 bits.
        for card in tf.config.list_physical_devices("GPU"):  # Otherwise it takes all of a card.
            tf.config.experimental.set_memory_growth(card, True)
    if quiet and not guest:
        tf.get_logger().setLevel("ERROR")
        importlib.import_module("absl.logging").set_verbosity("error")


@contextlib.contextmanager
def _restored() -> Iterator[None]:
    environment, state = dict(os.environ), random.getstate()
    try:
        yield
    finally:
        random.setstate(state)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]


@contextlib.contextmanager
def silenced() -> Iterator[None]:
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

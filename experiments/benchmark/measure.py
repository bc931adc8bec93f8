"""Run a case in a fresh process, and print its figures."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

from face_data.base import quiet_import
from face_data.base.errors import Failure

Figures = dict[str, float]  # By their names, which carry the units.


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Process(NamedTuple):
    seconds: float
    printed: str


def command(title: str, *arguments: object) -> Process:
    """Time `python ARGUMENTS`."""
    start, line = time.perf_counter(), [sys.executable, *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        printed = "".join(run.stdout or ())
        _, status, usage = os.wait4(run.pid, 0)
    if status and "Frontalized" not in printed:  # Some photos may show no face.
        raise Failure(f"{title} failed:\n{printed}")
    process = Process(time.perf_counter() - start, printed)
    _show(title, {"s": process.seconds, "MB": usage.ru_maxrss / 1000})
    return process


def call(title: str, case: Callable[..., Figures], *arguments: Any, lean: bool = False) -> Figures:
    """A `lean` case runs without TensorFlow."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        figures = process.submit(_with_memory, lean, case, *arguments).result()
    _show(title, figures)
    return figures


def ratio(title: str, value: float) -> None:
    _show(f"=> {title}", {"times": value})


def _with_memory(lean: bool, case: Callable[..., Figures], *arguments: Any) -> Figures:
    if not lean:
        quiet_import.import_tensorflow()
    return case(*arguments) | {"MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000}


def _show(title: str, figures: Figures) -> None:
    shown = (f"{x:.0f} {name}" if x >= 100 else f"{x:.3g} {name}" for name, x in figures.items())
    print(f"  {title:<52} {', '.join(shown)}", flush=True)

"""The training loop of every method: resume, step, log, validate, save."""

import contextlib
import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from face_core.cluster import Cluster
from face_core.training.model import Gan, Logs
from face_core.training.runs import Run
from face_core.training.tensorboard_log import TensorBoardLog
from face_core.training.validation import Validation
from face_data.base.errors import Failure

_VALIDATIONS = 10  # At least so many in a run, besides the one before its first step.
_SETTLING_STEPS = 200  # Until then a healthy generator has not begun to tell its inputs apart.


class Diverged(Failure):
    """A loss or a weight is no longer finite."""


def train(
    run: Run[Any],
    model: Gan,
    batches: Callable[[range], Iterable[Any]],
    validate: Callable[[], Validation],
    cluster: Cluster | None = None,
) -> Validation:
    """Train from the run's newest checkpoint to its last step, and return the last validation.

    `batches` gives one batch for each of the steps that it is asked for. Only the chief writes.
    """
    cluster, settings, state = cluster or Cluster(), run.settings, model.state()
    chief, first = cluster.is_chief, run.restore(state) if run.steps() else 0
    cluster.require_same((run.manifest["id"], first), "what --workdir holds; they must share it")
    _say(cluster.describe())
    if first:
        _say(f"Resuming {run.folder} from step {first}.")
    per_call, last = settings.steps_per_call or cluster.steps_per_call(), max(settings.steps, first)
    take_steps = _stepper(cluster.compiled(model.train_step), per_call)
    validate_every = min(settings.checkpoint_every, math.ceil(last / _VALIDATIONS) or 1)
    pauses = settings.log_every, settings.checkpoint_every, validate_every

    with (
        contextlib.closing(TensorBoardLog(run.folder if chief else None)) as log,
        tqdm(None, "Training", last, initial=first, disable=None) as progress,
        _deferred_signals() as stop,
    ):
        result = _report(log, 0, validate()) if chief and not first else None
        step, stream, pending, seconds = first, iter(batches(range(first, last))), list[Logs](), 0.0
        while step < last:
            count = min(per_call, last - step, *(x - step % x for x in pauses))
            since = time.perf_counter()
            # The logs are read later: waiting for each would stall a GPU.
            pending += take_steps([next(stream) for _ in range(count)])
            seconds += time.perf_counter() - since
            step += count
            progress.update(count)
            saving = step % settings.checkpoint_every == 0 or step == last
            # Workers must stop at one step, so they look for a signal only when they log.
            signalled = stop.is_set() and not cluster.has_peers
            if saving or signalled or step % settings.log_every == 0:
                stopping, since = cluster.any(stop.is_set()), time.perf_counter()
                means = {x: float(tf.reduce_mean([y[x] for y in pending])) for x in pending[0]}
                rate = len(pending) * settings.batch_size / (seconds + time.perf_counter() - since)
                _require_finite(means, run, step)
                if saving or stopping:
                    _require_finite(state, run, step)
                    if chief:
                        run.save(step, state)
                log.scalars(step, means | {"speed/images_per_second": rate})
                if stopping:
                    _say(f"Saved step {step}. Rerun the command to resume.")
                    raise KeyboardInterrupt
                pending, seconds = [], 0.0
            if chief and (saving or step % validate_every == 0):
                result = _report(log, step, validate())
        if chief and not run.steps():
            run.save(0, state)
        cluster.wait()  # No worker leaves before the last checkpoint is written.
        return result or _report(log, last, validate())


def _stepper(train_step: Callable[[Any], Logs], per_call: int) -> Callable[[list[Any]], list[Logs]]:
    """Takes a step for each batch: in one call to TensorFlow, if there are `per_call` of them."""

    def each(batches: list[Any]) -> list[Logs]:
        return [train_step(batch) for batch in batches]

    together = tf.function(each, autograph=False)
    return lambda batches: (together if 1 < per_call == len(batches) else each)(batches)


def _report(log: TensorBoardLog, step: int, result: Validation) -> Validation:
    log.validation(step, result)
    scores = result.scores | {"diversity": result.diversity}
    _say(f"Step {step}: " + ", ".join(f"{name} {value:.3f}" for name, value in scores.items()))
    if result.collapsed and step >= _SETTLING_STEPS:
        _say(
            f"warning: the generator has collapsed to one face: its outputs differ by "
            f"{result.diversity:.3f} and real faces by {result.real_diversity:.3f}. If this lasts "
            "beyond the first thousand steps, start again with a lower --learning_rate."
        )
    for warning in result.warnings:
        _say(f"warning: {warning}")
    return result


def _require_finite(values: Mapping[str, Any], run: Run[Any], step: int) -> None:
    for name, value in values.items():
        if not np.isfinite(np.asarray(value)).all():
            good = run.steps()
            kept = f"{run.checkpoint(good[-1])} is the last good one" if good else "none was good"
            raise Diverged(
                f"{name} stopped being finite by step {step}. No checkpoint was written; {kept}. "
                "Start a new run with a lower --learning_rate."
            )


@contextlib.contextmanager
def _deferred_signals() -> Iterator[threading.Event]:
    """Let Ctrl-C and SIGTERM set an event, so that the step ends and is saved first."""
    stop = threading.Event()
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _say(text: str) -> None:
    tqdm.write(text, sys.stderr)

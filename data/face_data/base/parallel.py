"""Work on many pictures at once. Decoders, OpenCV and TensorFlow all release the GIL."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_THREADS = min((os.cpu_count() or 1) + 1, 12)


def ordered_map(function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """Like `map`, on threads. Unlike `Executor.map` it runs only a little ahead of its reader."""
    pending: deque[Future[Output]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 4 * _THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

"""Work on many pictures at once. Decoders, OpenCV and TensorFlow all release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

_THREADS = min((os.cpu_count() or 1) + 1, 12)


def ordered_map[Item, Output](
    function: Callable[[Item], Output], items: Iterable[Item]
) -> Iterator[Output]:
    """Like `map`, on threads that run only a little ahead of its reader."""
    with ThreadPoolExecutor(_THREADS) as pool:
        yield from pool.map(function, items, buffersize=4 * _THREADS)

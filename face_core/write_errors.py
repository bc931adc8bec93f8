"""TensorFlow's failures to write, as Python's."""

import contextlib
from collections.abc import Iterator

import tensorflow as tf


@contextlib.contextmanager
def writing(what: object) -> Iterator[None]:
    try:
        yield
    except tf.errors.OpError as error:
        cause = error.message.splitlines()[0].rpartition("; ")[2].partition(" [")[0]
        raise OSError(f"{what} cannot be written: {cause}") from None

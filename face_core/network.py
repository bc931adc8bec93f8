"""What networks are built from."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf
from keras import ops


def maxout(x: tf.Tensor) -> tf.Tensor:
    """The larger of the two halves of the last axis."""
    return ops.maximum(*ops.split(x, 2, axis=-1))


class Composite(keras.Layer):
    """A layer whose weights all belong to the layers inside it, which build on their first call."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.built = True  # Otherwise Keras traces it once more for each layer that it lies in.


class Network(keras.Model):
    """A subclassed model that Keras can copy and save: it remembers its arguments."""

    def __init__(self, name: str, **arguments: Any) -> None:
        super().__init__(name=name)
        self.arguments = arguments

    def get_config(self) -> dict[str, Any]:
        return dict(self.arguments)

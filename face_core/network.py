"""The base class of every network."""

from __future__ import annotations

from typing import Any

import keras


class Network(keras.Model):
    """A subclassed model that Keras can copy and save: it remembers its arguments."""

    def __init__(self, name: str, **arguments: Any) -> None:
        super().__init__(name=name)
        self.arguments = arguments

    def get_config(self) -> dict[str, Any]:
        return dict(self.arguments)

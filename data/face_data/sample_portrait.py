"""The one face that needs no download: Grace Hopper's public-domain portrait, from matplotlib."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from importlib import resources

import numpy as np
import tensorflow as tf

from face_data.faces import FaceFinder
from face_data.media import images
from face_data.prepared.corpus import Row
from face_data.sampling import synthetic_turn


def photo() -> np.ndarray:
    path = resources.files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg"
    with path.open("rb") as file:
        return images.read(file)


@functools.cache
def crop() -> np.ndarray:
    return FaceFinder()(photo()).crop


def turned(crop: np.ndarray, yaw_degrees: float) -> np.ndarray:
    """A frontal 160 px crop, turned synthetically to the picture's right."""
    crops, heads = tf.constant(crop[None]), tf.zeros((1, synthetic_turn.HEAD_TRAITS))
    return synthetic_turn.turn(crops, tf.constant([float(yaw_degrees)]), heads, crops)[0].numpy()


class TintedCorpus:
    """A corpus for smoke runs: the portrait with its colour channels in each of six orders."""

    crop = "aligned"

    def __init__(self) -> None:
        self._orders = list(itertools.permutations(range(3)))
        self.rows = [Row(f"portrait/tint{i}", "", "", 0.0) for i in range(len(self._orders))]
        self.fingerprints = ["portrait"]

    def crops(self, indices: Sequence[int]) -> np.ndarray:
        return np.stack([crop()[..., self._orders[index]] for index in indices])

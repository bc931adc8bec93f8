"""What every kind of recogniser is loaded as."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf


@dataclass(frozen=True)
class Recogniser:
    """A frozen network on (n, side, side, 3) float32 RGB. What a file does not say is None."""

    side: int
    embed: Callable[[np.ndarray], np.ndarray]  # May be called from many threads.
    # Differentiable: some of its layers' outputs, the embedding last.
    features: Callable[[tf.Tensor], Sequence[tf.Tensor]] | None
    crop: str | None = None  # A key of FRAMINGS.
    pixels: str | None = None  # A key of PIXEL_RANGES.
    # What brings each of `features` to the size that the paper's loss weights were set for.
    scales: Sequence[float] | None = None


def of_keras(
    network: Callable[..., Sequence[tf.Tensor]], side: int, crop: str, scales: Sequence[float]
) -> Recogniser:
    """One of ours, which takes pixels in [-1, 1]."""
    spec = tf.TensorSpec((None, side, side, 3))
    embed = tf.function(lambda x: network(x)[-1], input_signature=[spec], autograph=False)
    return Recogniser(side, lambda x: embed(tf.constant(x)).numpy(), network, crop, "-1..1", scales)

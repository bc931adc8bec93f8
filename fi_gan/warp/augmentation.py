"""Render and disturb a `MixedSampler`'s batch. Compiles under XLA, inside the training step."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from face_data.faces import alignment
from face_data.faces.alignment import FACE_SIDE, MARGIN
from face_data.media import image_ops
from face_data.sampling import synthetic_turn

_MIDDLE = (FACE_SIDE - 1) / 2
_GRID = image_ops.pixel_grid(FACE_SIDE)
# The largest turn in degrees, change of scale, and shift in pixels.
_MISALIGNMENT, _JITTER = (7, 0.08, 6), (3, 0.05, 3)
_BLUR_PIXELS = 0.6, 2.4  # Standard deviations; the widest is that of a face 24 px high.


class Rendered(NamedTuple):
    """Pictures are (n, 128, 128, 3) in [-1, 1]. The synthetic pairs come first, the loose last."""

    posed: tf.Tensor  # Pointing to the picture's right.
    yaw_degrees: tf.Tensor  # From 0 to 90, about as wrong as an estimate.
    frontal: tf.Tensor
    # Of the synthetic pairs alone: from each frontal pixel to its posed one, and the true yaw.
    flow: tf.Tensor
    true_yaw_degrees: tf.Tensor
    matched: int  # How many pairs agree pixel by pixel: all but the loose.


class StatelessRandom:
    """Random numbers that depend on a batch's seed alone, so that a resumed run repeats them."""

    def __init__(self, seed: tf.Tensor) -> None:
        self._seed, self._draws = tf.cast(seed, tf.int32), 0

    def __call__(self, *shape: int) -> tf.Tensor:
        """Uniform from -1 to 1."""
        self._draws += 1
        return tf.random.stateless_uniform(shape, self._seed - self._draws, -1, 1)

    def chance(self, share: float, *shape: int) -> tf.Tensor:
        """1 with this chance, and otherwise 0."""
        return tf.cast(self(*shape) < 2 * share - 1, tf.float32)


def render(
    plan: Mapping[str, tf.Tensor], random: StatelessRandom, blurred_share: float
) -> Rendered:
    yaw_degrees = plan["yaw_degrees"]
    size, count = yaw_degrees.shape[0], plan["heads"].shape[0]
    posed, frontal = (
        image_ops.mirror_where(plan["mirrored"], plan[x]) for x in ("posed", "frontal")
    )
    # Landmarks are less sure the further a face is turned.
    linear, shift = _similarities(random, _MISALIGNMENT, tf.sin(yaw_degrees * (math.pi / 180)))
    positions = _move(_GRID, linear, shift) + MARGIN
    inputs = (
        [image_ops.sample(image_ops.to_signed(posed[count:]), positions[count:])]
        if count < size
        else []
    )
    flow = tf.zeros((0, FACE_SIDE, FACE_SIDE, 2))
    if count:
        view = synthetic_turn.view(yaw_degrees[:count], plan["heads"], plan["pitch_degrees"])
        sources = image_ops.sample(view.sources, positions[:count])
        inputs.insert(0, synthetic_turn.paint(frontal[:count], sources, posed[:count]))
        landings = alignment.centre(view.landings) - MARGIN - shift[:count, None, None]
        flow = _move(landings, _inverse(linear[:count]), tf.zeros((count, 2))) - _GRID

    targets = image_ops.to_signed(alignment.centre(frontal))
    posed, frontal = _relit(random, tf.concat(inputs, 0), targets)
    reported = tf.minimum(yaw_degrees * (0.95 + 0.25 * random(size)), 90)
    matched = size - plan["loose"].shape[0]
    posed = _degraded(random, posed, blurred_share)
    return Rendered(posed, reported, frontal, flow, yaw_degrees[:count], matched)


def jittered(random: StatelessRandom, *batches: tf.Tensor) -> list[tf.Tensor]:
    """Each batch under the same small changes, so that no speckle fools a network twice."""
    size = batches[0].shape[0]
    positions = _move(_GRID, *_similarities(random, _JITTER, tf.ones(size)))
    positions = image_ops.mirror_where(random(size) < 0, positions)
    noise = 0.04 * random(size, 1, 1, 1) * random(size, FACE_SIDE, FACE_SIDE, 3)
    return [image_ops.sample(batch, positions) + noise for batch in batches]


def _similarities(
    random: StatelessRandom, limits: tuple[float, float, float], strength: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """(n, 2, 2) matrices and (n, 2) shifts, small ones the likelier."""
    degrees, scale, pixels = limits
    draws = (random(strength.shape[0], 4) + random(strength.shape[0], 4)) / 2 * strength[:, None]
    angle, zoom = math.radians(degrees) * draws[:, 0], 1 + scale * draws[:, 1]
    a, b = zoom * tf.cos(angle), zoom * tf.sin(angle)
    return tf.reshape(tf.stack([a, -b, b, a], 1), (-1, 2, 2)), pixels * draws[:, 2:]


def _inverse(linear: tf.Tensor) -> tf.Tensor:
    return tf.linalg.matrix_transpose(linear) * 2 / tf.reduce_sum(linear**2, [1, 2], keepdims=True)


def _move(xy: tf.Tensor, linear: tf.Tensor, shift: tf.Tensor) -> tf.Tensor:
    """Apply similarities about the face's middle to (..., 128, 128, 2) positions."""
    columns, xy = linear[:, None, None], xy - _MIDDLE
    moved = columns[..., 0] * xy[..., :1] + columns[..., 1] * xy[..., 1:]
    return moved + (_MIDDLE + shift[:, None, None])


def _relit(random: StatelessRandom, *batches: tf.Tensor) -> list[tf.Tensor]:
    """The same gain, tint and gamma on each batch. A high gamma darkens skin."""
    size = batches[0].shape[0]
    gain = tf.exp(0.15 * random(size, 1, 1, 1) + 0.05 * random(size, 1, 1, 3))
    gamma = tf.exp(0.05 + 0.3 * random(size, 1, 1, 1))
    levels = (tf.maximum((batch + 1) / 2, 1e-4) for batch in batches)
    return [2 * tf.minimum(gain * tf.exp(gamma * tf.math.log(x)), 1) - 1 for x in levels]


def _degraded(random: StatelessRandom, pictures: tf.Tensor, blurred_share: float) -> tf.Tensor:
    """Some with noise, and some as blurred as small faces are once they have been enlarged."""
    size, (narrowest, widest) = pictures.shape[0], _BLUR_PIXELS
    blurred = random.chance(blurred_share, size, 1, 1)
    noisy = tf.maximum(blurred, random.chance(0.15, size, 1, 1))[..., None]
    pictures += 0.08 * noisy * random(size, 1, 1, 1) * random(size, FACE_SIDE, FACE_SIDE, 3)
    spread = 0.01 + blurred * (narrowest + (widest - narrowest) * tf.abs(random(size, 1, 1)))
    steps = np.arange(FACE_SIDE, dtype=np.float32)
    weights = tf.nn.softmax(-0.5 * ((steps[:, None] - steps) / spread) ** 2)
    return tf.einsum("nyh,nhxc->nyxc", weights, tf.einsum("nxw,nhwc->nhxc", weights, pictures))

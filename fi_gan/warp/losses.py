"""The losses that the warp preset adds or changes. Pictures point to the right, in float32."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from face_data.faces.alignment import FACE_EYES, FACE_SIDE
from face_data.media.image_ops import pixel_grid
from fi_gan.paper import losses
from fi_gan.warp.generator import out_of_sight

_X, _Y = np.split(pixel_grid(FACE_SIDE), 2, -1)
_MIDDLE = FACE_EYES[0]
_IN_FACE = ((_X - _MIDDLE) / 50) ** 2 + ((_Y - 64) / 62) ** 2 < 1
_FACE_WEIGHTS = np.where(_IN_FACE, 5, 1).astype(np.float32)
_FACE_WEIGHTS /= _FACE_WEIGHTS.mean()
_CHEEK_ASIDE, _CHEEK_DRIFT, _CHEEK_Y, _CHEEK_SPREAD = 26, 4, 66, 5


def pixel(output: tf.Tensor, truth: tf.Tensor, synthetic: int) -> tf.Tensor:
    """L_pixel, with the face counting five times the rest.

    Two cameras of a studio differ in colour, so pairs after the `synthetic` ones lose that mean.
    """
    difference = output - truth
    studio = (np.arange(output.shape[0]) >= synthetic).astype(np.float32)[:, None, None, None]
    difference -= studio * tf.reduce_mean(_FACE_WEIGHTS * difference, [1, 2], keepdims=True)
    return tf.reduce_mean(_FACE_WEIGHTS * tf.abs(difference))


def flow(flows: Sequence[tf.Tensor], truth: tf.Tensor, yaw_radians: tf.Tensor) -> tf.Tensor:
    """The mean error in pixels where the face can be seen, summed over the flows' sides."""
    seen = _FACE_WEIGHTS * (1 - out_of_sight(yaw_radians)[..., :1])
    errors = []
    for estimate in flows:
        step = FACE_SIDE // estimate.shape[1]
        weights, wanted = (tf.nn.avg_pool2d(x, step, step, "VALID") for x in (seen, truth))
        errors.append(tf.reduce_mean(weights * tf.abs(estimate - wanted)))
    return tf.add_n(errors)


def flow_roughness(finest: tf.Tensor) -> tf.Tensor:
    """Second differences across, where a turn stretches evenly, and first differences down."""
    return _roughness(_differences(finest, 2), 2) + _roughness(finest, 1)


def paint_roughness(painted: tf.Tensor) -> tf.Tensor:
    return _roughness(painted, 1) + _roughness(painted, 2)


def identity(embedding: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    """The squared distance between embeddings, at unit length so that any expert will do."""
    return losses.feature(unit(embedding), unit(truth))


def perceptual(maps: Sequence[tf.Tensor], truths: Sequence[tf.Tensor]) -> tf.Tensor:
    """The mean absolute difference in each layer, over how much the batch's targets differ."""
    ratios = [
        losses.pixel(x, truth) / (losses.pixel(truth, tf.reduce_mean(truth, 0)) + 1e-6)
        for x, truth in zip(maps, truths, strict=True)
    ]
    return tf.reduce_mean(ratios)


def symmetry(output: tf.Tensor, yaw_radians: tf.Tensor) -> tf.Tensor:
    """L_sym, as far as one half had to be guessed."""
    return losses.symmetry(output * (1 - tf.cos(yaw_radians))[:, None, None, None])


def colour(output: tf.Tensor, posed: tf.Tensor, yaw_radians: tf.Tensor) -> tf.Tensor:
    """The near cheek keeps its colour, whatever the light in the target."""

    def cheek(pictures: tf.Tensor, yaw: tf.Tensor) -> tf.Tensor:
        x = _MIDDLE - _CHEEK_ASIDE * tf.cos(yaw) + _CHEEK_DRIFT * tf.sin(yaw)
        squares = (_X - x[:, None, None, None]) ** 2 + (_Y - _CHEEK_Y) ** 2
        weights = tf.exp(-0.5 * squares / _CHEEK_SPREAD**2)
        return tf.reduce_sum(weights * pictures, [1, 2]) / tf.reduce_sum(weights, [1, 2])

    return losses.pixel(cheek(output, 0 * yaw_radians), cheek(posed, yaw_radians))


def _roughness(x: tf.Tensor, axis: int) -> tf.Tensor:
    return tf.reduce_mean(tf.abs(_differences(x, axis)))


def _differences(x: tf.Tensor, axis: int) -> tf.Tensor:
    """Between neighbours. By `split`, whose gradient is far cheaper on a CPU than a slice's."""
    return tf.split(x, [1, -1], axis)[1] - tf.split(x, [-1, 1], axis)[0]


def unit(vectors: tf.Tensor) -> tf.Tensor:
    return tf.math.l2_normalize(tf.cast(tf.reshape(vectors, (vectors.shape[0], -1)), tf.float32), 1)

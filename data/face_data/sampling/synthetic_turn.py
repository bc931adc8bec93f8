"""Turn frontal crops on a generic head, so that one photo makes a training pair.

A turn about the vertical axis moves each pixel along its own row, and a tilt along its own column,
so no renderer is needed. The head's unit of length is the distance from the eyes to the mouth.
Compiles under XLA.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from face_data.faces.alignment import CROP_SIDE, EYE_TO_MOUTH, EYE_X, EYE_Y, eye_shift
from face_data.media import image_ops

HEAD_TRAITS = 5  # Width, depth, nose, lips and eye sockets, each from -1 to 1.

_PIXELS = np.arange(CROP_SIDE, dtype=np.float32)
_X = ((_PIXELS - EYE_X) / EYE_TO_MOUTH)[None, None, :]
_Y = ((_PIXELS - EYE_Y) / EYE_TO_MOUTH)[None, :, None]

# Each outline maps a row's distance below the eyes to a length.
_HALF_WIDTH = {-1.2: 1, -0.6: 1.12, 0: 1.15, 0.5: 1.12, 1: 1, 1.4: 0.85, 1.7: 0.8, 2.2: 0.9}
_FRONT = {-1.2: -0.05, -0.7: 0.12, -0.3: 0.18, 0: 0.13, 0.5: 0.16, 1: 0.17}
_FRONT |= {1.25: 0.08, 1.55: 0.08, 1.7: -0.05, 1.85: -0.55, 2.2: -0.7}
_NOSE_HEIGHT = {-0.2: 0, 0: 0.05, 0.5: 0.34, 0.6: 0.3, 0.72: 0}
_NOSE_WIDTH = {0: 0.12, 0.6: 0.19}
_MOUTH_AHEAD_OF_EYES = 0.14
_NEAR_EYE, _DEEPEST = 20, 70  # Pixels. A profile tilts about its near eye.


class View(NamedTuple):
    """A frontal crop seen from elsewhere. Positions are (n, 160, 160, 2) x and y."""

    # For each pixel of the view: its position in the frontal crop, then how empty it is, 0 to 1.
    sources: tf.Tensor
    landings: tf.Tensor  # For each pixel of the frontal crop: its position in the view.


def turn(
    crops: tf.Tensor, yaw_degrees: tf.Tensor, heads: tf.Tensor, others: tf.Tensor
) -> tf.Tensor:
    """Turn (n, 160, 160, 3) uint8 frontal crops to the picture's right, staying aligned.

    Args:
        crops: The faces.
        yaw_degrees: (n,), from 0 to 90.
        heads: (n, HEAD_TRAITS); zeros are the average head.
        others: Pictures like `crops`, whose blurred colours fill the space that a turn uncovers.
    """
    return image_ops.to_pixels(paint(crops, view(yaw_degrees, heads).sources, others))


def paint(crops: tf.Tensor, sources: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
    """The pictures, in [-1, 1], that a view's `sources` make of uint8 crops."""
    turned = image_ops.sample(image_ops.to_signed(crops), sources[..., :2])
    colours = tf.nn.avg_pool2d(image_ops.to_signed(others), 40, 40, "VALID")
    return turned + sources[..., 2:] * (image_ops.enlarge(colours, sources.shape[1]) - turned)


def view(yaw_degrees: tf.Tensor, heads: tf.Tensor, pitch_degrees: tf.Tensor | None = None) -> View:
    """Turn each head and then, if asked, tilt it upwards about the picture's horizontal."""
    yaw = yaw_degrees[:, None, None] * (np.pi / 180)
    depth = _head_depth(heads) * EYE_TO_MOUTH
    middle = EYE_X + eye_shift(yaw_degrees[:, None, None], tf)
    x = middle + (_PIXELS - EYE_X) * tf.cos(yaw) + depth * tf.sin(yaw)
    y = tf.broadcast_to(_PIXELS[:, None], tf.shape(x))
    if pitch_degrees is None:
        source_x, empty = _unfold(x)
        return View(tf.stack([source_x, y, empty], -1), tf.stack([x, y], -1))

    pitch = pitch_degrees[:, None, None] * (np.pi / 180)
    # A tilt shortens the way from eyes to mouth, so alignment would enlarge the face.
    zoom = 1 / (tf.cos(pitch) - _MOUTH_AHEAD_OF_EYES * tf.cos(yaw) * tf.sin(pitch))
    x = middle + zoom * (x - middle)
    ahead = depth * tf.cos(yaw) - (_PIXELS - EYE_X + _NEAR_EYE * tf.sin(yaw) ** 2) * tf.sin(yaw)
    ahead = tf.clip_by_value(ahead, -_DEEPEST, _DEEPEST)
    y = EYE_Y + zoom * ((y - EYE_Y) * tf.cos(pitch) - ahead * tf.sin(pitch))

    source_x, empty = _unfold(x)
    flip = tf.linalg.matrix_transpose
    source_y, _ = _unfold(flip(_along_rows(y, source_x)))
    source_x, empty = (flip(_along_rows(flip(values), source_y)) for values in (source_x, empty))
    return View(tf.stack([source_x, flip(source_y), empty], -1), tf.stack([x, y], -1))


def _unfold(reach: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """From where each pixel of a row lands -> which pixel each place shows, and its emptiness."""
    # A running maximum: whatever falls behind it is hidden.
    for step in (1, 2, 4, 8, 16, 32, 64, 128):
        earlier = tf.pad(reach[..., :-step], [[0, 0], [0, 0], [step, 0]], constant_values=-1e4)
        reach = tf.maximum(reach, earlier)
    passed = tf.searchsorted(reach, tf.broadcast_to(_PIXELS, tf.shape(reach)))
    column = tf.clip_by_value(passed, 1, CROP_SIDE - 1)
    before, after = (tf.gather(reach, index, batch_dims=2) for index in (column - 1, column))
    between = tf.clip_by_value((_PIXELS - before) / (after - before + 1e-4), 0, 1)
    empty = tf.clip_by_value(_PIXELS - reach[..., -1:], 0, 1)
    return tf.cast(column - 1, tf.float32) + between, empty


def _along_rows(values: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
    """Read each row linearly at its own positions."""
    column = tf.minimum(tf.cast(positions, tf.int32), CROP_SIDE - 2)
    before, after = (tf.gather(values, index, batch_dims=2) for index in (column, column + 1))
    return before + (after - before) * (positions - tf.cast(column, tf.float32))


def _head_depth(heads: tf.Tensor) -> tf.Tensor:
    """(n, 160, 160): how far each pixel of a frontal crop stands out towards the camera."""
    wide, deep, nose, lips, sockets = tf.unstack(heads[:, :, None, None], HEAD_TRAITS, axis=1)
    across = np.abs(_X) / _by_row(_HALF_WIDTH) / (1 + 0.06 * wide)
    back = -1.2 * (1 + 0.1 * deep)
    depth = back + (_by_row(_FRONT) - back) * tf.sqrt(tf.maximum(1 - across**2.3, 0))
    depth -= 3.2 * tf.maximum(across - 1, 0)  # Ears and hair run on backwards.
    depth += (1 + 0.25 * nose) * _by_row(_NOSE_HEIGHT) * _bump(_X / _by_row(_NOSE_WIDTH), 0)
    depth += (1 + 0.6 * lips) * 0.09 * _bump(_X / 0.3, (_Y - 0.98) / 0.17)
    return depth - (1 + 0.4 * sockets) * 0.09 * _bump((np.abs(_X) - 0.45) / 0.25, _Y / 0.16)


def _by_row(outline: dict[float, float]) -> np.ndarray:
    return np.interp(_Y, list(outline), list(outline.values())).astype(np.float32)


def _bump(x: np.ndarray, y: np.ndarray | float) -> np.ndarray:
    return np.exp(-(x**2) - y**2)

"""Turn frontal crops on a generic head, so that one photo makes a training pair.

A turn about the vertical axis moves each pixel along its own row, so no renderer is needed. The
unit of length is the distance from the eyes to the mouth. Compiles under XLA.
"""

from __future__ import annotations

import numpy as np
import tensorflow as tf

from face_data import tensors
from face_data.alignment import CROP_SIDE, EYE_TO_MOUTH, EYE_X, EYE_Y, PROFILE_SHIFT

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
    yaw = yaw_degrees[:, None, None] * (np.pi / 180)
    depth = _head_depth(heads) * EYE_TO_MOUTH
    reach = EYE_X + (_PIXELS - EYE_X) * tf.cos(yaw) + (PROFILE_SHIFT + depth) * tf.sin(yaw)
    # A running maximum of where each column lands: whatever falls behind it is hidden.
    for step in (1, 2, 4, 8, 16, 32, 64, 128):
        earlier = tf.pad(reach[..., :-step], [[0, 0], [0, 0], [step, 0]], constant_values=-1e4)
        reach = tf.maximum(reach, earlier)
    passed = tf.searchsorted(reach, tf.broadcast_to(_PIXELS, tf.shape(reach)))
    column = tf.clip_by_value(passed, 1, CROP_SIDE - 1)
    before, after = (tf.gather(reach, index, batch_dims=2) for index in (column - 1, column))
    between = tf.clip_by_value((_PIXELS - before) / (after - before + 1e-4), 0, 1)
    x = tf.cast(column - 1, tf.float32) + between
    xy = tf.stack([x, tf.broadcast_to(_PIXELS[:, None], tf.shape(x))], -1)
    turned = tensors.sample(tensors.to_signed(crops), xy)

    colours = tf.nn.avg_pool2d(tensors.to_signed(others), 40, 40, "VALID")
    empty = tf.clip_by_value(_PIXELS - reach[..., -1:], 0, 1)[..., None]
    return tensors.to_pixels(turned + empty * (tensors.enlarge(colours, CROP_SIDE) - turned))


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

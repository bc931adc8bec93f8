"""Turn frontal pictures on their depth maps, so that one photo makes a training pair.

A turn about the vertical axis moves each pixel along its own row, and a tilt along its own column,
so no renderer is needed. Compiles under XLA.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from face_data.faces import alignment
from face_data.faces.alignment import CROP_SIDE, EYE_TO_MOUTH, EYE_X, EYE_Y
from face_data.media import image_ops

HEAD_TRAITS = 5  # Width, depth, nose, lips and eye sockets, each from -1 to 1.

_PIXELS = np.arange(CROP_SIDE, dtype=np.float32)
_X = ((_PIXELS - EYE_X) / EYE_TO_MOUTH)[None, None, :]
_Y = ((_PIXELS - EYE_Y) / EYE_TO_MOUTH)[None, :, None]

# The generic head, in units of the distance from the eyes to the mouth. Each outline maps a row's
# distance below the eyes to a length.
_HALF_WIDTH = {-1.2: 1, -0.6: 1.12, 0: 1.15, 0.5: 1.12, 1: 1, 1.4: 0.85, 1.7: 0.8, 2.2: 0.9}
_FRONT = {-1.2: -0.05, -0.7: 0.12, -0.3: 0.18, 0: 0.13, 0.5: 0.16, 1: 0.17}
_FRONT |= {1.25: 0.08, 1.55: 0.08, 1.7: -0.05, 1.85: -0.55, 2.2: -0.7}
_NOSE_HEIGHT = {-0.2: 0, 0: 0.05, 0.5: 0.34, 0.6: 0.3, 0.72: 0}
_NOSE_WIDTH = {0: 0.12, 0.6: 0.19}
_MOUTH_AHEAD_OF_EYES = 0.14
_NEAR_EYE, _DEEPEST = 0.42, 1.46  # A profile tilts about its near eye.
_DEEPER = 1.22  # MediaPipe's heads are too shallow behind the eyes.


class Frame(NamedTuple):
    """How a 160 px picture is aligned."""

    eye_y: float
    eye_to_mouth: float
    shift: Callable[..., tf.Tensor]


CROP = Frame(EYE_Y, EYE_TO_MOUTH, alignment.eye_shift)
UNSHIFTED = Frame(EYE_Y, EYE_TO_MOUTH, lambda yaw_degrees, _: 0 * yaw_degrees)  # Light CNN's.
HEAD = Frame(alignment.HEAD_EYES[1], alignment.HEAD_EYE_TO_MOUTH, alignment.head_shift)


class View(NamedTuple):
    """A frontal picture seen from elsewhere. Positions are x and y; all are (n, 160, 160, ...)."""

    # For each pixel of the view: its position in the frontal picture, then how far it lies
    # outside that, from 0 to 1, on the far and on the near side.
    sources: tf.Tensor
    landings: tf.Tensor  # For each pixel of the frontal picture: its position in the view,
    seen: tf.Tensor  # and how well it can be seen there, from 0 to 1.


def turn(
    crops: tf.Tensor,
    yaw_degrees: tf.Tensor,
    depth: tf.Tensor,
    others: tf.Tensor,
    frame: Frame = CROP,
) -> tf.Tensor:
    """Turn (n, 160, 160, 3) uint8 frontal crops to the picture's right, staying aligned.

    Args:
        crops: The faces.
        yaw_degrees: (n,), from 0 to 90.
        depth: (n, 160, 160): how many pixels each stands out towards the camera.
        others: Pictures like `crops`, whose blurred colours fill the space that a turn uncovers.
        frame: How the turned faces are aligned.
    """
    return image_ops.to_pixels(paint(crops, view(yaw_degrees, depth, None, frame).sources, others))


def paint(crops: tf.Tensor, sources: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
    """The pictures, in [-1, 1], that a view's `sources` make of uint8 crops."""
    turned = image_ops.sample(image_ops.to_signed(crops), sources[..., :2])
    colours = image_ops.enlarge(image_ops.shrink(image_ops.to_signed(others), 4), sources.shape[1])
    return turned + sources[..., 2:3] * (colours - turned)


def view(
    yaw_degrees: tf.Tensor,
    depth: tf.Tensor,
    pitch_degrees: tf.Tensor | None = None,
    frame: Frame = CROP,
) -> View:
    """Turn each head and then, if asked, tilt it upwards about the picture's horizontal."""
    yaw = yaw_degrees[:, None, None] * (np.pi / 180)
    middle = EYE_X + frame.shift(yaw_degrees[:, None, None], tf)
    x = middle + (_PIXELS - EYE_X) * tf.cos(yaw) + depth * tf.sin(yaw)
    y = tf.broadcast_to(_PIXELS[:, None], tf.shape(x))
    if pitch_degrees is None:
        source_x, far, near, seen = _unfold(x)
        return View(tf.stack([source_x, y, far, near], -1), tf.stack([x, y], -1), seen[..., None])

    pitch, unit = pitch_degrees[:, None, None] * (np.pi / 180), frame.eye_to_mouth
    # A tilt shortens the way from eyes to mouth, so alignment would enlarge the face.
    zoom = 1 / (tf.cos(pitch) - _MOUTH_AHEAD_OF_EYES * tf.cos(yaw) * tf.sin(pitch))
    x = middle + zoom * (x - middle)
    across = _PIXELS - EYE_X + _NEAR_EYE * unit * tf.sin(yaw) ** 2
    ahead = depth * tf.cos(yaw) - across * tf.sin(yaw)
    ahead = tf.clip_by_value(ahead, -_DEEPEST * unit, _DEEPEST * unit)
    y = frame.eye_y + zoom * ((y - frame.eye_y) * tf.cos(pitch) - ahead * tf.sin(pitch))

    *by_row, seen = _unfold(x)
    flip = tf.linalg.matrix_transpose
    source_y = _unfold(flip(_along_rows(y, by_row[0])))[0]
    source_x, far, near = (flip(_along_rows(flip(values), source_y)) for values in by_row)
    sources = tf.stack([source_x, flip(source_y), far, near], -1)
    return View(sources, tf.stack([x, y], -1), seen[..., None])


def varied_depth(labelled: tf.Tensor, traits: tf.Tensor) -> tf.Tensor:
    """A labelled (n, 160, 160) depth, a little deeper or flatter by the first two of its traits."""
    behind, ahead = _DEEPER + 0.13 * traits[:, 0, None, None], 0.95 + 0.1 * traits[:, 1, None, None]
    return labelled * tf.where(labelled < 0, behind, ahead)


def _unfold(landings: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """From where each pixel of a row lands -> `View.sources` less the y, and `View.seen`."""
    reach = landings
    # A running maximum: whatever falls behind it is hidden.
    for step in (1, 2, 4, 8, 16, 32, 64, 128):
        earlier = tf.pad(reach[..., :-step], [[0, 0], [0, 0], [step, 0]], constant_values=-1e4)
        reach = tf.maximum(reach, earlier)
    passed = tf.searchsorted(reach, tf.broadcast_to(_PIXELS, tf.shape(reach)))
    column = tf.clip_by_value(passed, 1, CROP_SIDE - 1)
    before, after = (tf.gather(reach, index, batch_dims=2) for index in (column - 1, column))
    between = tf.clip_by_value((_PIXELS - before) / (after - before + 1e-4), 0, 1)
    far, near = (
        tf.clip_by_value(x, 0, 1) for x in (_PIXELS - reach[..., -1:], reach[..., :1] - _PIXELS)
    )
    slope = (landings[..., 2:] - landings[..., :-2]) / 2
    slope = tf.pad(slope, [[0, 0], [0, 0], [1, 1]], "SYMMETRIC")
    seen = tf.where(landings >= reach - 0.5, tf.clip_by_value((slope - 0.2) / 0.25, 0, 1), 0.0)
    return tf.cast(column - 1, tf.float32) + between, far, near, seen


def _along_rows(values: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
    """Read each row linearly at its own positions."""
    column = tf.minimum(tf.cast(positions, tf.int32), CROP_SIDE - 2)
    before, after = (tf.gather(values, index, batch_dims=2) for index in (column, column + 1))
    return before + (after - before) * (positions - tf.cast(column, tf.float32))


def generic_depth(traits: tf.Tensor) -> tf.Tensor:
    """A crop's depth on a generic head, for (n, HEAD_TRAITS) traits. Zeros give the average one."""
    wide, deep, nose, lips, sockets = tf.unstack(traits[:, :, None, None], HEAD_TRAITS, axis=1)
    across = np.abs(_X) / _by_row(_HALF_WIDTH) / (1 + 0.06 * wide)
    back = -1.2 * (1 + 0.1 * deep)
    depth = back + (_by_row(_FRONT) - back) * tf.sqrt(tf.maximum(1 - across**2.3, 0))
    depth -= 3.2 * tf.maximum(across - 1, 0)  # Ears and hair run on backwards.
    depth += (1 + 0.25 * nose) * _by_row(_NOSE_HEIGHT) * _bump(_X / _by_row(_NOSE_WIDTH), 0)
    depth += (1 + 0.6 * lips) * 0.09 * _bump(_X / 0.3, (_Y - 0.98) / 0.17)
    depth -= (1 + 0.4 * sockets) * 0.09 * _bump((np.abs(_X) - 0.45) / 0.25, _Y / 0.16)
    return depth * EYE_TO_MOUTH


def _by_row(outline: dict[float, float]) -> np.ndarray:
    return np.interp(_Y, list(outline), list(outline.values())).astype(np.float32)


def _bump(x: np.ndarray, y: np.ndarray | float) -> np.ndarray:
    return np.exp(-(x**2) - y**2)

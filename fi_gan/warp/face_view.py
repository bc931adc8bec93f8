"""The warp generator on 128 px faces, for `serving_default` and for validation."""

import math
from typing import Any

import numpy as np
import tensorflow as tf

from face_data.faces import alignment
from face_data.faces.alignment import FACE_EYES, FACE_SIDE, FACE_ZOOM, HEAD_EYES, HEAD_SIDE
from face_data.media import image_ops

_BACKGROUND_SIDE, _BACKGROUND_BLUR = 20, 2.5


def heads_of(faces: tf.Tensor, yaw_radians: tf.Tensor) -> tf.Tensor:
    """Each face as the head of a photo that ends where the face does."""
    yaw_degrees = yaw_radians * (180 / math.pi)
    left, top = np.subtract(FACE_EYES, FACE_ZOOM * np.array(HEAD_EYES)).tolist()
    left += alignment.eye_shift(yaw_degrees, tf) - FACE_ZOOM * alignment.head_shift(yaw_degrees, tf)
    places = FACE_ZOOM * image_ops.pixel_grid(HEAD_SIDE) + np.array([0, top], np.float32)
    places = left[:, None, None, None] * [1.0, 0.0] + places
    within = (places >= -0.5) & (places <= FACE_SIDE - 0.5)
    inside = tf.cast(tf.reduce_all(within, -1, keepdims=True), tf.float32)
    return tf.concat(
        [inside * image_ops.rescale(faces, HEAD_SIDE, FACE_ZOOM, left, top), inside], -1
    )


def faces_of(outputs: Any, heads: tf.Tensor) -> tf.Tensor:
    """The frontal faces, before the blurred colours of the inputs' backgrounds."""
    rgb, inside = tf.split(image_ops.shrink(heads, outputs.matte.shape[1]), [3, 1], -1)
    behind = tf.sigmoid(-2 * outputs.matte - 2) + 1e-4
    sums = image_ops.shrink(tf.concat([rgb, inside], -1) * behind, _BACKGROUND_SIDE)
    colours, weights = tf.split(image_ops.blur(sums, _BACKGROUND_BLUR), [3, 1], -1)
    background = image_ops.enlarge(colours / (weights + 1e-12), HEAD_SIDE)
    whole = background + tf.sigmoid(1.5 * outputs.alpha) * (outputs.rgb - background)
    left, top = np.subtract(HEAD_EYES, np.array(FACE_EYES) / FACE_ZOOM).tolist()
    return image_ops.rescale(whole, FACE_SIDE, 1 / FACE_ZOOM, left, top)

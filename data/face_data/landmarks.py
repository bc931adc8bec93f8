"""Five points, the yaw and the pitch of a face, from a small network of this project's own.

MTCNN's points face the wrong way on some profiles, and no formula on five points reads a true
profile as 90 degrees. `experiments/landmarks` trains this network.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import cv2
import keras
import numpy as np
import tensorflow as tf
from keras import layers

from face_data import alignment, storage
from face_data.detection import box_to_picture, square
from face_data.pyramid import Pyramid

WEIGHTS = Path(__file__).parent / "weights" / "landmarks.npz"
PITCH_WEIGHTS = WEIGHTS.with_name("pitch.npz")
SIDE = 64

_MIDDLE = (SIDE - 1) / 2
_POINT_UNIT, _YAW_UNIT, _PITCH_UNIT = 16, 45, 10  # Pixels and degrees for each unit of output.
_BOX_GROWTH = 1.3
_REFINEMENTS = 2


def build_network() -> keras.Model:
    """(n, 64, 64, 3) RGB in [0, 255] -> (n, 5, 2) points in its pixels, and (n,) yaw in degrees."""
    patches = keras.Input((SIDE, SIDE, 3))
    x = layers.Rescaling(1 / 127.5, -1)(patches)
    plan = [(24, 2), (48, 2), (48, 1), (72, 2), (72, 1), (96, 2), (96, 1)]
    for i, (width, stride) in enumerate(plan):
        x = layers.Conv2D(width, 3, stride, "same", use_bias=False, name=f"conv{i}")(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.95, name=f"norm{i}")(x))
    x = layers.Dense(192, activation="relu", name="hidden")(layers.Flatten()(x))
    points = layers.Reshape((5, 2))(layers.Dense(10, name="points")(x))
    yaw = layers.Dense(1, name="yaw")(x)[:, 0]
    return keras.Model(patches, [_MIDDLE + _POINT_UNIT * points, _YAW_UNIT * yaw])


def with_features() -> keras.Model:
    """The trained network, giving also what its convolutions make of a patch."""
    network = build_network()
    storage.load_variables(WEIGHTS, storage.by_path(network))
    return keras.Model(network.input, [*network.outputs, network.get_layer("hidden").input])


def build_pitch_head() -> keras.Model:
    """Those features -> (n,) pitch in degrees."""
    features = keras.Input((4 * 4 * 96,))
    x = layers.Dense(48, activation="relu", name="hidden")(features)
    return keras.Model(features, _PITCH_UNIT * layers.Dense(1, name="pitch")(x)[:, 0])


def frame_of_box(box: np.ndarray) -> np.ndarray:
    """The network's first view of a face, as the (2, 3) similarity from patch to picture."""
    return box_to_picture(square(box[None], _BOX_GROWTH)[0], SIDE)


def frame_of_points(points: np.ndarray) -> np.ndarray:
    """Its later views, upright and to scale, so that the answer hardly depends on the box."""
    return cv2.invertAffineTransform(alignment.upright(points, (_MIDDLE, 24), 17))


class Reading(NamedTuple):
    points: np.ndarray  # (5, 2), in the picture's pixels.
    yaw_degrees: float
    # Positive upwards: how far the line from eyes to mouth leans out of the picture's plane. That
    # is the part of a tilt which alignment cannot undo; in profile there is none.
    pitch_degrees: float


class Landmarker:
    def __init__(self) -> None:
        network, head = with_features(), build_pitch_head()
        storage.load_variables(PITCH_WEIGHTS, storage.by_path(head))

        def both_ways(patch: tf.Tensor) -> list[tf.Tensor]:
            *outputs, features = network(tf.cast(tf.stack([patch, patch[:, ::-1]]), tf.float32))
            return [*outputs, head(features)]

        function = tf.function(both_ways, autograph=False)
        self._both_ways = function.get_concrete_function(tf.TensorSpec((SIDE, SIDE, 3), tf.uint8))

    def __call__(self, pyramid: Pyramid, box: np.ndarray) -> Reading:
        reading = self._look(pyramid, frame_of_box(box))
        for _ in range(_REFINEMENTS):
            reading = self.refine(pyramid, reading.points)
        return reading

    def refine(self, pyramid: Pyramid, points: np.ndarray) -> Reading:
        """Read a face whose points are roughly known."""
        return self._look(pyramid, frame_of_points(points))

    def _look(self, pyramid: Pyramid, frame: np.ndarray) -> Reading:
        """The mean answer for a patch and its mirror image, so that no side is favoured."""
        patch = tf.constant(pyramid.patch(frame, SIDE))
        points, yaw, pitch = (x.numpy() for x in self._both_ways(patch))
        return Reading(
            alignment.transform(frame, (points[0] + alignment.mirror_points(points[1], SIDE)) / 2),
            float(np.clip((yaw[0] - yaw[1]) / 2, -90, 90)),
            float(pitch.mean()),
        )

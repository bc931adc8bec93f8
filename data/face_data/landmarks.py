"""Five points and the yaw of a detected face, from a small network of this project's own.

MTCNN's points face the wrong way on some profiles, and no formula on five points reads a true
profile as 90 degrees. `experiments/landmarks` trains this network.
"""

from __future__ import annotations

from pathlib import Path

import cv2
import keras
import numpy as np
import tensorflow as tf
from keras import layers

from face_data import alignment, storage
from face_data.detection import box_to_picture, square
from face_data.pyramid import Pyramid

WEIGHTS = Path(__file__).parent / "weights" / "landmarks.npz"
SIDE = 64

_MIDDLE = (SIDE - 1) / 2
_POINT_UNIT, _YAW_UNIT = 16, 45  # Pixels and degrees for each unit of the network's output.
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


def frame_of_box(box: np.ndarray) -> np.ndarray:
    """The network's first view of a face, as the (2, 3) similarity from patch to picture."""
    return box_to_picture(square(box[None], _BOX_GROWTH)[0], SIDE)


def frame_of_points(points: np.ndarray) -> np.ndarray:
    """Its later views, upright and to scale, so that the answer hardly depends on the box."""
    return cv2.invertAffineTransform(alignment.upright(points, (_MIDDLE, 24), 17))


class Landmarker:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        network = build_network()
        storage.load_variables(weights, storage.by_path(network))
        self._both_ways = tf.function(
            lambda patch: network(tf.cast(tf.stack([patch, patch[:, ::-1]]), tf.float32)),
            autograph=False,
        ).get_concrete_function(tf.TensorSpec((SIDE, SIDE, 3), tf.uint8))

    def __call__(self, pyramid: Pyramid, box: np.ndarray) -> tuple[np.ndarray, float]:
        """The (5, 2) points, in the picture's pixels, and the yaw in degrees of a boxed face."""
        points, yaw = self._look(pyramid, frame_of_box(box))
        for _ in range(_REFINEMENTS):
            points, yaw = self.refine(pyramid, points)
        return points, yaw

    def refine(self, pyramid: Pyramid, points: np.ndarray) -> tuple[np.ndarray, float]:
        """The same, for a face whose points are roughly known."""
        return self._look(pyramid, frame_of_points(points))

    def _look(self, pyramid: Pyramid, frame: np.ndarray) -> tuple[np.ndarray, float]:
        """The mean answer for a patch and its mirror image, so that no side is favoured."""
        points, yaw = (x.numpy() for x in self._both_ways(tf.constant(pyramid.patch(frame, SIDE))))
        mean = (points[0] + alignment.mirror_points(points[1], SIDE)) / 2
        return alignment.transform(frame, mean), float(np.clip((yaw[0] - yaw[1]) / 2, -90, 90))

"""The network behind `landmarks`, in Keras, for training it."""

from collections.abc import Callable

import keras
import tensorflow as tf
from keras import layers

from face_data.base import weight_files
from face_data.faces.landmarks import PITCH_WEIGHTS, SIDE, WEIGHTS

_MIDDLE = (SIDE - 1) / 2
_POINT_UNIT, _YAW_UNIT, _PITCH_UNIT = 16, 45, 10  # Pixels and degrees for each unit of output.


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
    weight_files.load(WEIGHTS, weight_files.by_path(network))
    return keras.Model(network.input, [*network.outputs, network.get_layer("hidden").input])


def build_pitch_head() -> keras.Model:
    """Those features -> (n,) pitch in degrees."""
    features = keras.Input((4 * 4 * 96,))
    x = layers.Dense(48, activation="relu", name="hidden")(features)
    return keras.Model(features, _PITCH_UNIT * layers.Dense(1, name="pitch")(x)[:, 0])


def load() -> Callable[[tf.Tensor], dict[str, tf.Tensor]]:
    """Both trained parts as one function of float32 patches: what `Landmarker` runs."""
    network, head = with_features(), build_pitch_head()
    weight_files.load(PITCH_WEIGHTS, weight_files.by_path(head))

    def predict(patches: tf.Tensor) -> dict[str, tf.Tensor]:
        points, yaw, features = network(patches)
        return {"points": points, "yaw": yaw, "pitch": head(features)}

    return predict

"""The building blocks of FI-GAN's networks."""

import functools
import math
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import Composite, Deconvolution
from face_core.nn.normalization import Normalized

_MIN_CHANNELS = 8


def initializer() -> keras.Initializer:
    return keras.initializers.RandomNormal(stddev=0.02)


def dense(units: int, name: str, **options: Any) -> layers.Dense:
    return layers.Dense(units, kernel_initializer=initializer(), name=name, **options)


def prelu(name: str) -> layers.PReLU:
    return layers.PReLU(keras.initializers.Constant(0.25), name=name)


def scaled(channels: int, width: float) -> int:
    """A table's channel count in a network of this width."""
    return max(round(channels * width), _MIN_CHANNELS)


def yaw_gate(yaw_radians: tf.Tensor) -> tf.Tensor:
    """Eq. 1: how much of the residual to add, from 0 for a frontal face to 1 for a profile."""
    return 1.0 - ops.cos(yaw_radians)


def dream_gate(yaw_radians: tf.Tensor, steepness: float = 1) -> tf.Tensor:
    """DREAM's gate, as the paper quotes it. DREAM's released code has a steepness of 10."""
    return ops.sigmoid(steepness * (yaw_radians / math.radians(45) - 1))


GATES: dict[str, Callable[[tf.Tensor], tf.Tensor]] = {
    "cosine": yaw_gate,
    "dream": dream_gate,
    "dream_released": functools.partial(dream_gate, steepness=10),
    "shut": ops.zeros_like,  # The features pass unchanged, as if there were no G_fm.
}


class Stage(Normalized):
    """One row of the paper's tables: a convolution, normalisation, ReLU and maybe a Res block."""

    def __init__(
        self,
        name: str,
        channels: int,
        kernel: int,
        stride: int = 1,
        *,
        norm: bool = False,
        transposed: bool = False,
        activate: bool = True,
        residual: Residual | None = None,
    ) -> None:
        kind = Deconvolution if transposed else layers.Conv2D
        super().__init__(
            name,
            kind(channels, kernel, stride, "same", kernel_initializer=initializer(), name="conv"),
            layers.BatchNormalization(momentum=0.9, epsilon=1e-5, name="norm") if norm else None,
        )
        self.activate = activate
        self.residual = residual

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        x = super().call(x, training)
        if self.activate:
            x = ops.relu(x)
        return x if self.residual is None else self.residual(x, training=training)


class Residual(Composite):
    """Res: ReLU(x + conv(ReLU(conv(x)))), with 3 x 3 kernels."""

    def __init__(self, channels: int, norm: bool) -> None:
        super().__init__(name="res")
        self.first = Stage("first", channels, 3, norm=norm)
        self.second = Stage("second", channels, 3, norm=norm, activate=False)

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        return ops.relu(x + self.second(self.first(x, training=training), training=training))

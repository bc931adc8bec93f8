"""The yaw flip: G sees only faces that point to the picture's right."""

import math

import keras
import tensorflow as tf

from face_data.media import image_ops


def pointing_right(pixels: tf.Tensor, yaw_degrees: tf.Tensor) -> tf.Tensor:
    """uint8 pictures -> [-1, 1], mirrored where the yaw is negative."""
    return image_ops.mirror_where(yaw_degrees < 0, image_ops.to_signed(pixels))


def unsigned_radians(yaw_degrees: tf.Tensor) -> tf.Tensor:
    """The paper's alpha, from 0 to pi/2."""
    return tf.minimum(tf.abs(yaw_degrees), 90.0) * (math.pi / 180)


def frontalize(generator: keras.Model, faces: tf.Tensor, yaw_degrees: tf.Tensor) -> tf.Tensor:
    """uint8 aligned faces, pointing either way -> uint8 frontal faces, mirrored back."""
    frontal = generator(pointing_right(faces, yaw_degrees), unsigned_radians(yaw_degrees))
    return image_ops.to_pixels(image_ops.mirror_where(yaw_degrees < 0, frontal))

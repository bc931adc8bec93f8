import numpy as np
import tensorflow as tf

from face_data.media import image_ops


def test_pixels_survive_the_signed_range():
    pixels = tf.range(256)
    signed = image_ops.to_signed(pixels).numpy()
    assert (signed[0], signed[-1]) == (-1, 1)
    assert np.array_equal(image_ops.to_pixels(signed), pixels)
    assert image_ops.to_pixels([-1.3, 1.3]).numpy().tolist() == [0, 255]


def test_enlarge_is_bilinear():
    images = tf.random.stateless_uniform((2, 8, 8, 3), (0, 0))
    assert np.allclose(image_ops.enlarge(images, 19), tf.image.resize(images, (19, 19)), atol=1e-5)


def test_sample_interpolates_and_clamps():
    image = tf.reshape(tf.constant([0.0, 10, 20, 30, 40, 50]), (1, 2, 3, 1))
    xy = tf.constant([[[[0.5, 0], [1, 0.5], [-4, 9]]]])
    assert np.allclose(tf.squeeze(image_ops.sample(image, xy)), [5, 25, 30], atol=0.05)

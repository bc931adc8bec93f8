"""Operations on batches of pictures, (n, height, width, channels). All compile under XLA."""

from typing import Any

import numpy as np
import tensorflow as tf


def to_signed(pixels: tf.Tensor) -> tf.Tensor:
    """[0, 255] -> float32 in [-1, 1], the range of every network here."""
    return tf.cast(pixels, tf.float32) / 127.5 - 1


def to_pixels(signed: tf.Tensor) -> tf.Tensor:
    """[-1, 1] -> uint8, clipping what lies outside."""
    pixels = (tf.cast(signed, tf.float32) + 1) * 127.5
    return tf.cast(tf.round(tf.clip_by_value(pixels, 0, 255)), tf.uint8)


def mirror_where(chosen: tf.Tensor, images: tf.Tensor) -> tf.Tensor:
    """Mirror the pictures for which the (n,) booleans are true."""
    return tf.where(chosen[:, None, None, None], mirror(images), images)


def enlarge(images: tf.Tensor, side: int, differentiable: bool = True) -> tf.Tensor:
    """Enlarge square pictures bilinearly.

    XLA has no gradient for `tf.image.resize`, so the `differentiable` form is two matrix products.
    Exports need the other: LiteRT would take the matrices for weights, and round them to 8 bits.
    """
    if not differentiable:
        return tf.cast(tf.image.resize(images, (side, side)), images.dtype)
    old = images.shape[1]
    positions = (np.arange(side) + 0.5) * old / side - 0.5
    rows = [np.interp(positions, np.arange(old), unit) for unit in np.eye(old)]
    weights = tf.cast(np.array(rows, np.float32), images.dtype)
    return tf.einsum("nhwc,hy->nywc", tf.einsum("nhwc,wx->nhxc", images, weights), weights)


def pixel_grid(side: int) -> np.ndarray:
    """(side, side, 2): each pixel's own x and y, at which `sample` changes nothing."""
    return np.stack(np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2), -1)


def sample(images: tf.Tensor, xy: tf.Tensor) -> tf.Tensor:
    """Read pictures bilinearly at (n, h, w, 2) positions, clamped to the edge. Gives float32."""
    _, height, width, channels = images.shape
    flat = tf.reshape(tf.cast(images, tf.float32), (-1, channels))
    x, y = tf.unstack(xy, 2, -1)
    x, y = tf.clip_by_value(x, 0, width - 1.001), tf.clip_by_value(y, 0, height - 1.001)
    corner = tf.cast(y, tf.int32) * width + tf.cast(x, tf.int32)
    corner += tf.range(tf.shape(images)[0])[:, None, None] * (height * width)
    right, down = (tf.expand_dims(z - tf.floor(z), -1) for z in (x, y))
    a, b, c, d = (tf.gather(flat, corner + k) for k in (0, 1, width, width + 1))
    upper, lower = a + (b - a) * right, c + (d - c) * right
    return upper + (lower - upper) * down


def rescale(images: tf.Tensor, side: int, step: float, left: Any, top: float) -> tf.Tensor:
    """A square view whose pixel (x, y) lies at (left + step x, top + step y) in the pictures.

    `left` may differ for each picture. It is Lanczos's filter, with the border replicated.
    """

    def weights(start: Any, length: int) -> tf.Tensor:
        positions = tf.reshape(tf.cast(start, tf.float32), (-1, 1, 1)) + step * pixels[:side, None]
        gaps = (tf.clip_by_value(positions, 0, length - 1) - pixels[:length]) / max(step, 1)
        gaps = np.pi * tf.clip_by_value(tf.abs(gaps), 1e-4, 3)
        kernel = tf.sin(gaps) * tf.sin(gaps / 3) / gaps**2
        return kernel / tf.reduce_sum(kernel, -1, keepdims=True)

    _, height, width, channels = images.shape
    pixels = np.arange(max(side, height, width), dtype=np.float32)
    rows = tf.einsum("yh,nhwc->nwyc", weights(top, height)[0], tf.cast(images, tf.float32))
    view = weights(left, width) @ tf.reshape(rows, (-1, width, side * channels))
    return tf.transpose(tf.reshape(view, (-1, side, side, channels)), (0, 2, 1, 3))


def blur(images: tf.Tensor, pixels: Any) -> tf.Tensor:
    """A Gaussian of this standard deviation, which may differ for each square picture."""
    steps = np.arange(images.shape[1], dtype=np.float32)
    spread = tf.reshape(pixels, (-1, 1, 1)) + tf.zeros_like(images[:, :1, :1, 0])
    weights = tf.nn.softmax(-0.5 * ((steps[:, None] - steps) / spread) ** 2)
    return tf.einsum("nyh,nhxc->nyxc", weights, tf.einsum("nxw,nhwc->nhxc", weights, images))


def mirror(images: tf.Tensor) -> tf.Tensor:
    return tf.reverse(images, [2])


def shrink(images: tf.Tensor, side: int) -> tf.Tensor:
    """By area, to a side that divides theirs."""
    step = images.shape[1] // side
    return tf.nn.avg_pool2d(images, step, step, "VALID")

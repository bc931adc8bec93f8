"""Ways between two latents, and the angle of each frame on the way."""

import numpy as np
import tensorflow as tf

FRAMES = 10

_TINY = 1e-12
_MIN_SINE_SQUARED = 1e-6


def lerp(start: tf.Tensor, end: tf.Tensor, t: tf.Tensor) -> tf.Tensor:
    """Eq. 2: (n, size) latents and (frames,) values of t -> (n, frames, size)."""
    t = t[None, :, None]
    return (1 - t) * start[:, None] + t * end[:, None]


def slerp(start: tf.Tensor, end: tf.Tensor, t: tf.Tensor) -> tf.Tensor:
    """Eq. 1, with the shapes of `lerp`. Latents are normalised for the angle alone.

    Equal, opposite and zero latents span no single arc, so they take the straight line.
    """
    norms_squared = tf.reduce_sum(start**2, -1) * tf.reduce_sum(end**2, -1)
    cosine = tf.reduce_sum(start * end, -1) * tf.math.rsqrt(tf.maximum(norms_squared, _TINY))
    straight = (norms_squared <= _TINY) | (1 - cosine**2 < _MIN_SINE_SQUARED)
    # The branch that `where` drops must stay finite too, or its gradient is NaN.
    omega = tf.acos(tf.where(straight, 0.0, cosine))[:, None, None]
    shares = t[None, :, None]
    arc = tf.sin((1 - shares) * omega) * start[:, None] + tf.sin(shares * omega) * end[:, None]
    return tf.where(straight[:, None, None], lerp(start, end, t), arc / tf.sin(omega))


PATHS = {"slerp": slerp, "linear": lerp}


def frame_times(frames: int = FRAMES) -> np.ndarray:
    """Evenly spaced t from 0 to 1. Of an even number, the middle two are the frontal pair."""
    return np.linspace(0, 1, frames, dtype=np.float32)


def frame_degrees(yaw_degrees: float, frames: int = FRAMES) -> np.ndarray:
    """Eqs. 3 and 4: the nominal yaw of each frame, from a face's own to its mirror image's."""
    intervals = frames - 1
    degrees_per_interval = 2 * yaw_degrees / intervals
    return yaw_degrees - degrees_per_interval * np.arange(frames)

"""Between this project's 128 px faces and the 64 px pictures that BEGAN works on.

The `aligned` crop only halves a face. It has a turned face off to one side, so the near eyes of a
face and of its mirror image meet in the middle, and the way between them tends to show one eye
there. `centred` puts the eyes' midpoint back in the middle column, as `celeba` does.
"""

import numpy as np
import tensorflow as tf

from began_slerp.networks import SIDE
from face_data.datasets import celeba
from face_data.faces import alignment
from face_data.faces.alignment import FACE_SIDE
from face_data.media import image_ops
from face_data.sampling.unpaired import Faces

_MIDDLE = (FACE_SIDE - 1) / 2
_PIXELS = image_ops.pixel_grid(FACE_SIDE)
_EYES = np.array(alignment.FACE_EYES)
_CELEBA_EYES = np.array([_MIDDLE, celeba.EYE_Y])
_CELEBA_STEP = alignment.EYE_TO_MOUTH / celeba.EYE_TO_MOUTH


def of_faces(faces: Faces, crop: str) -> tf.Tensor:
    """Aligned faces -> (n, 64, 64, 3) in [-1, 1], framed as `crop` says."""
    signed = image_ops.to_signed(faces.pixels)
    if crop == "aligned":
        return image_ops.shrink(signed, SIDE)
    shift = alignment.eye_shift(faces.yaw_degrees, tf)
    xy = _EYES + (_PIXELS - _CELEBA_EYES) * _CELEBA_STEP if crop == "celeba" else _PIXELS
    shifted = shift[:, None, None, None] * [1.0, 0.0] + xy.astype(np.float32)
    return image_ops.shrink(image_ops.sample(signed, shifted), SIDE)


def of_training_faces(faces: Faces, crop: str) -> tf.Tensor:
    """The same, for prepared faces: those of CelebA's crop are framed already."""
    return of_faces(faces, "aligned" if crop == "celeba" else crop)


def to_faces(pictures: tf.Tensor, crop: str) -> tf.Tensor:
    """The networks' pictures -> (n, 128, 128, 3) uint8, framed like an aligned frontal face."""
    large = image_ops.enlarge(pictures, FACE_SIDE)
    if crop == "celeba":
        xy = (_CELEBA_EYES + (_PIXELS - _EYES) / _CELEBA_STEP).astype(np.float32)
        large = image_ops.sample(large, tf.zeros_like(large[..., :2]) + xy)
    return image_ops.to_pixels(large)

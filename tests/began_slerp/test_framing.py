import numpy as np
import pytest
import tensorflow as tf

from began_slerp import framing
from face_data.sampling.unpaired import Faces


def spot(picture):
    weights = np.maximum(np.asarray(picture, float)[0, ..., 0] - np.min(picture), 0)
    return [np.average(axis, weights=weights) for axis in np.indices(weights.shape)[::-1]]


@pytest.mark.parametrize(
    ("crop", "eyes"), [("aligned", (27.5, 20)), ("centred", (31.5, 20)), ("celeba", (31.5, 30.25))]
)
def test_where_the_eyes_of_a_face_turned_30_degrees_left_go(crop, eyes):
    rows, columns = np.mgrid[:128, :128]
    face = np.uint8(255 * np.exp(-((columns - 55.5) ** 2 + (rows - 40) ** 2) / 30))
    small = framing.of_faces(Faces(np.dstack([face] * 3)[None], tf.constant([-30.0])), crop)
    assert spot(small) == pytest.approx(eyes, abs=0.3)
    assert spot(framing.to_faces(small, crop))[1] == pytest.approx(40, abs=0.3)

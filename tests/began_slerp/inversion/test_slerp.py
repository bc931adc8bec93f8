import numpy as np
import pytest
import tensorflow as tf

from began_slerp.inversion import slerp

T = tf.constant([0, 0.5, 1.0])
HALF = 0.5**0.5


@pytest.mark.parametrize(
    ("start", "end", "middle"),
    [
        ([1, 0], [0, 1], [HALF, HALF]),
        ([4, 0], [0, 2], [4 * HALF, 2 * HALF]),
        ([2, 0], [-1, 3**0.5], [1, 3**0.5]),
        ([3, 4], [3, 4], [3, 4]),
        ([3, 4], [6, 8], [4.5, 6]),
        ([3, 4], [-3, -4], [0, 0]),
        ([0, 0], [2, 4], [1, 2]),
        ([0, 0], [0, 0], [0, 0]),
    ],
    ids=["unit", "non-unit", "obtuse", "equal", "parallel", "opposite", "one zero", "both zero"],
)
def test_ends_middle_and_gradients(start, end, middle):
    ends = [tf.constant([x], tf.float32) for x in (start, end)]
    with tf.GradientTape() as tape:
        tape.watch(ends)
        way = slerp.slerp(*ends, T)
    assert np.allclose(way[0], [start, middle, end], atol=1e-5)
    assert np.isfinite(tape.gradient(way, ends)).all()


def test_slerp_turns_evenly_and_lerp_cuts_the_corner():
    start, end, third = tf.constant([[1.0, 0]]), tf.constant([[0.0, 1]]), tf.constant([1 / 3])
    assert np.allclose(slerp.slerp(start, end, third), [3**0.5 / 2, 0.5])
    assert np.allclose(slerp.lerp(start, end, third), [2 / 3, 1 / 3])


def test_ten_frames_step_by_ten_degrees_from_45():
    assert slerp.frame_times()[4:6] == pytest.approx([4 / 9, 5 / 9])
    assert slerp.frame_degrees(-45) == pytest.approx(range(-45, 46, 10))

import numpy as np
import pytest
import tensorflow as tf

from fi_gan.warp import losses

BLANK = np.zeros((2, 128, 128, 3), np.float32)
PROFILES = tf.constant([np.pi / 2] * 2)


def spot(x, y):
    pictures = BLANK.copy()
    pictures[:, y, x] = 1
    return pictures


def test_the_face_counts_five_times_and_a_studios_cast_not_at_all():
    inside, outside = (losses.pixel(spot(x, x), BLANK, 2) for x in (64, 2))
    assert float(inside / outside) == pytest.approx(5)
    assert float(losses.pixel(BLANK + 0.2, BLANK, 1)) == pytest.approx(0.1, abs=1e-4)


def test_the_flow_of_the_hidden_half_is_free():
    flows = [tf.zeros((2, side, side, 2)) for side in (16, 32, 64)]
    assert float(losses.flow(flows, BLANK[..., :2] + 2, 0 * PROFILES)) == pytest.approx(6, 1e-3)
    near, far = (losses.flow(flows, spot(x, 64)[..., :2], PROFILES) for x in (30, 97))
    assert far < 1e-3 * near


def test_an_even_stretch_across_is_smooth_and_one_down_is_not():
    ramp = np.broadcast_to(np.arange(64, dtype=np.float32)[:, None], (1, 64, 64, 2))
    assert float(losses.flow_roughness(ramp)) == 0
    assert float(losses.flow_roughness(ramp.transpose(0, 2, 1, 3))) == 1


def test_identity_and_perceptual_losses_ignore_the_experts_scale():
    a, b = np.float32([[3, 0], [0, 1]]), np.float32([[0, 5], [0, 7]])
    assert float(losses.identity(a, b)) == pytest.approx(1)
    assert float(losses.perceptual([9 * a], [9 * b])) == pytest.approx(3.5 / 0.5)


def test_symmetry_is_asked_only_of_turned_faces():
    assert float(losses.symmetry(spot(3, 3), 0 * PROFILES)) == 0
    assert float(losses.symmetry(spot(3, 3), PROFILES)) == pytest.approx(1 / 128 / 64)

"""Each loss on a batch of one synthetic, one studio and one unpaired head, all at 30 degrees."""

import numpy as np
import pytest
import tensorflow as tf

from fi_gan.warp import losses, regions
from fi_gan.warp.augmentation import Rendered
from fi_gan.warp.generator import Outputs

SYNTHETIC, STUDIO, UNPAIRED = range(3)
NEAR, FAR = 60, 100  # Columns.


def maps(value, channels=1, side=160, count=3):
    return np.full((count, side, side, channels), value, np.float32)


def spot(head, x, y=90, channels=3):
    pictures = maps(0, channels)
    pictures[head, y, x] = 1
    return pictures


def head_losses(matte_of_input=1, **changes):
    """Outputs that are right in every way, with the far half hidden, but for the changes."""
    given = Rendered(
        *(
            maps(0, 4),
            np.zeros(3),
            maps(np.pi / 6, side=1),
            maps(1, side=1),
            maps(matte_of_input),
            maps(1),
        ),
        *(maps(0, 2), maps(1) * (regions.X < 80), maps(1), maps(0, 3, count=2)),
        *(maps(1, count=2), maps(1, count=2), maps(0, count=1)),
    )
    outputs = Outputs(
        *(maps(0, 3), maps(30), maps(0), maps(0, 2), given.seen, 1 - given.seen, maps(0, 3)),
        *(maps(0, 3), maps(30, side=80), [maps(0, 2, side) for side in (20, 40, 80)], maps(0)),
    )
    tensors = tf.nest.map_structure(tf.convert_to_tensor, (given, outputs._replace(**changes)))
    return losses.HeadLosses(*tensors, tf.zeros((3, 1, 1, 3)), meshed=1)


def value(name, **changes):
    return float(getattr(head_losses(**changes), name)())


def test_right_outputs_cost_nothing():
    terms = {name: float(x) for name, x in head_losses().terms().items()}
    assert terms.pop("paint_smoothness") == pytest.approx(4.3 / 159)  # The seam.
    assert terms == pytest.approx(dict.fromkeys(terms, 0), abs=1e-6)


def test_the_face_counts_five_times_and_a_studios_cast_not_at_all():
    inside, outside = (value("pixel", rgb=spot(SYNTHETIC, x, x)) for x in (80, 2))
    assert inside / outside == pytest.approx(5)
    assert value("pixel", rgb=maps(0.2, 3)) == pytest.approx(0.1, abs=1e-4)


def test_the_hidden_halfs_flow_counts_an_eighth():
    near, far = (
        value("flow", flows=[maps(1, 2, 80) * half[::2, ::2]])
        for half in (regions.X < 80, regions.X > 79)
    )
    assert (near, far) == pytest.approx((0.5 / 0.3, 0.12 * 0.5 / 0.3))


def test_an_even_stretch_across_is_smooth_and_one_down_is_not():
    across, down = (
        value("flow_smoothness", flows=[maps(1, 2) * x]) for x in (regions.X, regions.Y)
    )
    assert (across, down) == pytest.approx((0, 0.6))


def test_the_outline_the_matte_and_the_depth_have_their_targets():
    assert value("matte", matte=maps(0, side=80)) == pytest.approx(np.log(2), 1e-4)
    assert value("alpha", alpha=maps(0)) == pytest.approx(
        (2 + regions.SOLID.mean()) * np.log(2), 1e-4
    )
    assert value("depth", depth=maps(2)) == pytest.approx(1 + 3 * regions.FACE.mean(), 1e-4)


def test_what_is_seen_is_kept_and_what_is_hidden_is_mirrored():
    assert value("keep", rgb=spot(UNPAIRED, FAR)) == value("mirror", rgb=spot(UNPAIRED, NEAR)) == 0
    assert value("keep", rgb=spot(UNPAIRED, NEAR)) == pytest.approx(1 / 0.3 / 3 / 160**2)
    assert value("mirror", rgb=spot(UNPAIRED, FAR)) == pytest.approx(3 / 160**2, 1e-3)
    assert value("mirror", rgb=spot(STUDIO, FAR)) == 0
    assert value("hidden", own=maps(1)) == pytest.approx(
        4 * (regions.FAR_HALF * (regions.X > 79)).mean(), 1e-4
    )


def test_symmetry_is_asked_only_of_real_photos_and_the_cheek_keeps_its_colour():
    assert value("sym", rgb=spot(SYNTHETIC, 3)) == 0
    assert value("sym", rgb=spot(STUDIO, 3)) == pytest.approx(
        (1 - np.cos(np.pi / 6)) / 160**2, 1e-4
    )
    assert value("colour", rgb=maps(0.3, 3)) == pytest.approx(0.3, 1e-4)


def test_without_a_target_the_critics_reach_only_the_seen_inside_of_the_face():
    rgb = tf.Variable(maps(0, 3))
    with tf.GradientTape() as tape:
        total = tf.reduce_sum(head_losses(rgb=rgb).judged())
    reach = tape.gradient(total, rgb).numpy()[:, 90, [5, NEAR, FAR], 0]
    assert reach.tolist() == [[1, 1, 1], [1, 1, 1], [0, 1, 0]]


def test_identity_and_perceptual_losses_ignore_the_experts_scale():
    a, b = np.float32([[3, 0], [0, 1]]), np.float32([[0, 5], [0, 7]])
    assert losses.cosine_distances(a, b).numpy() == pytest.approx([1, 0])
    assert float(losses.perceptual([9 * a], [9 * b])) == pytest.approx(3.5 / 0.53)


def test_background_is_kept_out_of_paired_heads_and_the_middle_of_every_face():
    assert value("leak", matte_of_input=0.75) == pytest.approx(
        0.25 * (2 / 3 + 4 * regions.SOLID.mean()), 1e-4
    )


def test_the_critic_pays_its_cross_entropy_and_for_large_logits():
    real, fake = (np.log(1 + np.exp(x)) + 2e-3 * x**2 for x in (-3.0, 1.0))
    loss = losses.critic([np.float32([3])], [np.float32([[1, 1]])])
    assert float(loss) == pytest.approx(real + fake)

import dataclasses

import numpy as np
import pytest
import tensorflow as tf

from face_data.faces import alignment
from face_data.media import image_ops
from face_data.pairs import PairSampler
from face_data.sampling import synthetic_turn
from fi_gan.settings import PRESETS
from fi_gan.warp import augmentation
from fi_gan.warp.layers import move
from fi_gan.warp.sampler import HeadSampler

NEAR_HALF_OF_THE_FACE = np.s_[:, 65:115, 55:78]


@pytest.fixture(scope="module")
def render(tints):
    def call(yaws, pitches, blurred_share=0):
        shares = {"synthetic_share": 1, "meshed_share": 0, "loose_share": 0}
        settings = dataclasses.replace(PRESETS["warp"], batch_size=len(yaws), **shares)
        batch = HeadSampler(settings, tints, PairSampler(tints, [0])).draw(np.random.default_rng(0))
        batch |= dict.fromkeys(["yaw_degrees", "estimated_yaw_degrees"], np.float32(yaws))
        batch["pitch_degrees"] = np.float32(pitches)
        random = augmentation.StatelessRandom(tf.constant([1, 2]))
        return augmentation.render(
            tf.nest.map_structure(tf.constant, batch), random, blurred_share, True
        )

    return call


def test_the_true_flow_leads_back_to_the_frontal_face(render):
    given = render([20, 60, 50, 35], [-20, 0, 20, 0])
    before, after = (
        np.abs(x[..., :3] - given.target)[NEAR_HALF_OF_THE_FACE].mean((1, 2, 3))
        for x in (given.heads, move(given.heads, given.flow, 160))
    )
    assert after.max() < 0.07 < 0.15 < before.min()


def test_the_far_cheek_of_a_profile_is_hidden(render):
    seen = render([0, 80], [0, 0]).seen.numpy()[:, 90, [60, 102], 0]
    assert seen == pytest.approx(np.array([[1, 1], [1, 0]]), abs=0.05)


def test_blur_touches_the_input_alone(render):
    sharp, blurred = (render([0, 0], [0, 0], share) for share in (0, 1))
    assert np.array_equal(sharp.target, blurred.target)
    before, after = (
        np.abs(np.diff(x.heads[NEAR_HALF_OF_THE_FACE], axis=2)).mean() for x in (sharp, blurred)
    )
    assert after < 0.8 * before


def test_a_tilt_stays_aligned_and_is_read_with_its_sign(crop, finder):
    depth = synthetic_turn.generic_depth(tf.zeros((3, synthetic_turn.HEAD_TRAITS)))
    view, crops = synthetic_turn.view(tf.zeros(3), depth, tf.constant([-25.0, 0, 25])), [crop] * 3
    faces = image_ops.to_pixels(
        synthetic_turn.paint(np.stack(crops), view.sources, np.stack(crops))
    )
    down, level, up = (finder.read_aligned(face) for face in alignment.centre(faces.numpy()))
    assert down.pitch_degrees + 8 < level.pitch_degrees < up.pitch_degrees - 8
    assert np.all(np.diff(view.landings[:, 80, 80, 1]) < -5)  # The nose's tip rises.
    for tilted in (down, up):
        assert np.abs(tilted.points - level.points)[[0, 1, 3, 4], 1].max() < 5

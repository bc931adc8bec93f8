from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from face_data.faces import alignment
from face_data.media import image_ops
from face_data.pairs import PairSampler
from face_data.prepared.corpus import Row
from face_data.sampling import synthetic_turn
from fi_gan.warp import augmentation
from fi_gan.warp.sampler import MixedSampler

ROWS = [
    Row("london/1", "front", "neutral", 1),
    Row("london/1", "left_profile", "neutral", -88),
    Row("cfp/1", "frontal", "", 2),
    Row("cfp/1", "profile", "", 85),
    Row("cfp/2", "profile", "", 85),  # Nothing shows this one from the front.
    Row("lfw/Ann", "", "", -3),
]


def sampler(indices):
    corpus = SimpleNamespace(rows=ROWS)
    shares = {"synthetic_share": 0.5625, "loose_share": 0.25, "max_pitch_degrees": 30}
    return MixedSampler(corpus, PairSampler(corpus, indices), **shares)


@pytest.mark.parametrize(
    ("indices", "counts"),
    [(range(6), [36, 12, 16]), ([5], [64, 0, 0]), ([0, 1], [0, 64, 0]), ([2, 3], [44, 0, 20])],
)
def test_the_kinds_that_the_data_has_share_the_batch(indices, counts):
    assert sampler(indices).counts(64) == counts


def test_each_kind_pairs_the_right_pictures():
    plan = sampler(range(6)).plan(np.random.default_rng(0), 64)
    pairs = list(zip(plan["posed"], plan["frontal"], plan["mirrored"], strict=True))
    assert set(plan["frontal"][:36]) == {2, 5}
    assert set(pairs[36:48]) == {(0, 0, False), (1, 0, True)}
    assert set(pairs[48:]) == {(3, 2, False)}
    assert -30 <= plan["pitch_degrees"].min() < -10 < 10 < plan["pitch_degrees"].max() <= 30


def rendered(crop, yaws, pitches, blurred_share=0):
    crops = np.stack([crop] * len(yaws))
    plan = {
        "posed": crops,
        "frontal": crops,
        "yaw_degrees": np.float32(yaws),
        "pitch_degrees": np.float32(pitches),
        "heads": np.zeros((len(yaws), synthetic_turn.HEAD_TRAITS), np.float32),
        "mirrored": np.arange(len(yaws)) == 1,
        "loose": np.ones(0),
    }

    def render(plan):
        return augmentation.render(
            plan, augmentation.StatelessRandom(tf.constant([1, 2])), blurred_share
        )

    return tf.function(render, jit_compile=True, autograph=False)(plan)


def test_the_true_flow_leads_back_to_the_frontal_face(crop):
    batch = rendered(crop, [0, 20, 60, 50], [0, -30, 0, 25])
    back = image_ops.sample(batch.posed, batch.flow + image_ops.pixel_grid(128))
    before, after = (
        np.abs(x - batch.frontal)[:, 30:105, 30:58].mean((1, 2, 3)) for x in (batch.posed, back)
    )
    assert np.abs(batch.flow[0]).max() < 0.01
    assert after.max() < 0.05 < 0.15 < before[1:].min()


def test_blur_touches_the_input_alone(crop):
    batch = rendered(crop, [0, 0], [0, 0], blurred_share=1)
    posed, frontal = (np.abs(np.diff(x, axis=2)).mean() for x in (batch.posed, batch.frontal))
    assert posed < 0.8 * frontal


def test_a_tilt_stays_aligned_and_is_read_with_its_sign(crop, finder):
    heads, crops = tf.zeros((3, synthetic_turn.HEAD_TRAITS)), np.stack([crop] * 3)
    view = synthetic_turn.view(tf.zeros(3), heads, tf.constant([-25.0, 0, 25]))
    faces = image_ops.to_pixels(synthetic_turn.paint(crops, view.sources, crops)).numpy()
    down, level, up = (finder.read_aligned(face) for face in alignment.centre(faces))
    assert down.pitch_degrees + 8 < level.pitch_degrees < up.pitch_degrees - 8
    assert np.all(np.diff(view.landings[:, 80, 80, 1]) < -5)  # The nose's tip rises.
    for tilted in (down, up):
        assert np.abs(tilted.points - level.points)[[0, 1, 3, 4], 1].max() < 5

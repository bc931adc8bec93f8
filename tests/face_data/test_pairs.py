from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from face_data import pairs
from face_data.pairs import PairSampler
from face_data.prepared import splits
from face_data.prepared.corpus import Row
from face_data.sampling import synthetic_turn

ROWS = [
    Row("london/1", "front", "neutral", 1),
    Row("london/1", "left_profile", "neutral", -88),
    Row("london/1", "front", "smiling", 2),
    Row("london/1", "right_profile", "smiling", 87),
    Row("london/2", "left_profile", "neutral", -86),  # Its frontal shot is missing.
    Row("lfw/Ann", "", "", 5),
    Row("lfw/Bo", "", "", 30),
]
# Each crop is filled with its own index.
CORPUS = SimpleNamespace(
    rows=ROWS,
    crop="aligned",
    crops=lambda i: np.zeros((1, 160, 160, 3), np.uint8) + np.uint8(i)[:, None, None, None],
)


def test_real_pairs_share_a_session_and_synthetic_ones_start_frontal():
    sampler = PairSampler(CORPUS, range(len(ROWS)))
    posed, yaws, frontal = next(sampler.batches(40, 0.25, 0, range(1)).as_numpy_iterator())
    drawn = list(zip(posed[:, 64, 64, 0], yaws, frontal[:, 64, 64, 0], strict=True))
    assert set(drawn[10:]) == {(0, 1, 0), (1, -88, 0), (2, 2, 2), (3, 87, 2)}
    assert {(before, after) for before, _, after in drawn[:10]} == {(5, 5)}
    assert sampler.people() == ["lfw/Ann", "london/1"]


@pytest.mark.parametrize(("indices", "count"), [([0, 1], 0), ([5], 12), ([0, 5], 9)])
def test_the_share_counts_only_where_both_kinds_exist(indices, count):
    assert PairSampler(CORPUS, indices).synthetic_count(12, 0.75) == count


def test_a_batch_depends_on_its_seed_and_step_alone():
    def yaws(seed, steps):
        batches = PairSampler(CORPUS, [5]).batches(2, 1, seed, steps)
        return [batch.yaw_degrees.numpy().tolist() for batch in batches]

    whole = yaws(0, range(3))
    assert whole[2:] == yaws(0, range(2, 3)) != yaws(1, range(2, 3))
    assert whole[0] != whole[1]


def test_no_turn_changes_nothing_and_a_turn_stays_aligned(crop, finder):
    crops, depth = np.stack([crop] * 2), synthetic_turn.generic_depth(tf.zeros((2, 5)))
    unturned, turned = synthetic_turn.turn(crops, tf.constant([0.0, 35]), depth, crops).numpy()
    assert np.abs(unturned.astype(int) - crop).max() <= 1
    eyes, mouth = finder(turned).picture_points[[[0, 1], [3, 4]]].mean(1)
    assert eyes == pytest.approx((79.5 + 16 * np.sin(np.radians(35)), 56), abs=4)
    assert mouth[1] == pytest.approx(56 + 48, abs=4)


def test_held_out_people_are_whole_and_come_from_each_set():
    rows = [
        Row(f"{name}/{i % n}", "", "", 0) for name, n in (("a", 40), ("b", 3)) for i in range(80)
    ]
    training, held_out = ({rows[i].person for i in part} for part in splits.by_person(rows, 0.05))
    assert not training & held_out
    assert sorted(person[0] for person in held_out) == ["a", "a", "b"]
    assert splits.by_person(rows, 0)[1] == splits.by_person(rows[:1], 0.5)[1] == []


def test_a_face_is_turned_on_its_own_depth_where_the_set_has_one(tints):
    plan = PairSampler(tints, [0]).plan(np.random.default_rng(0), 1, 1) | {
        "yaw_degrees": np.float32([40])
    }
    loaded = pairs.with_pixels(plan, tints)
    own, flat, generic = (
        pairs.render(loaded | change).posed.numpy().astype(int)
        for change in ({}, {"depth": 0 * loaded["depth"]}, {"has_depth": np.array([False])})
    )
    assert 3 < np.abs(own - generic).mean() < np.abs(flat - generic).mean()

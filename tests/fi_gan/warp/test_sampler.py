import numpy as np
import pytest

from face_data.pairs import PairSampler
from fi_gan.settings import PRESETS
from fi_gan.warp.sampler import HeadSampler


def sampler(corpus, indices):
    return HeadSampler(PRESETS["warp"], corpus, PairSampler(corpus, indices))


@pytest.mark.parametrize(
    ("indices", "counts"),
    [(range(6), (24, 8, 20, 12)), ([5], (35, 0, 29, 0)), ([2, 3], (27, 0, 23, 14))],
)
def test_the_kinds_that_the_data_has_share_the_batch(four_kinds, indices, counts):
    assert sampler(four_kinds, indices).counts == counts


def test_each_kind_takes_the_right_pictures(four_kinds):
    plan = sampler(four_kinds, range(6)).plan(np.random.default_rng(0))
    assert set(plan["frontal"][:24]) == set(plan["posed"][8:28]) == {0, 2, 5}
    assert (set(plan["posed"][:8]), set(plan["frontal"][24:])) == ({1}, {0})
    assert (set(plan["posed"][28:]), set(plan["reference"][20:])) == ({3}, {2})


def test_a_studio_target_is_mirrored_with_its_picture(four_kinds):
    batch = sampler(four_kinds, range(6)).draw(np.random.default_rng(0))
    assert batch["mirrored"][24:].all()
    assert batch["has_flow"].tolist() == [False] * 8 + [True] * 20 + [False] * 12

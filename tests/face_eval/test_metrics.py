import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from face_eval.ablations import table8
from face_eval.scoring import intervals, metrics

NAN = np.nan


def test_rank_1_counts_ties_and_failures_as_errors():
    similarities = np.array([[0.9, 0.1, NAN], [0.5, 0.4, NAN], [0.3, 0.3, NAN], [NAN] * 3])
    outcome = metrics.identify(similarities, np.array([0, 1, 0, 2]), np.ones(4, bool))
    assert outcome.correct.tolist() == [True, False, False, False]
    assert outcome.outranked.tolist() == [1, 0.5, 0.5, 0]


def test_a_threshold_comes_from_the_other_folds():
    """Either fold alone could be told apart perfectly, at 0.7 and at 0.3."""
    similarity, same = np.array([0.8, 0.6, 0.4, 0.2]), np.array([True, False, True, False])
    outcome = metrics.verify(similarity, same, np.array([1, 1, 2, 2]))
    assert outcome.margin == pytest.approx([0.5, -0.3, -0.3, 0.5])
    assert outcome.outranked.mean() == 1


def test_a_failed_pair_of_either_kind_is_an_error():
    similarity, same = np.array([0.9, 0.1, NAN, NAN] * 2), np.array([True, False] * 4)
    outcome = metrics.verify(similarity, same, np.repeat([1, 2], 4))
    assert outcome.correct.tolist() == [True, True, False, False] * 2
    assert outcome.outranked.mean() == 0.25


def test_the_auc_is_the_mean_of_the_folds():
    random = np.random.default_rng(0)
    same, folds = np.tile([True, False], 150), np.repeat([1, 2, 3], 100)
    similarity = np.round(random.normal(same, 1) / 9 + folds / 9, 1)
    expected = np.mean([roc_auc_score(same[folds == k], similarity[folds == k]) for k in (1, 2, 3)])
    assert metrics.verify(similarity, same, folds).outranked.mean() == pytest.approx(expected)


def test_independent_trials_get_the_exact_binomial_interval():
    estimate = intervals.share(np.ones(20), np.arange(20))
    assert [*estimate.values()] == pytest.approx([100, 100 * 0.025 ** (1 / 20), 100], abs=0.01)


def test_intervals_hold_the_truth_when_a_persons_trials_go_together():
    random, people = np.random.default_rng(0), np.repeat(np.arange(20), 30)
    runs = [random.random(600) < random.beta(2, 0.5, 20)[people] for _ in range(200)]

    def coverage(estimate, units):
        return np.mean(
            [(x := estimate(1.0 * run, units))["low"] <= 80 <= x["high"] for run in runs]
        )

    assert coverage(intervals.share, people) >= 0.92
    assert coverage(intervals.difference, people) >= 0.9
    assert coverage(intervals.share, np.arange(600)) < 0.6


def test_seed_noise_is_students_margin():
    assert table8.seed_noise(np.array([[1, 3], [6, 8]])) == pytest.approx(4.303 * 2**0.5, 1e-3)
    assert table8.seed_noise(np.array([[1], [6]])) == np.inf

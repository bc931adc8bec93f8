"""95% confidence intervals. One person's trials are not independent, so people are the unit."""

from typing import TypedDict

import numpy as np
from scipy import stats


class Estimate(TypedDict):
    """In percent, or in points."""

    value: float
    low: float
    high: float


def share(values: np.ndarray, people: np.ndarray, spread: float = 1) -> Estimate:
    """The mean of values from 0 to 1, by Korn and Graubard's method.

    That is the exact binomial interval for as many independent trials as would vary as much. Unlike
    a bootstrap's, it has a width at 0% and 100%. `spread` scales the standard error.
    """
    mean, (error, count) = float(np.mean(values)), _standard_error(values, people)
    if count < 2:
        return _percent(mean, 0, 1)
    size = len(values) / max(1, len(values) * (spread * error) ** 2 / max(mean * (1 - mean), 1e-12))
    size *= (t_quantile(len(values) - 1) / t_quantile(count - 1)) ** 2
    hits, misses = mean * size, (1 - mean) * size
    low = stats.beta.ppf(0.025, hits, misses + 1) if hits > 0 else 0
    high = stats.beta.ppf(0.975, hits + 1, misses) if misses > 0 else 1
    return _percent(mean, low, high)


def difference(values: np.ndarray, people: np.ndarray) -> Estimate:
    """The mean of paired differences, with Student's interval."""
    mean, (error, count) = float(np.mean(values)), _standard_error(values, people)
    margin = t_quantile(count - 1) * error if count > 1 else 2
    return _percent(mean, max(mean - margin, -1), min(mean + margin, 1))


def t_quantile(degrees_of_freedom: int) -> float:
    return float(stats.t.ppf(0.975, degrees_of_freedom))


def _standard_error(values: np.ndarray, people: np.ndarray) -> tuple[float, int]:
    """That of the mean, and the number of people."""
    sums = np.bincount(np.unique(people, return_inverse=True)[1], values - np.mean(values))
    count = len(sums)
    return float(np.sqrt(np.sum(sums**2) * count / max(count - 1, 1)) / len(values)), count


def _percent(value: float, low: float, high: float) -> Estimate:
    value, low, high = (round(100 * float(x), 3) for x in (value, low, high))
    return {"value": value, "low": low, "high": high}

"""From similarities to verdicts. A similarity of NaN is a failed picture, and always an error."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_curve

_WORST = 2.0  # Beyond any cosine.
FALSE_ACCEPT_RATES = np.concatenate(
    [np.geomspace(1e-3, 0.1, 40, endpoint=False), np.linspace(0.1, 1, 31)]
)


@dataclass(frozen=True)
class Outcome:
    """Each array but the last has a value for each trial."""

    similarity: np.ndarray  # To the trial's reference.
    margin: np.ndarray  # How far it lies on the right side of the decision; NaN on failure.
    # The share of the opposite kind that it outranks: of other people, or of its fold's pairs.
    outranked: np.ndarray
    true_accept_rates: np.ndarray  # At FALSE_ACCEPT_RATES.

    @property
    def correct(self) -> np.ndarray:
        return self.margin > 0


def identify(similarities: np.ndarray, own: np.ndarray, plotted: np.ndarray) -> Outcome:
    """Rank-1, from (probes, gallery) similarities and each probe's own column. A tie is an error.

    The ROC curve is that of the `plotted` probes.
    """
    same = np.arange(similarities.shape[1]) == own[:, None]
    similarity = similarities[same]
    others = np.nan_to_num(similarities[~same].reshape(len(own), -1), nan=-1)
    outranked = np.mean(others < similarity[:, None], 1)
    roc = _roc(similarities[plotted].ravel(), same[plotted].ravel())
    return Outcome(similarity, similarity - others.max(1), outranked, roc)


def verify(similarity: np.ndarray, same: np.ndarray, folds: np.ndarray) -> Outcome:
    """Each fold is decided by the threshold that is most accurate on the others."""
    margin, outranked = np.empty(len(same)), np.empty(len(same))
    for fold in np.unique(folds):
        inside = folds == fold
        chosen_on = ~inside & ~np.isnan(similarity)
        above = similarity[inside] - best_threshold(similarity[chosen_on], same[chosen_on])
        margin[inside] = np.where(same[inside], above, -above)
        outranked[inside] = _placements(_filled(similarity[inside], same[inside]), same[inside])
    return Outcome(similarity, margin, outranked, _roc(similarity, same))


def best_threshold(similarity: np.ndarray, same: np.ndarray) -> float:
    """Midway between the two similarities where a cut makes the fewest errors."""
    if same.all() or not same.any():
        return np.nan
    false_rates, true_rates, cuts = roc_curve(same, similarity, drop_intermediate=False)
    best = np.argmax(true_rates * same.sum() - false_rates * (~same).sum())
    return float(np.mean(np.append(cuts, -_WORST).clip(max=_WORST)[best : best + 2]))


def _placements(scores: np.ndarray, same: np.ndarray) -> np.ndarray:
    """DeLong's placement values. Their mean is the AUC, and their spread gives its error."""
    ranks, placements = rankdata(scores), np.empty(len(scores))
    placements[same] = (ranks[same] - rankdata(scores[same])) / max((~same).sum(), 1)
    placements[~same] = 1 - (ranks[~same] - rankdata(scores[~same])) / max(same.sum(), 1)
    return placements


def _roc(similarity: np.ndarray, same: np.ndarray) -> np.ndarray:
    false_rates, true_rates, _ = roc_curve(same, _filled(similarity, same))
    return true_rates[np.searchsorted(false_rates, FALSE_ACCEPT_RATES, "right") - 1]


def _filled(similarity: np.ndarray, same: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(similarity), np.where(same, -_WORST, _WORST), similarity)

"""From which yaw frontalizing or fusing helps a recogniser, and by how much."""

from typing import Any

import numpy as np

from face_eval.scoring import intervals
from face_eval.scoring.scores import Scoring

_YAWS_DEGREES, _FOLDS = (75, 60, 45, 30, 15, 0), 5


def of(scoring: Scoring) -> dict[str, Any]:
    """The best rule for all people, and what choosing a rule gains on people it was not chosen on.

    A rule takes one row's verdicts from some yaw on, and raw pictures' below it.
    """
    main, outcomes = scoring.headline, scoring.outcomes
    turns, people, raw = scoring.turns()[main], scoring.people[main], outcomes["raw"].correct[main]
    rows = "fused", "probes_frontalized" if "probes_frontalized" in outcomes else "frontalized"
    rules = [
        ("raw", 0),
        *((row, yaw) for yaw in _YAWS_DEGREES for row in rows),
    ]  # A tie takes the first.
    gains = np.array(
        [(outcomes[row].correct[main].astype(float) - raw) * (turns >= yaw) for row, yaw in rules]
    )
    folds, held_out = np.unique(people, return_inverse=True)[1] % _FOLDS, np.zeros(len(raw))
    for fold in np.unique(folds):
        held_out[folds == fold] = gains[gains[:, folds != fold].sum(1).argmax(), folds == fold]
    row, yaw = rules[gains.sum(1).argmax()]
    return {"row": row, "from_yaw_degrees": yaw, "gain": intervals.difference(held_out, people)}

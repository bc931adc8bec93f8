"""Table 8: each variant beside the full model, and whether the gap is more than noise."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from face_eval.reports import published, report
from face_eval.reports.page import Page, Table, interval
from face_eval.scoring import conditions, intervals
from fi_gan.settings import Settings

Runs = Mapping[str, Sequence[Mapping[str, Any]]]  # A variant -> its reports, one for each seed.

# Each measure's title, and the row that it is read from. Cosines are to raw gallery pictures,
# since a generator that gave everyone one face would score 1 against its own outputs.
_MEASURES = {
    "accuracy": ("Rank-1 (%)", "frontalized"),
    "cosine": ("Mean cosine to the raw gallery picture (x 100)", "probes_frontalized"),
    "auc": ("Impostors outranked (%)", "frontalized"),
}


def page(runs: Runs, full: str, settings: Settings) -> Page:
    first = runs[full][0]
    training = (
        f"Each variant: {len(runs[full])} run(s) of {settings.steps} steps at width "
        f"{settings.width:g}, with the expert {settings.expert}."
    )
    tables = [_by_yaw(runs, first), *(gaps(runs, full, measure) for measure in _MEASURES)]
    title = f"Ablations on {first['setup']['protocol']}"
    return Page(title, [training, *report.notes(first)], [*tables, *published.tables("ablations")])


def seed_noise(scores: np.ndarray) -> float:
    """The 95% margin of a gap between two variants' means, from (variants, seeds) scores."""
    variants, seeds = scores.shape
    if seeds < 2:
        return np.inf
    pooled = np.var(scores, 1, ddof=1).mean()
    return intervals.t_quantile(variants * (seeds - 1)) * float(np.sqrt(2 * pooled / seeds))


def _by_yaw(runs: Runs, first: Mapping[str, Any]) -> Table:
    raw = first["rows"]["raw"]
    yaws = list(raw["by"][conditions.YAW])

    def line(name: str, rows: Sequence[Mapping[str, Any]]) -> list[str]:
        cells = [
            interval(
                {end: np.mean([x[end] for x in estimates]) for end in ("value", "low", "high")}
            )
            for estimates in (
                [row["by"][conditions.YAW][y]["accuracy"] for row in rows] for y in yaws
            )
        ]
        residuals = [row["residual_yaw_degrees"] for row in rows]  # None if no face was found.
        return [name, *cells, "unknown" if None in residuals else f"{np.mean(residuals):.1f}°"]

    lines = [line(name, [x["rows"]["frontalized"] for x in its]) for name, its in runs.items()]
    return Table(
        "Table 8, measured here: rank-1 (%)",
        ["Variant", *yaws, "Median residual yaw"],
        [line("Raw", [raw]), *lines],
        "Means over seeds, of the figures and of their 95% intervals over people.",
    )


def gaps(runs: Runs, full: str, measure: str) -> Table:
    """Each variant's score over all turned probes, against that of the `full` one."""
    title, row = _MEASURES[measure]
    trials = [x["trials"] for x in runs[full][0]["rows"][row]["by_person"].values()]
    people = np.repeat(np.arange(len(trials)), trials)

    def of(report: Mapping[str, Any], row: str = row) -> list[float]:
        """Each person's score. One without any face has no cosine, and counts as 0."""
        return [x[measure] or 0 for x in report["rows"][row]["by_person"].values()]

    seeds = {name: np.array([*map(of, its)]) for name, its in runs.items()}
    scores = {name: x[:, people].mean(1) for name, x in seeds.items()}
    by_person = {name: x.mean(0) / 100 for name, x in seeds.items()}
    raw = np.array(of(runs[full][0], "raw"))[people]
    noise, lines = seed_noise(np.array(list(scores.values()))), []
    raw_gap = intervals.difference(raw / 100 - by_person[full][people], people)
    lines.append(["Raw", f"{raw.mean():.1f}", "", interval(raw_gap, "+"), ""])
    for name, its_scores in scores.items():
        gap = intervals.difference((by_person[name] - by_person[full])[people], people)
        beyond = abs(gap["value"]) > noise and gap["low"] * gap["high"] > 0
        verdict = "yes" if beyond else "no" if noise < np.inf else "unknown"
        each = ", ".join(f"{score:.1f}" for score in its_scores)
        compared = ["", ""] if name == full else [interval(gap, "+"), verdict]
        lines.append([name, f"{np.mean(its_scores):.1f}", each, *compared])
    rule = (
        f"A gap is beyond noise if its interval over people leaves out zero and it exceeds "
        f"{noise:.1f} points, the 95% margin from the spread between seeds."
    )
    return Table(
        f"{title} on all turned probes, measured here",
        ["Variant", "Mean", "By seed", f"Gap to {full}", "Beyond noise"],
        lines,
        rule if noise < np.inf else "One seed cannot show the noise of training; use --repeats=2.",
    )

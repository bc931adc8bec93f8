"""A report's answer in one sentence, and the tables that back it."""

from collections.abc import Iterator, Mapping
from typing import Any

from face_eval.reports.page import Table, interval

ROW_NAMES = {
    "raw": "Raw",
    "frontalized": "Frontalized",
    "probes_frontalized": "Only probes frontalized",
    "fused": "Fused",
}
_ACTIONS = {"fused": "fusing the raw and the frontalized embedding"}
_FALSE_ACCEPT_RATES = 0.001, 0.01, 0.1


def sentence(results: Mapping[str, Any]) -> str:
    """Of the first model. Empty without one."""
    return _advice(results, results["setup"]) if results.get("advice") else ""


def tables(results: Mapping[str, Any]) -> Iterator[Table]:
    if results.get("other_models"):
        yield _comparison(results)
    yield _operating_points(results)


def _advice(model: Mapping[str, Any], setup: Mapping[str, Any]) -> str:
    row, yaw, gain = (model["advice"][x] for x in ("row", "from_yaw_degrees", "gain"))
    measure = "rank-1" if setup["task"] == "identification" else "accuracy"
    start = f"For {setup['judge']['name']},"
    change = f"{gain['value']:+.1f} points (95% interval {gain['low']:+.1f} to {gain['high']:+.1f})"
    unseen = "on people whom the rule was not chosen on"
    if row == "raw" or gain["low"] <= 0:
        return (
            f"{start} neither frontalizing nor fusing clearly helps at any yaw: the best rule "
            f"changes {measure} by {change}, {unseen}."
        )
    where = f"from a yaw of {yaw}°" if yaw else "at every yaw"
    return (
        f"{start} {_ACTIONS.get(row, 'frontalizing')} helps {where}: it changes {measure} over all "
        f"trials by {change}, {unseen}."
    )


def _comparison(results: Mapping[str, Any]) -> Table:
    lines = [
        [
            model["model_name"],
            ROW_NAMES[name],
            interval(row["accuracy"]),
            interval(row["gain"], "+"),
            interval(model["gain_over_first"][name], "+") if model is not results else "",
        ]
        for model in (results, *results["other_models"])
        for name, row in model["rows"].items()
        if name != "raw"
    ]
    header = ["Model", "Input", "Accuracy", "Gain over raw", "Gain over the first model"]
    note = "Gains are paired by trial. A missing output is an error."
    return Table("The models side by side (%)", header, lines, note)


def _operating_points(results: Mapping[str, Any]) -> Table:
    setup, rates = results["setup"], results["false_accept_rates"]
    trials = results["rows"]["raw"]["trials"]
    impostors = trials * (setup["people"] - 1) if setup["task"] == "identification" else trials / 2
    shown = [x for x in _FALSE_ACCEPT_RATES if x * impostors >= 1]
    measures = {
        "likeness": ("Median cosine", ".3f"),
        "psnr": ("PSNR (dB)", ".1f"),
        "ssim": ("SSIM", ".3f"),
    }
    measures = {k: x for k, x in measures.items() if results["rows"]["raw"].get(k) is not None}
    lines = [
        [
            ROW_NAMES[name] + (f", {model['model_name']}" if model is not results else ""),
            *(f"{100 * row['true_accept_rates'][rates.index(x)]:.1f}" for x in shown),
            *("" if row[k] is None else format(row[k], form) for k, (_, form) in measures.items()),
        ]
        for model in (results, *results.get("other_models", ()))
        for name, row in model["rows"].items()
        if name != "raw" or model is results
    ]
    header = [f"True accepts at {100 * x:g}% false (%)" for x in shown]
    header += [title for title, _ in measures.values()]
    note = "A rate is left out where the trials have too few strangers to measure it."
    note += " PSNR and SSIM are against the session's frontal shot." if "psnr" in measures else ""
    return Table("Verification and likeness", ["Input", *header], lines, note)

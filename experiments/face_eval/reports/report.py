"""An evaluation's results, as JSON, Markdown and HTML."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from face_data.base import storage
from face_data.base.errors import UserError
from face_data.faces.pose import NETWORK
from face_eval.reports import answer, plots, published
from face_eval.reports.answer import ROW_NAMES
from face_eval.reports.page import Page, Pictures, Table, interval
from face_eval.scoring import conditions

_KEYS_OF_VERSION_1 = {
    "question": "setup",
    "yaw_left_degrees": "residual_yaw_degrees",
    "pitch_left_degrees": "residual_pitch_degrees",
}


def _from_version_1(results: dict[str, Any]) -> dict[str, Any]:
    def renamed(entries: Mapping[str, Any]) -> dict[str, Any]:
        return {_KEYS_OF_VERSION_1.get(key, key): value for key, value in entries.items()}

    def row(figures: Mapping[str, Any]) -> dict[str, Any]:
        by = {k: {name: renamed(x) for name, x in v.items()} for k, v in figures["by"].items()}
        return renamed(figures) | {"by": by}

    return renamed(results) | {"rows": {name: row(x) for name, x in results["rows"].items()}}


FORMAT = storage.Format("a report", "report.json", 2, "face_eval.evaluate", (_from_version_1,))
_FAILURES_SHOWN = 20


@dataclass(frozen=True)
class Example:
    person: str
    file: str
    margin: float
    faces: np.ndarray  # Side by side: the probe, its frontal face if any, and the reference.


@dataclass(frozen=True)
class Report:
    results: dict[str, Any]  # The content of report.json.
    examples: dict[str, list[Example]]

    def write(self, folder: Path) -> None:
        FORMAT.write(folder, self.results)
        write_page(self.page(), folder / "report")

    def digest(self) -> str:
        """The answer, the notes and the main tables, for a terminal."""
        return Page(
            self._title(),
            notes(self.results),
            [self._summary(), *answer.tables(self.results)],
            answer.sentence(self.results),
        ).markdown()

    def page(self) -> Page:
        setup, rows = self.results["setup"], self.results["rows"]
        parts: list[Table | Pictures] = [
            self._summary(),
            *answer.tables(self.results),
            *published.tables(setup["protocol"]),
            self._charts(),
        ]
        parts += [_breakdown(rows, name) for name, groups in rows["raw"]["by"].items() if groups]
        parts += [self._faces(name) for name, examples in self.examples.items() if examples]
        if failures := [[*item] for item in self.results["failures"].items()]:
            more = "report.json lists them all." if failures[_FAILURES_SHOWN:] else ""
            parts.append(Table("Failures", ["File", "Cause"], failures[:_FAILURES_SHOWN], more))
        return Page(self._title(), notes(self.results), parts, answer.sentence(self.results))

    def _title(self) -> str:
        return f"{self.results['setup']['protocol']}: {self.results['model_name']}"

    def _summary(self) -> Table:
        identifying = self.results["setup"]["task"] == "identification"
        metrics = ["Rank-1", "Impostors outranked"] if identifying else ["Accuracy", "AUC"]
        rows = [
            [
                ROW_NAMES[name],
                interval(row["accuracy"]),
                interval(row["auc"]),
                interval(row["gain"], "+") if name != "raw" else "",
                _degrees(row["residual_yaw_degrees"]),
            ]
            for name, row in self.results["rows"].items()
        ]
        rows.append(["Raw, labels shuffled", interval(self.results["shuffled_labels"]), "", "", ""])
        counted = "probes" if identifying else "pairs"
        return Table(
            "Measured here (%)",
            ["Input", *metrics, "Gain over raw", "Median residual yaw"],
            rows,
            f"{self.results['rows']['raw']['trials']} {counted}. In brackets are 95% intervals "
            "over people. Raw pictures are aligned as the judge expects. Fused is the sum of the "
            "raw and the frontalized embedding.",
        )

    def _charts(self) -> Pictures:
        rows = {ROW_NAMES[name]: row for name, row in self.results["rows"].items()}
        curves = {name: row["true_accept_rates"] for name, row in rows.items()}
        by_yaw = {
            name: {
                yaw: x["accuracy"]
                for yaw, x in reversed(row["by"][conditions.YAW].items())
                if yaw != conditions.NO_FACE
            }
            for name, row in rows.items()
        }
        charts = [(plots.roc(self.results["false_accept_rates"], curves), "ROC curves")]
        if by_yaw["Raw"]:
            charts.append((plots.accuracy_by_yaw(by_yaw), "Accuracy by yaw, with 95% intervals"))
        return Pictures("Curves, measured here", charts)

    def _faces(self, name: str) -> Pictures:
        middle = ", each model's frontal face" if "frontalized" in self.results["rows"] else ""
        return Pictures(
            f"The {name} faces",
            [
                (x.faces, f"{x.person}: {x.file}, margin {x.margin:+.3f}")
                for x in self.examples[name]
            ],
            f"The probe{middle}, and the same person's reference. A negative margin is an error.",
        )


def require_room(folder: Path, setup: Mapping[str, Any]) -> None:
    """A report may replace one on the same run, protocol, judge and flags, and nothing else."""
    if not FORMAT.holds(folder):
        return FORMAT.require_free(folder)
    earlier = FORMAT.read(folder)["setup"]
    compared = setup.keys() & earlier.keys() - {"model"}  # Format 1 has fewer.
    differences = [name for name in setup if name in compared and earlier[name] != setup[name]]
    if earlier["model"]["run"] != setup["model"]["run"]:
        differences.insert(0, "model")
    if differences:
        raise UserError(f"{folder} holds a report with another {differences[0]}; use a new folder")


def write_page(page: Page, stem: Path) -> None:
    for suffix, text in ((".md", page.markdown()), (".html", page.html())):
        with storage.replacing(stem.with_suffix(suffix)) as file:
            file.write(text.encode())


def notes(results: Mapping[str, Any]) -> list[str]:
    """What a reader must know to trust the figures."""
    setup = results["setup"]
    judge, folds = setup["judge"], ", ".join(map(str, setup["folds"]))
    extent = f"in folds {folds}" if folds else f"where chance is {100 / setup['people']:.1f}%"
    lines = [
        f"Judge: {judge['name']}, on {judge['crop']} crops with pixels in {judge['pixels']}.",
        f"Scored: {setup['trials']} of the protocol's {setup['trials_in_protocol']} trials, "
        f"among {setup['people']} people, {extent}.",
        f"No face was found in {len(results['failures'])} of {results['pictures']} pictures. Their "
        "trials count as errors.",
    ]
    if judge["trained_against"]:
        lines.insert(1, "The judge was also the training expert, which flatters the model.")
    if setup["people_trained_on"]:
        lines.append(
            f"People left out because the model trained on them: {setup['people_trained_on']}."
        )
    if setup["pose"] != NETWORK:
        lines.append(
            f"Yaws by {setup['pose']}; the network's stands in for {results['yaws_by_network']}."
        )
    if setup["face_pixels"]:
        lines.append(f"Probes were shrunk until their faces were {setup['face_pixels']} px high.")
    return lines


def _breakdown(rows: Mapping[str, Any], condition: str) -> Table:
    groups = {name: row["by"][condition] for name, row in rows.items()}
    outputs = groups.get("frontalized", groups["raw"])
    angle = conditions.PITCH if condition == conditions.PITCH else conditions.YAW
    lines = [
        [
            group,
            str(raw["trials"]),
            str(raw["failed"]),
            *(interval(its[group]["accuracy"]) for its in groups.values()),
            _degrees(outputs[group][f"residual_{angle}_degrees"]),
        ]
        for group, raw in groups["raw"].items()
    ]
    names = [ROW_NAMES[name] for name in rows]
    header = [condition.capitalize(), "Trials", "Failed", *names, f"Median residual {angle}"]
    return Table(f"Accuracy by {condition}, measured here (%)", header, lines)


def _degrees(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}°"

"""Sort trials by the conditions that users meet, so that an average hides no failure."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from face_data.base import tables
from face_data.datasets import people
from face_eval.protocols.trials import Protocol
from face_eval.scoring.embedding import RAW, Measurement
from frontalize.warnings import EXPLANATIONS

Groups = dict[str, np.ndarray]  # A group's name -> which trials belong to it.

YAW, PITCH = "yaw", "pitch"
NO_FACE = "no face"
_YAW_EDGES, _SIZE_EDGES = (0, 15, 30, 45, 60, 75), (0, 32, 48, 64, 96, 128)
_PITCH_EDGES, _CONFIDENCE_EDGES = (0, 10, 15, 20, 30), (0, 0.9, 0.97, 0.99, 0.999)
_PITCHED_YAW_DEGREES = 45  # Further round, a tilt shows mostly as a roll, which alignment undoes.


def by_measurement(
    protocol: Protocol, measurements: Sequence[Sequence[Measurement]]
) -> dict[str, Groups]:
    """By the labels' angles, and by what was seen of each trial's pictures: the worse of a pair."""

    def worst(pick: Callable[..., Any], value: Callable[[Measurement], float]) -> np.ndarray:
        return np.array([pick([value(x) for x in of_trial]) for of_trial in measurements])

    yaws, pitches = protocol.labelled_angles()
    conditions = {YAW: {f"{x:g}°": (yaws == x) & (pitches == 0) for x in np.unique(yaws)[::-1]}}
    if not protocol.is_studio:
        read = worst(np.max, lambda x: abs(x.yaw_degrees.get(RAW, np.nan)))
        conditions[YAW] = dict(reversed(_bins(read, _YAW_EDGES, "°").items()))
        read = worst(np.max, lambda x: abs(x.pitch_degrees.get(RAW, np.nan)))
        conditions[PITCH] = _bins(read, _PITCH_EDGES, "°")
    elif pitches.any():
        towards = yaws <= _PITCHED_YAW_DEGREES
        conditions[PITCH] = {f"{x:+g}°": (pitches == x) & towards for x in np.unique(pitches)}
    warned = [{name for x in of_trial for name in x.warnings} for of_trial in measurements]
    found = worst(np.all, lambda x: x.status == "ok")
    seen = {
        "face size": _bins(worst(np.min, lambda x: x.face_pixels), _SIZE_EDGES, " px"),
        "confidence": _bins(worst(np.min, lambda x: x.confidence), _CONFIDENCE_EDGES, ""),
        "warning": {NO_FACE: ~found, "none": found & [not x for x in warned]}
        | {name: found & [name in x for x in warned] for name in EXPLANATIONS},
    }
    main = protocol.headline()
    return conditions | {k: {name: x & main for name, x in v.items()} for k, v in seen.items()}


def listed(file: Path, protocol: Protocol) -> dict[str, Groups]:
    """By each further column of a CSV list of people, going by the probe.

    A line with a `file` speaks of the person's picture whose path ends so, and overrides the rest.
    """
    people.listed(file, protocol.dataset, {label.person for label in protocol.labels.values()})
    owners = np.array([tables.key(protocol.labels[x.probe].person) for x in protocol.trials])
    paths = [trial.probe.as_posix().casefold() for trial in protocol.trials]
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(paths), "", object))
    for line in sorted(people.lines_about(file, protocol.dataset), key=_ending):
        own = np.flatnonzero(owners == tables.key(line.cells["person"]))
        meant = [index for index in own if paths[index].endswith(_ending(line))]
        for column, value in line.cells.items():
            if value and column not in ("", "dataset", "person", "file"):
                columns[f"listed {column}"][meant] = value.casefold()
    main = protocol.headline()
    return {
        name: {x: (values == x) & main for x in np.unique(values) if x}
        for name, values in columns.items()
    }


def _ending(line: tables.Line) -> str:
    name = line.cells.get("file", "").replace("\\", "/").casefold()
    return name and "/" + name.lstrip("./")


def _bins(values: np.ndarray, edges: Sequence[float], unit: str) -> Groups:
    bins = {NO_FACE: np.isnan(values)}
    for low, high in zip(edges, [*edges[1:], np.inf], strict=True):
        name = f"{low}-{high}{unit}" if high < np.inf else f"from {low}{unit}"
        bins[name] = (low <= values) & (values < high)
    return bins

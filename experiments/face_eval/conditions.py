"""Sort trials by the conditions that users meet, so that an average hides no failure."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from face_data import people, tables
from face_eval.trials import Protocol

Groups = dict[str, np.ndarray]  # A group's name -> which trials belong to it.

YAW, PITCH, FACE_SIZE = "yaw", "pitch", "face size"
NO_FACE = "no face"
_YAW_EDGES, _SIZE_EDGES = (0, 15, 30, 45, 60, 75), (0, 24, 40, 64, 96, 128)


def headline(protocol: Protocol) -> np.ndarray:
    """The trials that the main figures count. As in the paper, probes are turned and level."""
    yaws, pitches = _labelled_angles(protocol)
    return (yaws != 0) & (pitches == 0)


def measured(protocol: Protocol, yaws: np.ndarray, sizes: np.ndarray) -> dict[str, Groups]:
    """By yaw, pitch and face size. The `yaws` that were read stand in where labels have none."""
    labelled, pitches = _labelled_angles(protocol)
    main = headline(protocol)
    by_yaw = {f"{x:g}°": (labelled == x) & (pitches == 0) for x in np.unique(labelled)[::-1]}
    conditions = {YAW: by_yaw if protocol.gallery else dict(reversed(_bins(yaws, _YAW_EDGES, "°")))}
    if pitches.any():
        conditions[PITCH] = {f"{x:+g}°": pitches == x for x in np.unique(pitches)}
    conditions[FACE_SIZE] = {name: x & main for name, x in _bins(sizes, _SIZE_EDGES, " px")}
    return conditions


def listed(file: Path, protocol: Protocol) -> dict[str, Groups]:
    """By each further column of a CSV list of people, going by the probe's person."""
    names = [tables.key(protocol.labels[trial.probe].person) for trial in protocol.trials]
    people.listed(file, protocol.dataset, {label.person for label in protocol.labels.values()})
    lines = {
        tables.key(x.cells["person"]): x.cells for x in people.lines_about(file, protocol.dataset)
    }
    conditions, main = {}, headline(protocol)
    for column in (x for x in next(iter(lines.values())) if x not in ("", "dataset", "person")):
        values = np.array([lines.get(name, {}).get(column, "").casefold() for name in names])
        conditions[f"listed {column}"] = {
            str(x): (values == x) & main for x in np.unique(values) if x
        }
    return conditions


def _labelled_angles(protocol: Protocol) -> tuple[np.ndarray, np.ndarray]:
    labels = [protocol.labels[trial.probe] for trial in protocol.trials]
    return np.abs([x.yaw_degrees for x in labels]), np.array([x.pitch_degrees for x in labels])


def _bins(values: np.ndarray, edges: Sequence[int], unit: str) -> list[tuple[str, np.ndarray]]:
    bins = [(NO_FACE, np.isnan(values))]
    for low, high in zip(edges, [*edges[1:], np.inf], strict=True):
        name = f"{low}-{high}{unit}" if high < np.inf else f"from {low}{unit}"
        bins.append((name, (low <= values) & (values < high)))
    return bins

"""A protocol's trials: identification against a gallery, or verification of pairs."""

import os
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_data.datasets.labels import FRONT, Label
from face_data.datasets.registry import SOURCES


class Trial(NamedTuple):
    probe: Path
    reference: Path  # In identification, the first gallery picture of the probe's own person.
    same: bool = True
    fold: int = 0  # From 1 in verification.


@dataclass(frozen=True)
class Protocol:
    name: str
    dataset: str
    labels: dict[Path, Label]
    trials: list[Trial]
    gallery: tuple[Path, ...] = ()  # Empty in verification.
    frontal_references: bool = True
    root: Path = Path()  # The data set's folder.

    def name_of(self, picture: Path) -> str:
        return Path(os.path.relpath(picture, self.root)).as_posix()

    @property
    def centred(self) -> bool:
        """Whether each picture is known to show its person near the middle."""
        return SOURCES[self.dataset].centred

    @property
    def is_studio(self) -> bool:
        """Whether its labels give a few exact angles, and a frontal shot for each session."""
        return self.dataset in ("multipie", "london", "pointing04")

    @property
    def people(self) -> set[str]:
        return {self.labels[path].person for path in self.pictures}

    @property
    def pictures(self) -> list[Path]:
        used = (path for trial in self.trials for path in (trial.probe, trial.reference))
        return list(dict.fromkeys([*self.gallery, *used]))

    def labelled_angles(self) -> tuple[np.ndarray, np.ndarray]:
        """Each probe's unsigned yaw and its pitch, as the data set gives them."""
        labels = [self.labels[trial.probe] for trial in self.trials]
        return np.abs([x.yaw_degrees for x in labels]), np.array([x.pitch_degrees for x in labels])

    def headline(self) -> np.ndarray:
        """The trials that the main figures count. As in the paper, probes are turned and level."""
        yaws, pitches = self.labelled_angles()
        return (yaws != 0) & (pitches == 0) | (not self.is_studio)

    def true_frontals(self) -> dict[Path, Path]:
        """For each probe that has one: the frontal shot of its own session."""
        shots = {(x.person, x.session): path for path, x in self.labels.items() if x.view == FRONT}
        sessions = {
            x.probe: (self.labels[x.probe].person, self.labels[x.probe].session)
            for x in self.trials
        }
        return {probe: shots[session] for probe, session in sessions.items() if session in shots}

    def among(self, people: Set[str]) -> Protocol:
        """Without anyone else. A fold that keeps under a quarter of a kind of pair goes too."""
        allowed = {path for path, label in self.labels.items() if label.person in people}
        trials = [x for x in self.trials if x.probe in allowed and x.reference in allowed]
        if not self.gallery:
            before, after = (Counter((x.fold, x.same) for x in xs) for xs in (self.trials, trials))
            thinned = {kind[0] for kind, count in before.items() if after[kind] < count / 4}
            trials = [trial for trial in trials if trial.fold not in thinned]
        return replace(self, trials=trials, gallery=tuple(x for x in self.gallery if x in allowed))

"""The paper's figures of faces: inputs that no model trained on, beside each model's output."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_data.base.errors import PictureError, UserError
from face_data.faces import FaceFinder
from face_data.faces.pose import Pose
from face_eval.cache import Cache, CachingFinder
from face_eval.options import Options
from face_eval.protocols.selection import Selection
from face_eval.protocols.trials import Protocol, Trial
from face_eval.reports import plots
from face_eval.scoring.embedding import Reader
from face_eval.trained_models import TrainedModel
from frontalize.results import Result

_ROW_DEGREES = {4: (45, 45, 30), 5: (75, 75, 90, 90), 8: (30, 60, 90)}
_LFW_ROWS, _LFW_DEGREES, _CFP_PEOPLE = 4, 30, 4
_TITLE_LETTERS = 18  # More would run into the next column.


class Input(NamedTuple):
    path: Path
    raw: Result  # Its face and yaw, before any model.


class FaceGrids:
    def __init__(
        self,
        whole: Protocol,
        models: Sequence[TrainedModel],
        options: Options,
        seed: int,
        finder: FaceFinder | None = None,
    ) -> None:
        """People come in an order that the seed decides, whatever the models make of them."""
        finder = finder or CachingFinder(Cache(options.cache))
        selection = Selection(whole, options.people, options.strangers, finder)
        self._protocol, _ = selection.unseen(models)
        self._reader = Reader(self._protocol, options.pose or Pose(), finder)
        self._models = [x for x in models if x.has_outputs]
        self._titles = [x.name[-_TITLE_LETTERS:] for x in self._models]
        self._trials = [trial for trial in self._protocol.trials if trial.same]
        random.Random(seed).shuffle(self._trials)
        self._shown: set[str] = set()

    def draw(self, figure: int) -> np.ndarray:
        if self._protocol.is_studio and figure in _ROW_DEGREES:
            return self._studio(_ROW_DEGREES[figure])
        if (figure, self._protocol.name) == (6, "lfw"):
            turned = (x for x, _ in self._unshown(self._trials, _LFW_DEGREES))
            faces = [x for _, x in zip(range(_LFW_ROWS), turned, strict=False)]
            rows = [self._outputs(face) for face in faces]
            titles = [f"{abs(x.raw.yaw_degrees):.0f}°" for x in faces]
            return plots.grid(rows, titles, ["Input", *self._titles])
        if (figure, self._protocol.name) == (7, "cfp_fp"):
            pairs = zip(range(_CFP_PEOPLE), self._unshown(self._trials), strict=False)
            columns = [self._outputs(x) for _, (probe, front) in pairs for x in (front, probe)]
            titles = ["Frontal", "Profile"] * (len(columns) // 2)
            names = ["Input", *(title[-8:] for title in self._titles)]
            return plots.grid(list(zip(*columns, strict=True)), names, titles)
        needed = {6: "lfw", 7: "cfp_fp"}.get(figure, "Multi-PIE, london or pointing04")
        raise UserError(f"Figure {figure} needs {needed}, not {self._protocol.name}")

    def _studio(self, degrees: Sequence[int]) -> np.ndarray:
        """A row for each yaw, or for the nearest that the set has, with the true frontal face."""
        labels, fronts = self._protocol.labels, self._protocol.true_frontals()
        by_yaw: dict[float, list[Trial]] = {}
        for trial in self._trials:
            if (x := labels[trial.probe]).yaw_degrees and not x.pitch_degrees:
                truth = fronts.get(trial.probe, trial.reference)
                by_yaw.setdefault(abs(x.yaw_degrees), []).append(Trial(trial.probe, truth))
        rows, titles = [], []
        for wanted in degrees:
            yaw = min(sorted(by_yaw), key=lambda yaw: abs(yaw - wanted))
            if self._shown >= {labels[trial.probe].person for trial in by_yaw[yaw]}:
                self._shown.clear()
            if found := next(self._unshown(by_yaw[yaw]), None):
                rows.append([*self._outputs(found[0]), found[1].raw.aligned])
                titles.append(f"{yaw:g}°")
        return plots.grid(rows, titles, ["Input", *self._titles, "Truth"])

    def _unshown(
        self, trials: list[Trial], least_degrees: float = 0
    ) -> Iterator[tuple[Input, Input]]:
        """The probes and references of people not shown yet."""
        for trial in trials:
            if (person := self._protocol.labels[trial.probe].person) in self._shown:
                continue
            try:
                if abs((probe := self._input(trial.probe)).raw.yaw_degrees) < least_degrees:
                    continue
                reference = self._input(trial.reference)
            except PictureError:
                continue
            self._shown.add(person)
            yield probe, reference

    def _input(self, path: Path) -> Input:
        return Input(path, self._reader(path))

    def _outputs(self, given: Input) -> list[np.ndarray]:
        """An output that is missing is white."""
        outputs = (self._reader.outputs(model, [given])[0] for model in self._models)
        blank = np.full_like(given.raw.aligned, 255)
        return [given.raw.aligned, *(blank if x is None else x for x in outputs)]

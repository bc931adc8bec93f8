"""G_pose: where the yaw that a model is given comes from. The crop never depends on the choice."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from absl import flags

from face_data.base import cli
from face_data.base.errors import PictureError, UserError
from face_data.faces.six_point import SixPoint

NETWORK, SIX_POINT, LABELS = "network", "six_point", "labels"
_TURNED_DEGREES, _CLEARLY_TURNED_DEGREES, _MAX_GAP_DEGREES = 20, 30, 50
_LEAST_RATIO = 0.1  # Of a given yaw to the estimate.


class Pose:
    def __init__(self, name: str = NETWORK, face_landmarker: Path | None = None) -> None:
        if (name == SIX_POINT) != bool(face_landmarker):
            raise UserError(
                f"--pose={SIX_POINT} and --face_landmarker=face_landmarker.task need each other"
            )
        self.name = name
        self._six_point = SixPoint(face_landmarker) if face_landmarker else None

    def __call__(self, crop: np.ndarray, label_degrees: float = math.nan) -> float:
        """This source's yaw for an aligned crop, or NaN where the network's is to be used."""
        if self._six_point:
            return self._six_point(crop)
        return float(np.clip(label_degrees, -90, 90)) if self.name == LABELS else math.nan

    def require_labels(self, labels: Sequence[float]) -> None:
        if self.name == LABELS and np.isnan(labels).all():
            raise UserError(f"--pose={LABELS} needs yaw labels, and this data set has none")


def require_agreement(labels: Sequence[float], estimates: Sequence[float]) -> None:
    """Refuse labels whose sign or unit is not this project's, going by the network's estimates."""
    pairs = zip(labels, estimates, strict=True)
    ratios = [a / b for a, b in pairs if abs(b) >= _CLEARLY_TURNED_DEGREES and not math.isnan(a)]
    if len(ratios) >= 3 and (ratio := np.median(ratios)) < _LEAST_RATIO:
        raise UserError(
            f"the yaw labels are {ratio:.2f} times what the pictures show. Give degrees, positive "
            f"when the face points to the picture's right, or use --pose={NETWORK}"
        )


def require_plausible(given: float, estimate: float) -> None:
    """The same for one face, whose yaw the user gave."""
    if abs(estimate) >= _TURNED_DEGREES and given / estimate < _LEAST_RATIO:
        fault = "in radians" if abs(given) <= math.pi / 2 else "of the wrong sign"
        cause = f"it may be {fault}. Give degrees, positive to the picture's right"
    elif abs(given - estimate) > _MAX_GAP_DEGREES:
        cause = "it may be another photo's"
    else:
        return
    raise PictureError(
        "bad_yaw", f"the yaw is given as {given:g}, but the face shows {estimate:.0f}; {cause}"
    )


class PoseFlags:
    def __init__(self, *names: str) -> None:
        self._name = flags.DEFINE_enum("pose", None, names, "Where the yaw comes from.")
        self._model = flags.DEFINE_string("face_landmarker", None, "MediaPipe's .task file.")

    @property
    def face_landmarker(self) -> Path | None:
        return cli.optional_path(self._model.value)

    def open(self, *, landmarker_has_other_use: bool = False) -> Pose | None:
        """None if the flags were left out."""
        name, model = self._name.value, self.face_landmarker
        model = None if landmarker_has_other_use and name != SIX_POINT else model
        return Pose(name or NETWORK, model) if name or model else None

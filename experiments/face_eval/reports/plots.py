"""Charts and grids of faces, as uint8 RGB pictures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from face_data.faces.alignment import FACE_SIDE

_DPI, _CHART_INCHES = 100, (5.9, 4)
_GAP, _LEFT, _TOP = 4, 60, 36  # Pixels.


def roc(false_accept_rates: Sequence[float], curves: Mapping[str, Sequence[float]]) -> np.ndarray:
    figure = Figure(_CHART_INCHES, _DPI, layout="constrained")
    axes = figure.subplots()
    for name, rates in curves.items():
        axes.plot(false_accept_rates, rates, label=name)
    axes.set(xscale="log", xlabel="False accept rate", ylabel="True accept rate")
    axes.grid(alpha=0.3)
    axes.legend()
    return _pixels(figure)


def accuracy_by_yaw(rows: Mapping[str, Mapping[str, Any]]) -> np.ndarray:
    """Each row maps a yaw's name to an estimate."""
    figure = Figure(_CHART_INCHES, _DPI, layout="constrained")
    axes = figure.subplots()
    for number, (name, estimates) in enumerate(rows.items()):
        value, low, high = np.array([[*x.values()] for x in estimates.values()]).T
        places = np.arange(len(value)) + 0.08 * (number - (len(rows) - 1) / 2)
        errors = np.maximum([value - low, high - value], 0)
        axes.errorbar(places, value, errors, marker="o", capsize=2, elinewidth=0.8, label=name)
        axes.set_xticks(range(len(value)), list(estimates))
    axes.set(xlabel="Yaw", ylabel="Accuracy (%)")
    axes.grid(alpha=0.3)
    axes.legend()
    return _pixels(figure)


def grid(
    faces: Sequence[Sequence[np.ndarray]], rows: Sequence[str], columns: Sequence[str]
) -> np.ndarray:
    """Rows of 128 px faces at their own size, with titles to the left and above."""
    step = FACE_SIDE + _GAP
    width, height = _LEFT + step * len(columns), _TOP + step * len(rows)
    figure = Figure(((width + 0.5) / _DPI, (height + 0.5) / _DPI), _DPI)
    style: dict[str, Any] = {"size": 8, "ha": "center", "va": "center", "parse_math": False}
    for column, title in enumerate(columns):
        x = _LEFT + column * step + FACE_SIDE / 2
        figure.text(x / width, 1 - _TOP / 2 / height, title, **style)
    for row, (title, its_faces) in enumerate(zip(rows, faces, strict=True)):
        y = height - _TOP - row * step - FACE_SIDE
        figure.text(_LEFT / 2 / width, (y + FACE_SIDE / 2) / height, title, **style)
        for column, face in enumerate(its_faces):
            figure.figimage(face, _LEFT + column * step, y)
    return _pixels(figure)


def _pixels(figure: Figure) -> np.ndarray:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]

"""Score detection, yaw and likeness on the London Set's listed people. Prints JSON.

python experiments/score_london.py --source=london --people=test_people.csv \\
    --judge=mobilefacenet.onnx [--model=EXPORT]

The gallery is each person's neutral frontal photo: raw, or for one score frontalized too.
Every picture is aligned afresh for the judge. A probe with no face found counts as an error.
`others_beaten` is the share of other people that a frontalized probe is further from than from its
own person: 50 by chance.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from absl import flags

import frontalize
from face_data import cli, people, pictures, sources
from face_data.errors import PictureError
from face_data.sources import FRONT

if TYPE_CHECKING:
    from face_core.frontalizer import Frontalizer

Looks = dict[Path, tuple[np.ndarray, float] | None]

# Where ArcFace's 112 px crop puts the five points.
ARCFACE = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]])

flags.DEFINE_string("source", None, "The London Set's folder.", required=True)
flags.DEFINE_string("people", None, "A CSV file of the people to score.", required=True)
flags.DEFINE_string("judge", None, "An ONNX recogniser: RGB 0-255, NCHW, 112 px.", required=True)
flags.DEFINE_string("model", None, "An export, in place of the shipped model.")
flags.DEFINE_integer("degrees", 90, "The probes' yaw: 45 or 90.")
FLAGS = flags.FLAGS


class Judge:
    def __init__(self, onnx: str, frontalizer: Frontalizer) -> None:
        self._network, self._finder = cv2.dnn.readNetFromONNX(onnx), frontalizer.finder

    def look(self, picture: np.ndarray) -> tuple[np.ndarray, float] | None:
        """The unit embedding and the yaw of a picture's face."""
        try:
            face = self._finder(picture, centred=True)
        except PictureError:
            return None
        # As InsightFace aligns, black where the picture ends. That matters: its crop reaches above
        # a 128 px face, and a replicated border there lowers rank-1 (docs/model-cards.md).
        patch = cv2.warpAffine(picture, _least_squares(face.picture_points), (112, 112))
        self._network.setInput(patch.transpose(2, 0, 1)[None].astype(np.float32))
        embedding = self._network.forward().ravel()
        return embedding / np.linalg.norm(embedding), face.yaw_degrees


def _least_squares(points: np.ndarray) -> np.ndarray:
    """The similarity that takes five points nearest to ArcFace's."""
    ours, theirs = points @ (1, 1j), ARCFACE @ (1, 1j)
    turn, shift = np.linalg.lstsq(np.column_stack([ours, np.ones(5)]), theirs)[0]
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def main(_: list[str]) -> None:
    labels = sources.scan("london", cli.path(FLAGS.source))[0]
    chosen = people.listed(cli.path(FLAGS.people), "london", {x.person for x in labels.values()})
    labels = {path: label for path, label in labels.items() if label.person in chosen}
    frontalizer = frontalize.load(FLAGS.model)
    judge = Judge(FLAGS.judge, frontalizer)
    fronts = {x.person: p for p, x in labels.items() if (x.view, x.sitting) == (FRONT, "neutral")}
    probes = [path for path, label in labels.items() if abs(label.yaw_degrees) == FLAGS.degrees]
    paths = [*fronts.values(), *probes]
    results = zip(paths, frontalizer.many(paths), strict=True)
    found = {path: result for path, result in results if not isinstance(result, PictureError)}
    raw = {path: judge.look(pictures.read(path)) for path in paths}
    frontal = {path: judge.look(result.frontal) for path, result in found.items()}

    def rivals(probe_looks: Looks, gallery_looks: Looks) -> np.ndarray:
        """For each probe, how many other people's photos are as close to it as its own."""

        def closeness(probe: Path, front: Path) -> float:
            a, b = probe_looks.get(probe), gallery_looks.get(front)
            return float(a[0] @ b[0]) if a and b else -1.0

        table = np.array([[closeness(p, front) for front in fronts.values()] for p in probes])
        own = np.array([closeness(p, fronts[labels[p].person]) for p in probes])
        return np.sum(table >= own[:, None], 1) - 1

    ahead = rivals(frontal, raw)
    # One person's probes are not independent, so the interval is taken over people.
    beaten = 100 - 100 * ahead / (len(fronts) - 1)
    by_person = [beaten[[labels[p].person == who for p in probes]].mean() for who in fronts]
    yaws = [found[p].yaw_degrees * np.sign(labels[p].yaw_degrees) for p in probes if p in found]
    left = [abs(seen[1]) if (seen := frontal.get(path)) else 90 for path in probes]
    scores = {
        "people": len(fronts),
        "probes": len(probes),
        "found": len(yaws),
        "right_way": sum(yaw > 0 for yaw in yaws),
        "smallest_yaw_degrees": min(yaws),
        "median_yaw_degrees": np.median(yaws),
        "median_yaw_left_degrees": np.median(left),
        "rank_1_raw": 100 * np.mean(rivals(raw, raw) == 0),
        "rank_1_frontalized": 100 * np.mean(ahead == 0),
        "rank_1_both_frontalized": 100 * np.mean(rivals(frontal, frontal) == 0),
        "others_beaten": np.mean(by_person),
        "others_beaten_standard_error": np.std(by_person, ddof=1) / np.sqrt(len(by_person)),
    }
    print(json.dumps({name: round(float(value), 1) for name, value in scores.items()}, indent=1))


if __name__ == "__main__":
    cli.run(main)

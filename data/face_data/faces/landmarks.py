"""Five points, the yaw and the pitch of a face, from a small network of this project's own.

MTCNN's points face the wrong way on some profiles, and no formula on five points reads a true
profile as 90 degrees. `experiments/landmarks` trains this network.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from face_data.base import litert, weight_files
from face_data.faces import alignment
from face_data.faces.mtcnn import box_to_picture, quarter_turned, square
from face_data.media.pyramid import Pyramid

SIDE = 64
WEIGHTS = Path(__file__).parent / "weights" / "landmarks.npz"
PITCH_WEIGHTS, GRAPH = WEIGHTS.with_name("pitch.npz"), WEIGHTS.with_name("landmarks_graph.npz")

_MIDDLE = (SIDE - 1) / 2
_BOX_GROWTH = 1.3
_REFINEMENTS = 2


def frame_of_box(box: np.ndarray) -> np.ndarray:
    """The network's first view of a face, as the (2, 3) similarity from patch to picture."""
    return box_to_picture(square(box[None], _BOX_GROWTH)[0], SIDE)


def frame_of_points(points: np.ndarray) -> np.ndarray:
    """Its later views, upright and to scale, so that the result hardly depends on the box."""
    return cv2.invertAffineTransform(alignment.upright(points, (_MIDDLE, 24), 17))


def weights() -> dict[str, np.ndarray]:
    pitch = {f"pitch/{name}": x for name, x in weight_files.read(PITCH_WEIGHTS).items()}
    return weight_files.read(WEIGHTS) | pitch


class Landmarks(NamedTuple):
    points: np.ndarray  # (5, 2), in the picture's pixels.
    yaw_degrees: float
    # Positive upwards: how far the line from eyes to mouth leans out of the picture's plane. That
    # is the part of a tilt which alignment cannot undo; in profile there is none.
    pitch_degrees: float


class Landmarker:
    def __init__(self) -> None:
        self._network = litert.assemble(GRAPH, weights())

    def __call__(self, pyramid: Pyramid, box: np.ndarray, quarter_turns: int = 0) -> Landmarks:
        frame = alignment.chained(quarter_turned(SIDE, SIDE, quarter_turns), frame_of_box(box))
        landmarks = self._predict(pyramid, frame)
        for _ in range(_REFINEMENTS):
            landmarks = self.refine(pyramid, landmarks.points)
        return landmarks

    def refine(self, pyramid: Pyramid, points: np.ndarray) -> Landmarks:
        """Read a face whose points are roughly known."""
        return self._predict(pyramid, frame_of_points(points))

    def _predict(self, pyramid: Pyramid, frame: np.ndarray) -> Landmarks:
        """The mean prediction for a patch and its mirror image, so that no side is favoured."""
        patch = pyramid.patch(frame, SIDE)
        outputs = self._network.serve(patches=np.array([patch, patch[:, ::-1]], np.float32))
        points, yaw, pitch = outputs["points"], outputs["yaw"], outputs["pitch"]
        return Landmarks(
            alignment.transform(frame, (points[0] + alignment.mirror_points(points[1], SIDE)) / 2),
            float(np.clip((yaw[0] - yaw[1]) / 2, -90, 90)),
            float(pitch.mean()),
        )

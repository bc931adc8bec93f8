"""Label faces with five points and a yaw, for `train.py`. The points are model-labelled.

python experiments/landmarks/label.py --london=DIR --pointing04=DIR --cfp=DIR --lfw=DIR \\
    --exclude=experiments/test_people.csv --yunet=yunet_n.onnx --output=labels.npz
"""

import functools
import threading
from pathlib import Path

import cv2
import numpy as np
from absl import flags
from tqdm import tqdm

from face_data.base import cli, parallel
from face_data.base.errors import PictureError
from face_data.datasets import people, registry
from face_data.datasets.labels import Label
from face_data.faces import alignment, mtcnn, selection
from face_data.media import images
from face_data.media.pyramid import Pyramid

DATASETS = ("london", "pointing04", "cfp", "lfw")
CFP_PROFILE_DEGREES = 85  # CFP says only that they are profiles; five points read them as 50.
SIDE = 160
GROWTH = 2.0  # The stored patch's side over the box's: room for turning and shifting it.

for _name in DATASETS:
    flags.DEFINE_string(_name, None, f"The {_name} folder.", required=True)
flags.DEFINE_string("exclude", None, "CSV file of people to leave out.", required=True)
flags.DEFINE_string("yunet", None, "YuNet-n as an ONNX file.", required=True)
flags.DEFINE_string("output", None, "The .npz file to write.", required=True)
FLAGS = flags.FLAGS


class Teachers:
    """YuNet, which faces the right way, averaged with MTCNN where the two agree."""

    def __init__(self, yunet: str) -> None:
        self._mtcnn = mtcnn.Detector()
        self._yunet = cv2.FaceDetectorYN.create(yunet, "", (SIDE, SIDE), 0.4)
        self._lock = threading.Lock()

    def __call__(self, path: Path) -> dict[str, np.ndarray] | None:
        """A patch with its box and points, or None where YuNet contradicts itself."""
        pyramid = Pyramid(images.read(path))
        try:
            found = selection.main_face(self._mtcnn, pyramid, centred=True)
        except PictureError:
            return None
        frame = mtcnn.box_to_picture(mtcnn.square(found.box[None], GROWTH)[0], SIDE)
        patch, to_patch = pyramid.patch(frame, SIDE), cv2.invertAffineTransform(frame)
        straight, mirrored = self._ask_yunet(patch), self._ask_yunet(patch[:, ::-1])
        if straight is None or mirrored is None:
            return None
        mirrored = alignment.mirror_points(mirrored, SIDE)
        if _distance(straight, mirrored) > 0.2:
            return None
        yunet, detected = (straight + mirrored) / 2, alignment.transform(to_patch, found.points)
        return {
            "patch": patch,
            "box": alignment.transform(to_patch, found.box.reshape(2, 2)).ravel(),
            "points": (yunet + detected) / 2 if _distance(yunet, detected) < 0.25 else yunet,
            "shape": _shape(yunet),
        }

    def _ask_yunet(self, patch: np.ndarray) -> np.ndarray | None:
        with self._lock:
            _, found = self._yunet.detect(cv2.cvtColor(patch, cv2.COLOR_RGB2BGR))
        if found is None:
            return None
        points = found[:, 4:14].reshape(-1, 5, 2)
        return min(points, key=lambda five: np.linalg.norm(five.mean(0) - SIDE / 2))


def _distance(points: np.ndarray, others: np.ndarray) -> float:
    """The mean gap between two sets of points, in eye-to-mouth distances."""
    to_units = functools.partial(alignment.transform, alignment.upright(points, (0, 0), 1))
    return float(np.linalg.norm(to_units(points) - to_units(others), axis=1).mean())


def _shape(points: np.ndarray) -> np.ndarray:
    """Features that change sign with the yaw: odd powers of a five-point estimate of it."""
    x = alignment.transform(alignment.upright(points, (0, 0), 1), points)[:, 0]
    angle = np.arctan2(x[2] / 0.45, (x[1] - x[0] + x[4] - x[3]) / 1.65)
    return np.array([angle, angle**3, angle**5])


def _stated_yaw(label: Label, angle: float) -> float | None:
    """The data set's own yaw: NaN if it has none, None if the points' `angle` contradicts it."""
    yaw = np.sign(angle) * CFP_PROFILE_DEGREES if label.view == "profile" else label.yaw_degrees
    return None if abs(yaw) >= 60 and np.sign(yaw) * np.degrees(angle) < 35 else yaw


def _fill_in_yaw(shape: np.ndarray, yaw: np.ndarray, studio: np.ndarray) -> np.ndarray:
    """Give photos without a yaw that of a regression, fitted to the studios' angles."""
    fitted = np.clip(shape @ np.linalg.lstsq(shape[studio], yaw[studio])[0], -90, 90)
    print(f"The regression is {np.abs(fitted - yaw)[studio].mean():.1f} degrees from the studios.")
    return np.where(np.isnan(yaw), fitted, yaw)


def main(_: list[str]) -> None:
    teachers, rows = Teachers(FLAGS.yunet), []
    for dataset in DATASETS:
        labels = registry.scan(dataset, cli.path(getattr(FLAGS, dataset)))[0]
        left_out = people.listed(Path(FLAGS.exclude), dataset, {x.person for x in labels.values()})
        paths = [path for path, label in labels.items() if label.person not in left_out]
        answers = tqdm(parallel.ordered_map(teachers, paths), dataset, len(paths), disable=None)
        for path, row in zip(paths, answers, strict=True):
            if row is not None and (yaw := _stated_yaw(labels[path], row["shape"][0])) is not None:
                rows.append(row | {"yaw": np.array(yaw), "dataset": np.array(dataset)})
        print(f"{dataset}: {sum(r['dataset'] == dataset for r in rows)} of {len(paths)} labelled")
    columns = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
    studio = np.isin(columns["dataset"], ["london", "pointing04"])
    columns["yaw"] = _fill_in_yaw(columns["shape"], columns["yaw"], studio)
    np.savez(FLAGS.output, allow_pickle=False, **columns)


if __name__ == "__main__":
    cli.run(main)

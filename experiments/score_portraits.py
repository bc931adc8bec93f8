"""Score whole portraits as other software would see them. docs/model-cards.md has the method.

python experiments/score_portraits.py --judge=FILE --yunet=FILE --people=LIST \\
    --london=DIR --lfw=DIR --cfp=DIR [--model=EXPORT]
"""

import math
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from absl import flags

from face_data.base import cli, parallel, quiet_import
from face_data.base.errors import PictureError
from face_data.datasets import people, registry
from face_data.datasets.labels import FRONT, Label
from face_data.media import images
from frontalize.pipeline import Frontalizer
from frontalize.requests import Request

for name in ("london", "lfw", "cfp"):
    flags.DEFINE_string(name, None, "That data set's folder.", required=True)
flags.DEFINE_string("judge", None, "The recogniser.", required=True)
flags.DEFINE_string("yunet", None, "YuNet's ONNX file.", required=True)
flags.DEFINE_string("people", None, "A CSV file (dataset, person) of whom to score.", required=True)
flags.DEFINE_string("model", "shipped", "An export, or shipped.")
FLAGS = flags.FLAGS

_GREY, _YUNET_SIDE, _MARGIN = (128, 128, 128), 256, 32
_GALLERY_DEGREES, _PROBE_DEGREES = 12, 20  # Of LFW's photos.
_NOSE_DEPTH = 0.5  # In distances between the eyes.


class Seen(NamedTuple):
    embedding: np.ndarray
    yaw_degrees: float


class Scorer:
    def __init__(self, frontalizer: Frontalizer, judge: str, yunet: Path) -> None:
        from face_core.recognisers import judges

        self._frontalizer, self._judge = frontalizer, judges.load(judge)
        self._yunet = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), 0.3)
        self._lock = threading.Lock()

    def tests(
        self, labels: Mapping[str, Mapping[Path, Label]]
    ) -> Iterator[tuple[str, dict[str, Path], dict[Path, str]]]:
        """Each test's name, its gallery by person, and its probes with their people."""
        london = labels["london"].items()
        gallery = {x.person: p for p, x in london if (x.view, x.session) == (FRONT, "neutral")}
        for yaw in (45, 90):
            probes = {p: x.person for p, x in london if abs(x.yaw_degrees) == yaw}
            yield f"London at {yaw}", gallery, probes
        lfw = labels["lfw"]
        yaws = dict(zip(lfw, parallel.ordered_map(self._yaw, lfw), strict=True))
        frontal = [p for p in sorted(lfw, key=yaws.__getitem__) if yaws[p] <= _GALLERY_DEGREES]
        gallery = {lfw[p].person: p for p in reversed(frontal)}
        turned = (p for p in lfw if _PROBE_DEGREES < yaws[p] <= 90 and lfw[p].person in gallery)
        yield f"LFW beyond {_PROBE_DEGREES}", gallery, {p: lfw[p].person for p in turned}
        cfp = labels["cfp"].items()
        gallery = {x.person: p for p, x in cfp if (x.view, p.stem) == ("frontal", "01")}
        probes = {p: x.person for p, x in cfp if x.view == "profile" and p.stem in ("01", "02")}
        yield "CFP's profiles", gallery, probes

    def row(self, gallery: Mapping[str, Path], probes: Mapping[Path, str]) -> str:
        """Only people and probes whose faces YuNet finds in the raw photos are counted."""
        known = dict(zip(gallery, parallel.ordered_map(self._raw, gallery.values()), strict=True))
        found = {person: x.embedding for person, x in known.items() if x}
        raws = dict(zip(probes, parallel.ordered_map(self._raw, probes), strict=True))
        paths = [path for path, person in probes.items() if raws[path] and person in found]
        own = np.array([list(found).index(probes[path]) for path in paths])
        text = f"{len(paths)} probes, {len(found)} people"
        outputs = list(parallel.ordered_map(self._portrait, paths))
        for kind, seen in ("raw", [raws[path] for path in paths]), ("portraits", outputs):
            nothing = np.zeros_like(next(iter(found.values())))
            cosines = (
                np.array([x.embedding if x else nothing for x in seen])
                @ np.array([*found.values()]).T
            )
            right = (cosines.argmax(1) == own) & cosines.any(1)
            yaw = np.median([abs(x.yaw_degrees) for x in seen if x])
            mean = cosines[np.arange(len(own)), own].mean()
            text += f"; {kind}: rank-1 {100 * right.mean():.1f}, cosine {mean:.3f}, yaw {yaw:.1f}"
        return text

    def _yaw(self, path: Path) -> float:
        try:
            return abs(self._frontalizer.finder(path, centred=True).yaw_degrees)
        except PictureError:
            return math.inf

    def _raw(self, path: Path) -> Seen | None:
        return self._seen(images.read(path))

    def _portrait(self, path: Path) -> Seen | None:
        try:
            (result,) = self._frontalizer.process(Request(path, centred=True))
        except PictureError:
            return None
        return self._seen(result.portrait(background=_GREY) if result.head else result.frontal)

    def _seen(self, picture: np.ndarray) -> Seen | None:
        """The face nearest to the picture's middle."""
        scale = min(_YUNET_SIDE / max(picture.shape), 1)
        small = cv2.resize(picture[..., ::-1], None, None, scale, scale, cv2.INTER_AREA)
        padded = np.pad(small, [(_MARGIN, _MARGIN)] * 2 + [(0, 0)], constant_values=_GREY[0])
        with self._lock:
            self._yunet.setInputSize(padded.shape[1::-1])
            faces = self._yunet.detect(padded)[1]
        if faces is None:
            return None
        offsets = faces[:, :2] + faces[:, 2:4] / 2 - np.divide(padded.shape[1::-1], 2)
        points = (faces[np.hypot(*offsets.T).argmin(), 4:14].reshape(5, 2) - _MARGIN) / scale
        return Seen(self._judge.embedding(picture, points), _yaw_of(points))


def _yaw_of(points: np.ndarray) -> float:
    """By how far the nose's tip lies aside from the line between the eyes and the mouth."""
    left, right, nose, *mouth = points @ (1, 1j)
    eyes = (left + right) / 2
    across = -1j * (np.mean(mouth) - eyes)
    aside, apart = (((x) / across).real for x in (nose - eyes, right - left))
    return math.degrees(math.atan2(aside, _NOSE_DEPTH * abs(apart)))


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from face_eval import trained_models

    labels = {}
    for dataset in ("london", "lfw", "cfp"):
        whole = registry.scan(dataset, cli.path(getattr(FLAGS, dataset)))[0]
        chosen = people.listed(cli.path(FLAGS.people), dataset, {x.person for x in whole.values()})
        labels[dataset] = {path: x for path, x in whole.items() if x.person in chosen}
    model = trained_models.load(FLAGS.model).frontalize
    assert model
    scorer = Scorer(Frontalizer(model), FLAGS.judge, cli.path(FLAGS.yunet))
    for test, gallery, probes in scorer.tests(labels):
        print(f"{test}: {scorer.row(gallery, probes)}", flush=True)


if __name__ == "__main__":
    cli.run(main)

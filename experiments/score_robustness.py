"""Count how many of London's turned photos are found and recognised when they are hard to see.

python experiments/score_robustness.py --london=DIR --people=LIST --judge=FILE [--faceless=DIR]
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from absl import flags

import frontalize
from face_data.base import cli, quiet_import
from face_data.datasets import people, registry
from face_data.media import images

flags.DEFINE_string("london", None, "That data set's folder.", required=True)
flags.DEFINE_string("people", None, "A CSV file (dataset, person) of whom to score.", required=True)
flags.DEFINE_string("judge", None, "The recogniser.", required=True)
flags.DEFINE_string("faceless", None, "A folder of pictures without a human face.")
FLAGS = flags.FLAGS

CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "grey": partial(cv2.transform, m=np.array([[0.299, 0.587, 0.114]] * 3)),
    "12% brightness": partial(cv2.convertScaleAbs, alpha=0.12),
    "faded to 15% contrast": partial(cv2.convertScaleAbs, alpha=0.15, beta=150),
    **{f"turned by {90 * turns} degrees": partial(np.rot90, k=turns) for turns in (1, 2, 3)},
}


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from face_core.recognisers import judges

    judge, frontalizer = judges.load(FLAGS.judge), frontalize.load()
    labels = registry.scan("london", cli.path(FLAGS.london))[0]
    chosen = people.listed(cli.path(FLAGS.people), "london", {x.person for x in labels.values()})
    labels = {path: x for path, x in labels.items() if x.person in chosen}
    gallery = {
        x.person: judge.embedding(images.read(path), frontalizer.finder(path).picture_points)
        for path, x in labels.items()
        if (x.session, x.yaw_degrees) == ("neutral", 0)
    }
    probes = {path: x for path, x in labels.items() if x.yaw_degrees}
    for name, change in CHANGES.items():
        results = frontalizer.many(change(images.read(path)) for path in probes)
        found, right = 0, 0
        for label, result in zip(probes.values(), results, strict=True):
            if isinstance(result, frontalize.Result):
                found += 1
                if abs(label.yaw_degrees) == 45:
                    portrait = result.portrait()
                    points = frontalizer.finder(portrait, centred=True).picture_points
                    embedding = judge.embedding(portrait, points)
                    right += max(gallery, key=lambda x: gallery[x] @ embedding) == label.person
        print(
            f"{name}: {found} of {len(probes)} found, rank-1 at 45 {200 * right / len(probes):.1f}"
        )
    if FLAGS.faceless:
        paths = list(images.find(cli.path(FLAGS.faceless)))
        outcomes = zip(paths, frontalizer.many(paths), strict=True)
        false = [path.name for path, x in outcomes if isinstance(x, frontalize.Result)]
        print(f"False faces in {len(false)} of {len(paths)} pictures: {false}")


if __name__ == "__main__":
    cli.run(main)

"""The yaw's mean error, in degrees, on the listed people of Pointing'04.

python experiments/landmarks/score.py --source=pointing04 --people=test_people.csv
"""

from __future__ import annotations

import numpy as np
from absl import flags

from face_data import cli, parallel, people, pictures, sources
from face_data.faces import FaceFinder

flags.DEFINE_string("source", None, "The Pointing'04 folder.", required=True)
flags.DEFINE_string("people", None, "A CSV file of the people to score.", required=True)
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    labels = sources.scan("pointing04", cli.path(FLAGS.source))[0]
    everyone = {label.person for label in labels.values()}
    chosen = people.listed(cli.path(FLAGS.people), "pointing04", everyone)
    paths = [path for path, label in labels.items() if label.person in chosen]
    finder = FaceFinder()
    faces = parallel.ordered_map(lambda path: finder(pictures.read(path), centred=True), paths)
    truth = np.array([labels[path].yaw_degrees for path in paths])
    errors = np.abs([face.yaw_degrees for face in faces] - truth)
    for low, high in ((0, 30), (45, 60), (75, 90)):
        band = errors[(low <= abs(truth)) & (abs(truth) <= high)]
        print(f"{low}-{high}: {band.mean():.1f} over {len(band)} pictures")


if __name__ == "__main__":
    cli.run(main)

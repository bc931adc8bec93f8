"""The mean errors of yaw and pitch, in degrees, on the listed people of Pointing'04.

python experiments/landmarks/score.py --source=pointing04 \\
    --people=experiments/test_people.csv [--pose=six_point --face_landmarker=face_landmarker.task]
"""

import numpy as np
from absl import flags

from face_data.base import cli, parallel
from face_data.datasets import people, registry
from face_data.faces import FaceFinder, pose
from face_data.media import images

flags.DEFINE_string("source", None, "The Pointing'04 folder.", required=True)
flags.DEFINE_string("people", None, "A CSV file of the people to score.", required=True)
POSE = pose.PoseFlags(pose.NETWORK, pose.SIX_POINT)
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    labels = registry.scan("pointing04", cli.path(FLAGS.source))[0]
    everyone = {label.person for label in labels.values()}
    chosen = people.listed(cli.path(FLAGS.people), "pointing04", everyone)
    paths = [path for path, label in labels.items() if label.person in chosen]
    finder = FaceFinder()
    faces = [*parallel.ordered_map(lambda path: finder(images.read(path), centred=True), paths)]
    estimate = POSE.open()
    yaws = [estimate(face.crop) if estimate else face.yaw_degrees for face in faces]
    truth = np.array([labels[path].yaw_degrees for path in paths])
    errors = np.abs(yaws - truth)
    for low, high in ((0, 30), (45, 60), (75, 90)):
        band = errors[(low <= abs(truth)) & (abs(truth) <= high)]
        missed = np.isnan(band).sum()
        print(f"Yaw {low}-{high}: {np.nanmean(band):.1f} on {len(band)} pictures, {missed} missed")
    tilts = np.radians([labels[path].pitch_degrees for path in paths])
    leans = np.degrees(np.arcsin(np.sin(tilts) * np.cos(np.radians(truth))))
    print(f"Pitch: {np.abs([face.pitch_degrees for face in faces] - leans).mean():.1f}")
    print(f"Pitch, answering 0: {np.abs(leans).mean():.1f}")


if __name__ == "__main__":
    cli.run(main)

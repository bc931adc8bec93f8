"""Label the sample portrait's head, and write the demo's photo: that head, turned.

python experiments/ship_sample.py --face_landmarker=FILE --segmenter=FILE
"""

import numpy as np
from absl import flags
from PIL import Image

from face_data.base import cli, quiet_import
from face_data.faces import FaceFinder
from face_data.heads.labels import labelled
from face_data.heads.mediapipe_labeller import MediaPipeLabeller
from frontalize import demo

flags.DEFINE_string("face_landmarker", None, "MediaPipe's .task file.", required=True)
flags.DEFINE_string("segmenter", None, "MediaPipe's selfie segmenter.", required=True)
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from face_data import sample_portrait

    labeller = MediaPipeLabeller(cli.path(FLAGS.face_landmarker), cli.path(FLAGS.segmenter))
    face = FaceFinder()(sample_portrait.photo())
    assert face.surroundings
    head = labelled(labeller, face.surroundings.head(0), face.points, 0, 0)
    assert head.pose.is_frontal, head.pose
    maps = {name: x.astype(np.float16) for name, x in head.geometry._asdict().items()}
    maps |= {"matte": head.pixels[..., 3], "points": head.points, "pose": np.array(head.pose)}
    np.savez_compressed(sample_portrait.LABELS, photo_points=face.picture_points, **maps)
    Image.fromarray(sample_portrait.turned(demo.DEGREES, 400)).save(demo.PHOTO, quality=95)


if __name__ == "__main__":
    cli.run(main)

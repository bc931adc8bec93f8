"""Turn photos of turned heads into 128 px frontal faces.

frontalize PHOTO_OR_FOLDER... --output_dir=out
frontalize clip.mp4 --every_seconds=0.5 --output_dir=out
frontalize --demo --output_dir=out

Exit status: 0 if all photos worked, 1 if some failed, 2 for a wrong call.
"""

from __future__ import annotations

from absl import flags

from face_data.base import cli, quiet_import
from face_data.faces import pose
from frontalize import api, batch, demo
from frontalize.inputs import InputOptions
from frontalize.models import AUTO, PRECISIONS

flags.DEFINE_string("output_dir", "out", "Where the faces and results.jsonl go. Default: out.")
flags.DEFINE_string("model", None, "An export to use in place of the shipped model.")
flags.DEFINE_bool("sheet", False, "Also write before_after.png.")
flags.DEFINE_bool("demo", False, "Frontalize a built-in portrait that is turned synthetically.")
flags.DEFINE_bool("all_faces", False, "Every face in a picture, and not only the largest.")
flags.DEFINE_bool("aligned", False, "The pictures are aligned faces already, of 128 or 160 px.")
flags.DEFINE_string("landmarks", None, "A CSV list of your own five points or yaws for the photos.")
flags.DEFINE_float("every_seconds", 1, "Between a video's sampled frames. Default: 1; 0 takes all.")
flags.DEFINE_enum("precision", AUTO, PRECISIONS, "Default: the fastest here.")
POSE = pose.PoseFlags(pose.NETWORK, pose.SIX_POINT)
FLAGS = flags.FLAGS


def frontalize(arguments: list[str]) -> int:
    paths, output_dir = demo.paths_or_demo(arguments, FLAGS.demo), cli.path(FLAGS.output_dir)
    landmarks, model = cli.optional_path(FLAGS.landmarks), cli.optional_path(FLAGS.model)
    options = InputOptions(FLAGS.all_faces, FLAGS.aligned, landmarks, FLAGS.every_seconds)
    yaw_source = POSE.open()
    quiet_import.import_tensorflow()
    frontalizer = api.load(model, pose=yaw_source, precision=FLAGS.precision)
    job = batch.Job(paths or [demo.write_photo(frontalizer, output_dir)], output_dir, options)
    return batch.summarise(api.records(job, frontalizer, FLAGS.sheet or FLAGS.demo), output_dir)


def main() -> None:
    cli.run(frontalize, takes_paths=True)


if __name__ == "__main__":
    main()

"""Turn photos of turned heads into 128 px frontal faces.

frontalize PHOTO_OR_FOLDER... --output_dir=out
frontalize --demo --output_dir=out

Exit status: 0 if all photos worked, 1 if some failed, 2 for a wrong call.
"""

from __future__ import annotations

from absl import flags

from face_core import jobs
from face_data import cli, pose
from frontalize import api

flags.DEFINE_string("output_dir", "out", "Where the faces and results.jsonl go. Default: out.")
flags.DEFINE_string("model", None, "An export to use in place of the shipped model.")
flags.DEFINE_bool("sheet", False, "Also write before_after.png.")
flags.DEFINE_bool("demo", False, "Frontalize a built-in portrait that is turned synthetically.")
POSE = pose.PoseFlags(pose.NETWORK, pose.SIX_POINT)
FLAGS = flags.FLAGS


def frontalize(arguments: list[str]) -> int:
    paths, output_dir = jobs.paths_or_demo(arguments, FLAGS.demo), cli.path(FLAGS.output_dir)
    frontalizer = api.load(cli.optional_path(FLAGS.model), pose=POSE.open())
    paths = paths or [jobs.demo_photo(frontalizer, output_dir)]
    records = api.run(paths, output_dir, frontalizer=frontalizer, sheet=FLAGS.sheet or FLAGS.demo)
    return jobs.conclude(records, output_dir)


def main() -> None:
    cli.run(frontalize, takes_paths=True)


if __name__ == "__main__":
    main()

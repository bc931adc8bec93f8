"""Align a data set's faces once and store them for training. Rerun the command to resume.

python -m face_data.prepare --dataset=london --source=DIR --output_dir=prepared/london
"""

from typing import Any

from absl import flags

from face_data.base import cli, quiet_import
from face_data.base.errors import UserError
from face_data.datasets.registry import SOURCES
from face_data.faces import pose
from face_data.faces.alignment import ALIGNED, LIGHT_CNN
from face_data.heads.labels import Labeller
from face_data.prepared.records import require_array_record

flags.DEFINE_enum("dataset", None, list(SOURCES), "How the source is laid out.", required=True)
flags.DEFINE_string("source", None, "The data set's folder, or the CSV list.", required=True)
flags.DEFINE_string("output_dir", None, "Where the prepared set goes.", required=True)
flags.DEFINE_string("exclude", None, "A CSV file (dataset, person) of people to leave out.")
flags.DEFINE_enum(
    "crop", ALIGNED, [ALIGNED, LIGHT_CNN, "celeba"], "The second is FI-GAN's; the third BEGAN's."
)
flags.DEFINE_enum("setting", None, ["1", "2"], "For Multi-PIE: whose training people to keep.")
POSE = pose.PoseFlags(pose.NETWORK, pose.SIX_POINT, pose.LABELS)
flags.DEFINE_string("segmenter", None, "MediaPipe's. With --face_landmarker, it labels the heads.")
FLAGS = flags.FLAGS


def _labeller() -> Labeller | None:
    if FLAGS.crop == "celeba":
        return None
    if FLAGS.segmenter and POSE.face_landmarker:
        from face_data.heads.mediapipe_labeller import MediaPipeLabeller

        return MediaPipeLabeller(POSE.face_landmarker, cli.path(FLAGS.segmenter))
    from frontalize import models

    return models.labeller()


def main(_: list[str]) -> None:
    both = FLAGS.segmenter and POSE.face_landmarker
    if not both and (FLAGS.segmenter or (POSE.face_landmarker and FLAGS.pose != pose.SIX_POINT)):
        raise UserError("to label heads, give both --face_landmarker and --segmenter")
    options: dict[str, Any] = {
        "setting": FLAGS.setting and int(FLAGS.setting),
        "pose": POSE.open(landmarker_has_other_use=bool(both)),
    }
    require_array_record()
    quiet_import.import_tensorflow()
    from face_data.prepared.build import prepare

    source, output = cli.path(FLAGS.source), cli.path(FLAGS.output_dir)
    exclude = cli.optional_path(FLAGS.exclude)
    manifest = prepare(
        FLAGS.dataset, source, output, exclude, FLAGS.crop, labeller=_labeller(), **options
    )
    print(f"{manifest['faces']} faces of {len(manifest['people'])} people in {FLAGS.output_dir}")
    if (source_of_yaws := manifest.get("pose", pose.NETWORK)) != pose.NETWORK:
        print(
            f"Yaws by {source_of_yaws}; the network's stands in for {manifest['yaws_by_network']}"
        )
    if exclude:
        print(f"People left out: {len(manifest['excluded_people'])}")
    if skipped := manifest["skipped"]:
        counts = ", ".join(f"{count} {reason}" for reason, count in sorted(skipped.items()))
        print(f"Pictures skipped: {counts} (see skipped.csv there)")


if __name__ == "__main__":
    cli.run(main)

"""Turn photos of turned heads into frontal portraits.

frontalize PHOTO_OR_FOLDER... --output_dir=out
frontalize photo.jpg --size=512 --background=transparent
frontalize left.jpg right.jpg --same_person
frontalize clip.mp4 --per_person
frontalize --demo --output_dir=out

Exit status: 0 if all photos worked, 1 if some failed, 2 for a wrong call.
"""

from absl import flags

from face_data.base import cli, quiet_import
from face_data.base.precisions import AUTO
from face_data.faces import pose
from face_data.faces.framings import FRAMINGS, PIXEL_RANGES
from frontalize import api, batch, demo, models, records
from frontalize.inputs import InputOptions
from frontalize.picture_options import CROPS, PictureOptions

flags.DEFINE_string("output_dir", "out", "Where the pictures and results.jsonl go. Default: out.")
flags.DEFINE_integer("size", None, "Of a portrait. Default: the photo's scale, 256 to 1024 px.")
flags.DEFINE_string("background", None, "photo (the default), transparent, or a colour.")
flags.DEFINE_enum("crop", None, CROPS, "head for the portrait, or face for the 128 px face.")
flags.DEFINE_string("model", None, "An export to use in place of the shipped model.")
flags.DEFINE_bool("sheet", False, "Also write before_after.png.")
flags.DEFINE_bool("sheet_mask", False, "The same, showing what was seen, mirrored and invented.")
flags.DEFINE_bool("demo", False, "Frontalize a built-in portrait that is turned synthetically.")
flags.DEFINE_bool("all_faces", False, "Every face in a picture, and not only the largest.")
flags.DEFINE_bool("aligned", False, "The pictures are aligned faces already, of 128 or 160 px.")
flags.DEFINE_string("landmarks", None, "A CSV list of your own five points or yaws for the photos.")
flags.DEFINE_float("every_seconds", 1, "Between a video's sampled frames. Default: 1; 0 takes all.")
flags.DEFINE_bool("per_person", False, "Follow the faces in a video, and write one portrait each.")
flags.DEFINE_bool("same_person", False, "All inputs show one person: fuse them into one portrait.")
flags.DEFINE_string("recogniser", None, "dlib or a file, by which --per_person joins tracks.")
flags.DEFINE_enum("recogniser_crop", None, list(FRAMINGS), "", module_name=cli.UNLISTED)
flags.DEFINE_enum("recogniser_pixels", None, list(PIXEL_RANGES), "", module_name=cli.UNLISTED)
flags.DEFINE_enum(
    "precision", AUTO, models.PRECISIONS, "The arithmetic. Default: the fastest here."
)
POSE = pose.PoseFlags(pose.NETWORK, pose.SIX_POINT)
FLAGS = flags.FLAGS


def frontalize(arguments: list[str]) -> int:
    paths, output_dir = demo.paths_or_demo(arguments, FLAGS.demo), cli.path(FLAGS.output_dir)
    landmarks, model = cli.optional_path(FLAGS.landmarks), cli.optional_path(FLAGS.model)
    yaw_source = POSE.open()
    sheet = FLAGS.sheet or FLAGS.demo
    pictures = PictureOptions(FLAGS.crop, FLAGS.size, FLAGS.background, sheet, FLAGS.sheet_mask)
    if models.needs_tensorflow(model, FLAGS.precision) or FLAGS.recogniser:
        quiet_import.import_tensorflow()
    described = FLAGS.recogniser, FLAGS.recogniser_crop, FLAGS.recogniser_pixels
    people = FLAGS.per_person, FLAGS.same_person, FLAGS.recogniser and models.recogniser(*described)
    options = InputOptions(FLAGS.all_faces, FLAGS.aligned, landmarks, FLAGS.every_seconds, *people)
    frontalizer = api.load(model, pose=yaw_source, precision=FLAGS.precision)
    job = batch.Job(paths or [demo.write_photo(output_dir)], output_dir, options)
    return records.summarise(api.records(job, frontalizer, pictures), output_dir)


def main() -> None:
    cli.run(frontalize, takes_paths=True)


if __name__ == "__main__":
    main()

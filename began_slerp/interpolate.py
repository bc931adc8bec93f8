"""Draw each face turning into its mirror image, as a strip and a GIF. The middle is frontal.

python -m began_slerp.interpolate PHOTO_OR_FOLDER... --output_dir=out
python -m began_slerp.interpolate --demo --output_dir=out
"""

from absl import flags

from began_slerp.settings import FITS
from face_core.flags import SettingFlags
from face_data.base import cli, quiet_import
from face_data.base.precisions import AUTO
from frontalize import demo, records

flags.DEFINE_string("output_dir", "out", "Where the pictures and results.jsonl go. Default: out.")
flags.DEFINE_string("workdir", None, "A run to use in place of the shipped model.")
flags.DEFINE_bool("demo", False, "Use a built-in portrait that is turned synthetically.")
flags.DEFINE_integer("frames", 10, "Default: 10. An odd number includes t = 0.5.", 2, 100)
FIT = SettingFlags("fit", FITS)
FLAGS = flags.FLAGS


def main(arguments: list[str]) -> int:
    paths, output_dir = demo.paths_or_demo(arguments, FLAGS.demo), cli.path(FLAGS.output_dir)
    how, workdir = FIT.resolve(), cli.optional_path(FLAGS.workdir)
    quiet_import.import_tensorflow()
    from began_slerp import loading
    from began_slerp.inversion import strips
    from began_slerp.inversion.pipeline import Pipeline

    networks, _ = loading.load(workdir, AUTO)
    interpolator = strips.interpolator(Pipeline(networks, how), FLAGS.frames)
    paths = paths or [demo.write_photo(output_dir)]
    return records.summarise(strips.draw(paths, output_dir, interpolator), output_dir)


if __name__ == "__main__":
    cli.run(main, takes_paths=True)

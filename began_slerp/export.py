"""Write the whole fit-and-Slerp pipeline, of a run or of the shipped model, as a SavedModel.

python -m began_slerp.export --workdir=runs/b --output_dir=exports/b
python -m began_slerp.export --shipped --output_dir=exports/began
"""

from began_slerp.settings import FITS
from face_core.flags import ExporterFlags, SettingFlags
from face_data.base import cli

FLAGS = ExporterFlags()
FIT = SettingFlags("fit", FITS)


def main(_: list[str]) -> None:
    how = FIT.resolve()
    workdir, output = FLAGS.open()
    from began_slerp import loading

    print(f"Exported step {loading.export(workdir, output, how)} to {output}")


if __name__ == "__main__":
    cli.run(main)

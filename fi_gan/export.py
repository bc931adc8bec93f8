"""Write a run's newest generator, or the shipped one, as a SavedModel and a LiteRT file.

python -m fi_gan.export --workdir=runs/a --output_dir=exports/a
python -m fi_gan.export --shipped --output_dir=exports/warp
"""

from face_core.flags import ExporterFlags
from face_data.base import cli

FLAGS = ExporterFlags()


def main(_: list[str]) -> None:
    workdir, output = FLAGS.open()
    from fi_gan import loading

    print(f"Exported step {loading.export(workdir, output)} to {output}")


if __name__ == "__main__":
    cli.run(main)

"""Write a run's newest generator, or the shipped one, as a SavedModel.

python -m fi_gan.export --workdir=runs/a --output_dir=exports/a
python -m fi_gan.export --shipped --output_dir=exports/warp
"""

from __future__ import annotations

from face_core.exporter import ExporterFlags
from face_data import cli

FLAGS = ExporterFlags()


def main(_: list[str]) -> None:
    workdir, output = FLAGS.open()
    from fi_gan import trained

    print(f"Exported step {trained.export(workdir, output)} to {output}")


if __name__ == "__main__":
    cli.run(main)

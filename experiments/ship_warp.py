"""Write a full-width warp run's generator as the package's weights file, with its record.

python experiments/ship_warp.py --workdir=runs/warp --output=frontalize/weights/warp.npz

Then run ship_graphs.py.
"""

from absl import flags

from face_data.base import cli, quiet_import, weight_files

flags.DEFINE_string("workdir", None, "The run.", required=True)
flags.DEFINE_string("output", None, "The .npz file; the record goes beside it.", required=True)
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from fi_gan import loading

    generator, provenance = loading.load(cli.path(FLAGS.workdir))
    weight_files.ship(cli.path(FLAGS.output), weight_files.by_path(generator), provenance)


if __name__ == "__main__":
    cli.run(main)

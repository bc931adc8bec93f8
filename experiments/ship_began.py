"""Write a BEGAN run's G, D and starter as the package's weights file, with its record.

python experiments/ship_began.py --workdir=runs/began --output=began_slerp/weights/began.npz
"""

from absl import flags

from face_data.base import cli, quiet_import, weight_files

WORKDIR = flags.DEFINE_string("workdir", None, "A run of began_slerp.train.", required=True)
OUTPUT = flags.DEFINE_string("output", None, "The .npz file to write.", required=True)


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from began_slerp import loading

    networks, provenance = loading.load(cli.path(WORKDIR.value))
    weight_files.ship(cli.path(OUTPUT.value), weight_files.by_path(*networks), provenance)


if __name__ == "__main__":
    cli.run(main)

"""Convert a Light CNN-29 checkpoint for --expert and --judge. Nothing in the file is run.

python -m face_core.convert_light_cnn --checkpoint=LightCNN_29Layers_checkpoint.pth.tar \\
    --output=light_cnn.npz
"""

from absl import flags

from face_data.base import cli, quiet_import

flags.DEFINE_string("checkpoint", None, "The authors' file, of version 1 or 2.", required=True)
flags.DEFINE_string("output", None, "A new .npz file.", required=True)
FLAGS = flags.FLAGS


def main(_: list[str]) -> None:
    checkpoint, output = cli.path(FLAGS.checkpoint), cli.path(FLAGS.output)
    quiet_import.import_tensorflow()
    from face_core.recognisers import light_cnn

    print(f"Light CNN-29 v{light_cnn.convert(checkpoint, output)} is in {output}")


if __name__ == "__main__":
    cli.run(main)

"""Get CelebA through TFDS's own builder, and write it as a folder that `prepare` reads.

python -m face_data.fetch_celeba --output_dir=celeba

TFDS downloads 1.4 GB from Google Drive unless it holds the data set already. It keeps no file
names, so the pictures are numbered anew.
"""

from pathlib import Path

from absl import flags
from tqdm import tqdm

from face_data.base import cli, quiet_import
from face_data.base.errors import Failure, UserError
from face_data.datasets.registry import SOURCES

flags.DEFINE_string("output_dir", None, "A new folder for the pictures.", required=True)
flags.DEFINE_string("tfds_dir", None, "TFDS's data folder. Default: its own.")
flags.DEFINE_string("split", "train", "Default: train, which has 162,770 pictures.")
FLAGS = flags.FLAGS


def fetch(output: Path, tfds_dir: Path | None, split: str) -> int:
    """Returns the number of pictures."""
    import tensorflow_datasets as tfds

    if output.is_file() or any(output.glob("*")):
        raise UserError(f"{output} is not empty; choose a new folder")
    encoded = {"image": tfds.decode.SkipDecoding()}
    try:
        records = tfds.load("celeb_a", split=split, data_dir=tfds_dir, decoders=encoded)
    except Exception as error:  # Its downloads fail in many ways, each with a class of its own.
        raise Failure(f"TFDS cannot supply CelebA; use a local copy. It says: {error}") from None
    (output / "img_align_celeba").mkdir(parents=True)
    with (output / SOURCES["celeba"].identities).open("w") as identities:
        for number, record in enumerate(tqdm(records, unit=" pictures", disable=None), 1):
            name = f"{number:06d}.jpg"
            (output / "img_align_celeba" / name).write_bytes(record["image"].numpy())
            print(name, int(record["identity"]["Identity_No"]), file=identities)
    return len(records)


def main(_: list[str]) -> None:
    output = cli.path(FLAGS.output_dir)
    quiet_import.import_tensorflow()
    count = fetch(output, cli.optional_path(FLAGS.tfds_dir), FLAGS.split)
    print(f"{count} pictures in {output}")


if __name__ == "__main__":
    cli.run(main)

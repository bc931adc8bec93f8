"""--demo: a picture to try a command on, without a download."""

from pathlib import Path

from face_data.base import cli
from face_data.base.errors import UserError
from face_data.media import images
from frontalize.outputs import OutputFolder

PHOTO, DEGREES = Path(__file__).with_name("demo.jpg"), 40  # From `experiments/ship_sample.py`.


def paths_or_demo(arguments: list[str], demo: bool) -> list[Path]:
    """A command's photos and folders: none exactly when the demo is asked for."""
    if bool(arguments) == demo:
        raise UserError("give either photos and folders, or --demo (see --help)")
    return [cli.path(argument) for argument in arguments]


def write_photo(output_dir: Path) -> Path:
    folder = OutputFolder(output_dir)
    folder.write(path := folder.claim(Path("demo_input", "synthetic_turn")), images.read(PHOTO))
    print(f"The input is a portrait, turned on its own depth map by {DEGREES} degrees: {path}")
    return path

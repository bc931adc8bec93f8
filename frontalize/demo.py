"""--demo: a picture to try a command on, without a download."""

from __future__ import annotations

from pathlib import Path

from face_data.base import cli
from face_data.base.errors import UserError
from frontalize.outputs import OutputFolder
from frontalize.pipeline import Frontalizer

_DEMO_DEGREES = 45


def paths_or_demo(arguments: list[str], demo: bool) -> list[Path]:
    """A command's photos and folders: none exactly when the demo is asked for."""
    if bool(arguments) == demo:
        raise UserError("give either photos and folders, or --demo (see --help)")
    return [cli.path(argument) for argument in arguments]


def write_photo(frontalizer: Frontalizer, output_dir: Path) -> Path:
    from face_data import sample_portrait  # It imports TensorFlow.

    folder = OutputFolder(output_dir, [])
    path = folder.claim(Path("demo_input", "synthetic_turn"))
    folder.write(
        path,
        sample_portrait.turned(frontalizer.finder(sample_portrait.photo()).crop, _DEMO_DEGREES),
    )
    print(f"The input is a portrait, turned synthetically by {_DEMO_DEGREES} degrees: {path}")
    return path

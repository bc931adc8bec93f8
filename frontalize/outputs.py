"""Where faces go, without overwriting the user's files."""

from __future__ import annotations

import itertools
import json
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from face_data.base.errors import UserError

_SOFTWARE = "face-frontalization"  # Written into each file, to know it again as replaceable.
_MARKS = _SOFTWARE, _SOFTWARE.encode()


class OutputFolder:
    def __init__(self, folder: Path, inputs: Iterable[str]) -> None:
        self.results = folder / "results.jsonl"
        self._folder = folder
        self._taken = {_identity(path) for path in inputs}
        if any(path.is_file() for path in (folder, *folder.parents)):
            raise UserError(f"{folder} cannot be the output folder: a file is in the way")
        if _identity(self.results) in self._taken or not _is_results(self.results):
            raise UserError(f"{self.results} would be overwritten; choose another output folder")
        folder.mkdir(parents=True, exist_ok=True)

    def claim(self, name: Path, suffix: str = ".png") -> Path:
        """NAME.png, or NAME-2.png and so on where that is an input, claimed, or the user's own."""
        for number in itertools.count(1):
            path = self._folder / (f"{name}{suffix}" if number == 1 else f"{name}-{number}{suffix}")
            if _identity(path) not in self._taken and (not os.path.lexists(path) or is_ours(path)):
                break
        self._taken.add(_identity(path))
        return path

    def write(self, path: Path, pixels: np.ndarray) -> None:
        note = PngImagePlugin.PngInfo()
        note.add_text("Software", _SOFTWARE)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path, pnginfo=note, compress_level=1)

    def animate(self, path: Path, frames: Iterable[np.ndarray], milliseconds: int) -> None:
        """Write a GIF that loops."""
        first, *rest = map(Image.fromarray, frames)
        path.parent.mkdir(parents=True, exist_ok=True)
        first.save(
            path,
            save_all=True,
            append_images=rest,
            duration=milliseconds,
            loop=0,
            comment=_SOFTWARE,
        )


def _identity(path: Path | str) -> int:
    """Equal for paths that are one file, here or on a disk that ignores letter case."""
    return hash(os.path.realpath(path).casefold())  # A chance clash only skips a name.


def is_ours(path: Path) -> bool:
    try:
        with Image.open(path, formats=["PNG", "GIF"]) as image:
            return image.info.get("Software", image.info.get("comment")) in _MARKS
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _is_results(path: Path) -> bool:
    """Whether the file is absent, empty, or an earlier call's."""
    try:
        with path.open("rb") as file:
            line = file.readline()
        return not line or {"input", "status", "yaw_degrees"} <= set(json.loads(line))
    except FileNotFoundError:
        return True
    except (ValueError, TypeError):
        return False

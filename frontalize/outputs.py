"""Where pictures go. Each one says in its file whose it is, and only that owner replaces it."""

import io
import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, PngImagePlugin

from face_data.base import storage
from face_data.base.errors import UserError

_SOFTWARE = "face-frontalization"
_MAX_STEM_BYTES = 200  # Most disks allow 255 in a name.


class Mark(NamedTuple):
    """Nothing in it can be read back as a path or as a photo's metadata."""

    owner: str = ""  # A digest of the input's path. Sheets and figures have none.
    fingerprint: str = ""  # Of the input's content, the model and the options.
    faces: str = "1"  # How many its photo or frame gave. Of a video's people, only the last says.


class OutputFolder:
    def __init__(self, path: Path, inputs: Iterable[str] = ()) -> None:
        self.path = path
        self._owners: dict[int, str | None] = dict.fromkeys(map(identity, inputs))
        if any(os.path.isfile(x) for x in (path, *path.parents)):
            raise UserError(f"{path} cannot be the output folder: a file is in the way")
        path.mkdir(parents=True, exist_ok=True)

    def is_input(self, path: Path) -> bool:
        return self._owners.get(identity(path), "") is None

    def claim(self, name: Path, suffix: str = ".png", owner: str = "") -> Path:
        """NAME.png, or NAME-2.png and so on where that is an input or somebody else's.

        An owner gets the same path each time. Without one, each call gets a new path.
        """
        name = Path(*map(_shortened, name.parts))
        for number in itertools.count(1):
            path = self.path / (f"{name}{suffix}" if number == 1 else f"{name}-{number}{suffix}")
            if (key := identity(path)) in self._owners:
                if owner and self._owners[key] == owner:
                    break
            elif not os.path.lexists(path) or ((mark := mark_of(path)) and mark.owner == owner):
                break
        self._owners[key] = owner
        return path

    def write(self, path: Path, pixels: np.ndarray) -> None:
        self.store(path, encode(pixels))

    def store(self, path: Path, content: bytes) -> None:
        with storage.replacing(path, synced=False) as file:
            file.write(content)

    def animate(self, path: Path, frames: Iterable[np.ndarray], milliseconds: int) -> None:
        """Write a GIF that loops."""
        first, *rest = map(Image.fromarray, frames)
        options = {"save_all": True, "duration": milliseconds, "loop": 0, "comment": _SOFTWARE}
        with storage.replacing(path, synced=False) as file:
            first.save(file, "GIF", append_images=rest, **options)


def encode(pixels: np.ndarray, mark: Mark = Mark()) -> bytes:  # noqa: B008
    """A PNG file."""
    note, file = PngImagePlugin.PngInfo(), io.BytesIO()
    note.add_text("Software", _SOFTWARE)
    if mark.owner:
        note.add_text("Comment", " ".join(mark))
    Image.fromarray(pixels).save(file, "PNG", pnginfo=note, compress_level=1)
    return file.getvalue()


def mark_of(path: Path) -> Mark | None:
    """None unless this program wrote the file."""
    try:
        with Image.open(path, formats=["PNG", "GIF"]) as image:
            info = image.info
    except OSError, ValueError, Image.DecompressionBombError:
        return None
    ours = info.get("Software", info.get("comment")) in (_SOFTWARE, _SOFTWARE.encode())
    return Mark(*info.get("Comment", "").split()[:3]) if ours else None


def identity(path: Path | str) -> int:
    """Equal for paths that are one file, here or on a disk that ignores letter case."""
    return hash(os.path.realpath(path).casefold())  # A chance clash only skips a name.


def _shortened(name: str) -> str:
    while len(os.fsencode(name)) > _MAX_STEM_BYTES:
        middle = len(name) // 2
        name = name[:middle] + name[middle + 1 :]  # Both ends tell names apart.
    return name

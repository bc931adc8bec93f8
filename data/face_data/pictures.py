"""Find picture files and decode them. Every picture enters the project through here."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from face_data.errors import PictureError

Photo = str | os.PathLike[str] | Image.Image | np.ndarray

MAX_PIXELS = 150_000_000
# HEIC is listed so that such a photo is reported as unreadable, not passed over in silence.
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS rules.


def find(folder: Path) -> Iterator[Path]:
    """The pictures at any depth below a folder, in a fixed order, without hidden ones."""
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES:
                yield Path(parent, name)


def printable(name: str) -> str:
    """A file's name as valid text, whatever bytes the file system holds."""
    return name.encode(errors="backslashreplace").decode()


def read(photo: Photo | IO[bytes]) -> np.ndarray:
    """A file, a Pillow image or a uint8 array -> (height, width, 3) uint8 RGB, upright."""
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.shape[2:] != (3,) or not photo.size:
            cause = f"expected (height, width, 3) uint8 RGB, got {photo.shape} {photo.dtype}"
            raise PictureError("unreadable", cause)
        return np.ascontiguousarray(photo)
    try:
        if isinstance(photo, Image.Image):
            return _pixels(photo.copy())
        with Image.open(photo) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return _pixels(image)
    except FileNotFoundError:
        raise PictureError("missing", "no such file or folder") from None
    except Image.DecompressionBombError:
        raise PictureError("too_large", f"more than {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise PictureError("unreadable", "not a picture in a supported format") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise PictureError("unreadable", f"cannot be read: {error}") from None


def _pixels(image: Image.Image) -> np.ndarray:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))

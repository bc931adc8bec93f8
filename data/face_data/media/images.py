"""Find picture files and decode them. Every picture enters the project through here."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from face_data.base.errors import PictureError

Photo = str | os.PathLike[str] | Image.Image | np.ndarray

MAX_PIXELS = 250_000_000  # The largest phone cameras have 200 million.
_TOO_LARGE = f"more than {MAX_PIXELS // 10**6} megapixels"
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)

pillow_heif.register_heif_opener()
# Pillow warns above its own limit and refuses above twice that, which is less than ours.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)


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
    return read_reduced(photo, None)[0]


def read_reduced(photo: Photo | IO[bytes], least_side: int | None) -> tuple[np.ndarray, float]:
    """The same, and by how much it was reduced: a JPEG decodes far faster at 1/2, 1/4 or 1/8."""
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.shape[2:] != (3,) or not photo.size:
            cause = f"expected (height, width, 3) uint8 RGB, got {photo.shape} {photo.dtype}"
            raise PictureError("unreadable", cause)
        return np.ascontiguousarray(photo), 1
    try:
        if isinstance(photo, Image.Image):
            require_size(*photo.size)
            return _pixels(photo), 1
        with Image.open(photo) as image:
            require_size(*image.size)
            width = image.width
            if least_side:
                image.draft(None, (least_side, least_side))
            reduction = width / image.width
            return _pixels(image), reduction
    except FileNotFoundError:
        raise PictureError("missing", "no such file or folder") from None
    except Image.DecompressionBombError:
        raise PictureError("too_large", _TOO_LARGE) from None
    except UnidentifiedImageError:
        raise PictureError("unreadable", "not a picture in a supported format") from None
    except (PictureError, MemoryError):
        raise
    except Exception as error:  # Each decoder has its own kinds for a damaged file.
        raise PictureError("unreadable", f"cannot be read: {str(error).strip()}") from None


def require_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PictureError("too_large", _TOO_LARGE)


def _pixels(image: Image.Image) -> np.ndarray:
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:  # Otherwise it would only copy.
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # What lies under a transparent pixel was not meant to show.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))

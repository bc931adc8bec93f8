"""Find picture files and decode them. Every picture enters the project through here."""

import contextlib
import io
import os
import threading
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from face_data.base.errors import PictureError
from face_data.media import colour

Photo = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | np.ndarray
Box = tuple[int, int, int, int]  # Left, top, right, bottom.

MAX_PIXELS = 250_000_000  # The largest phone cameras have 200 million.
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpe", ".jpeg", ".jpg", ".mpo", ".pgm"}
    | {".png", ".ppm", ".tif", ".tiff", ".webp"}
)
# Left to itself, Pillow would also hand a PostScript file to Ghostscript.
_FORMATS = "JPEG", "PNG", "BMP", "GIF", "PPM", "HEIF", "WEBP", "TIFF", "AVIF"
_TOO_LARGE = f"more than {MAX_PIXELS // 10**6} megapixels"
_HUGE_PIXELS, _HUGE = 30_000_000, threading.Lock()
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"

pi_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def find(
    folder: Path,
    suffixes: Collection[str] = SUFFIXES,
    unreadable: Callable[[OSError], object] | None = None,
) -> Iterator[Path]:
    """The pictures at any depth below a folder, in a fixed order, without hidden ones.

    A folder that cannot be listed raises its error, unless `unreadable` takes it.
    """
    visited = set()
    for parent, folders, files in os.walk(folder, onerror=unreadable or _raise, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and Path(name).suffix.lower() in suffixes:
                yield Path(parent, name)


def printable(name: str) -> str:
    """A file's name as valid text, whatever bytes the file system holds."""
    return name.encode(errors="backslashreplace").decode()


def rereadable(photo: Photo) -> Photo:
    """A file object's bytes, which outlast it. Any other photo is returned as it is."""
    if not hasattr(photo, "read"):
        return photo
    if hasattr(photo, "seekable") and photo.seekable():
        photo.seek(0)  # type: ignore[union-attr]
    content: bytes = photo.read()
    return content


def read(photo: Photo) -> np.ndarray:
    """(height, width, 3) uint8 sRGB, upright."""
    return read_reduced(photo, None)[0]


def read_reduced(
    photo: Photo, least_side: float | None, box: Box | None = None
) -> tuple[np.ndarray, float]:
    """The same, and by how much it was reduced: a JPEG decodes far faster at 1/2, 1/4 or 1/8.

    With a `box` in the whole upright file's pixels, whose sides 8 divides, it gives only that part.
    """
    if isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.shape[2:] != (3,) or not photo.size:
            cause = f"expected (height, width, 3) uint8 RGB, got {photo.shape} {photo.dtype}"
            raise PictureError("unreadable", cause)
        return np.ascontiguousarray(photo), 1
    with _as_picture_errors():
        if isinstance(photo, Image.Image):
            require_size(*photo.size)
            return colour.to_srgb(_upright(photo)), 1
        photo = rereadable(photo)
        try:
            return _decode(photo, least_side, box)
        except OSError as error:
            if "truncated" not in str(error) or not encoded(photo).startswith(_JPEG_START):
                raise
            # If a JPEG lacks only its end marker, what is put before that changes no pixel.
            ends = (encoded(photo) + filler * 64 + _JPEG_END for filler in (b"\0", b"U"))
            one, other = (_decode(content, least_side, box) for content in ends)
            if not np.array_equal(one[0], other[0]):
                raise
            return one


def encoded(file: Photo) -> bytes:
    """The bytes of a photo that is a path or bytes."""
    return file if isinstance(file, bytes) else Path(os.fspath(file)).read_bytes()  # type: ignore[arg-type]


def room_for(photo: Photo) -> contextlib.AbstractContextManager[object]:
    """Threads take turns at huge files, so that memory does not grow with their number."""
    is_path = isinstance(photo, str | os.PathLike)
    if isinstance(photo, bytes) or (is_path and os.path.isfile(photo)):  # type: ignore[arg-type]
        with _as_picture_errors(), _open(photo) as image:
            if image.width * image.height > _HUGE_PIXELS:
                return _HUGE
    return contextlib.nullcontext()


def require_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PictureError("too_large", _TOO_LARGE)


def _open(file: Photo) -> Image.Image:
    source = io.BytesIO(file) if isinstance(file, bytes) else os.fspath(file)  # type: ignore[arg-type]
    return Image.open(source, formats=_FORMATS)


def _decode(file: Photo, least_side: float | None, box: Box | None) -> tuple[np.ndarray, float]:
    with _open(file) as image:
        require_size(*image.size)
        width = image.width
        if least_side:
            image.draft(None, (round(least_side),) * 2)
        reduction, upright = round(width / image.width), _upright(image)
        if box:
            upright = upright.crop(
                np.minimum(np.array(box) // reduction, upright.size * 2).tolist()
            )
        return colour.to_srgb(upright), reduction


def _upright(image: Image.Image) -> Image.Image:
    if image.getexif().get(ExifTags.Base.Orientation, 1) == 1:  # Pillow would only copy it.
        return image
    return ImageOps.exif_transpose(image)


@contextlib.contextmanager
def _as_picture_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise PictureError("missing", "no such file or folder") from None
    except Image.DecompressionBombError:
        raise PictureError("too_large", _TOO_LARGE) from None
    except UnidentifiedImageError:
        raise PictureError("unreadable", "not a picture in a supported format") from None
    except PictureError, MemoryError:
        raise
    except Exception as error:  # Each decoder has its own kinds for a damaged file.
        raise PictureError("unreadable", f"cannot be read: {str(error).strip()}") from None


def _raise(error: OSError) -> None:
    raise error

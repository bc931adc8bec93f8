"""What a frontalizer gives for one face."""

import operator
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from face_data.base.errors import UserError
from face_data.faces import AlignedFace, alignment
from face_data.faces.surroundings import MAX_SIDE
from frontalize import backgrounds
from frontalize.portrait import Portrait
from frontalize.view import View

File = str | os.PathLike[str] | IO[bytes]
Pixels = NDArray[np.uint8]
MIN_SIDE = 16
NO_PORTRAIT = "this model gives only the 128 px face, and no portrait"


@dataclass(frozen=True)
class Track:
    """Where one person was seen in a video."""

    times_seconds: tuple[float, ...]
    boxes: tuple[tuple[int, int, int, int], ...]
    used_seconds: tuple[float, ...]  # The frames that made the portrait.


@dataclass(frozen=True)
class Result:
    frontal: Pixels  # (128, 128, 3) RGB.
    aligned: Pixels  # The face as the photo shows it, likewise.
    yaw_degrees: float  # That the model was given: positive to the picture's right.
    box: tuple[int, int, int, int]  # Left, top, right, bottom, in the upright photo's pixels.
    pitch_degrees: float  # Positive upwards.
    warnings: tuple[str, ...]  # Reasons not to trust it: keys of `warnings.EXPLANATIONS`.
    quality: float  # From 0 to 1, to rank one person's results by.
    time_seconds: float | None  # In a video.
    yaw_source: str  # network, six_point or labels.
    face: AlignedFace = field(repr=False)  # As it was found, with the landmark network's yaw.
    head: Portrait | None = field(repr=False)  # None if the model gives only faces.
    used: tuple[int, ...]  # Of a fused result: the places of its photos or frames, the best first.
    track: Track | None = None  # Of a video's person.

    @property
    def points(self) -> NDArray[np.float64]:
        """(5, 2): the eyes, the nose's tip and the mouth's corners, in the photo's pixels."""
        return self.face.picture_points

    @property
    def confidence(self) -> float:
        """The detector's, from 0 to 1."""
        return self.face.confidence

    @property
    def transform(self) -> NDArray[np.float64]:
        """The (2, 3) similarity from the photo's pixels to those of `aligned`."""
        to_crop = alignment.fitted(self.points, self.face.points)
        return to_crop - [0, 0, alignment.MARGIN]

    def portrait_transform(self, size: int | None = None) -> NDArray[np.float64]:
        """The same to a portrait's pixels, before the head is turned."""
        head, side = self._head(size)
        return head.from_photo(View(side))

    def portrait(
        self, size: int | None = None, background: str | Sequence[int] = backgrounds.PHOTO
    ) -> Pixels:
        """The whole head: (size, size, 3) RGB, or RGBA on a `transparent` background.

        Without a size, it has the photo's own scale, from 256 to 1024 px.
        """
        head, side = self._head(size)
        return head.picture(side, backgrounds.parse(background))

    def mask(self, size: int | None = None) -> Pixels:
        """(size, size): each portrait pixel's `Source`, which is seen, mirrored or invented."""
        head, side = self._head(size)
        return head.mask(side)

    def save(self, path: File, format: str | None = None) -> None:
        """Write `frontal`, in the format that the suffix names. A file without one gets a PNG."""
        _save(self.frontal, path, format)

    def save_portrait(
        self,
        path: File,
        size: int | None = None,
        background: str | Sequence[int] = backgrounds.PHOTO,
        format: str | None = None,
    ) -> None:
        """The same for `portrait`."""
        _save(self.portrait(size, background), path, format)

    def _head(self, size: int | None) -> tuple[Portrait, int]:
        if self.head is None:
            raise UserError(NO_PORTRAIT)
        return self.head, self.head.own_side if size is None else checked_size(size)


def checked_size(size: int) -> int:
    if not (hasattr(size, "__index__") and MIN_SIDE <= size <= MAX_SIDE):
        raise UserError(f"the size is {size!r}; give whole pixels from {MIN_SIDE} to {MAX_SIDE}")
    return operator.index(size)


def _save(pixels: np.ndarray, file: File, format: str | None) -> None:
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", "")
    Image.fromarray(pixels).save(
        file, format or (None if os.path.splitext(str(name))[1] else "PNG")
    )

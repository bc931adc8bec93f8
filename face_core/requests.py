"""What a frontalizer is asked to do with one picture."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from numpy.typing import ArrayLike

from face_data import videos
from face_data.errors import PictureError
from face_data.pictures import Photo


@dataclass(frozen=True)
class Request:
    photo: Photo | PictureError  # An error is passed on, in its place among the answers.
    points: ArrayLike = ()
    yaw_degrees: float = math.nan
    aligned: bool = False
    all_faces: bool = False
    time_seconds: float | None = None
    number: int = 0  # The caller's, to know the answer by.


def of_video(request: Request, every_seconds: float) -> Iterator[Request]:
    """A request whose photo is a video's path -> one for each sampled frame."""
    path = Path(str(request.photo))
    try:
        for seconds, frame in videos.frames(path, every_seconds):
            yield replace(request, photo=frame, time_seconds=seconds)
    except PictureError as error:
        yield replace(request, photo=PictureError(error.status, error.cause, str(path)))

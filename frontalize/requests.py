"""What a frontalizer is asked to do with one picture, and what it finds there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from face_data.base.errors import PictureError
from face_data.faces import AlignedFace
from face_data.media import videos
from face_data.media.images import Photo


@dataclass(frozen=True)
class Request:
    photo: Photo | PictureError  # An error is passed on, in its place among the outcomes.
    points: ArrayLike = ()
    yaw_degrees: float = math.nan  # If given, it replaces any estimate.
    aligned: bool = False
    all_faces: bool = False
    centred: bool = False  # The picture is a data set's, with its person near the middle.
    time_seconds: float | None = None
    number: int = 0  # The caller's, to know the outcome by.
    # For a video's people: which one this is, from 1, and whether more follow.
    person: int = 0
    more_people: bool = False

    def frames(self, every_seconds: float) -> Iterator[Request]:
        """If its photo is a video's path: a request for each sampled frame."""
        path = Path(str(self.photo))
        try:
            for seconds, frame in videos.frames(path, every_seconds):
                yield replace(self, photo=frame, time_seconds=seconds)
        except PictureError as error:
            yield replace(self, photo=PictureError(error.status, error.cause, str(path)))


class Sighting(NamedTuple):
    """A face before any model has run."""

    face: AlignedFace
    yaw_degrees: float  # That the model will be given.
    yaw_source: str
    time_seconds: float | None = None
    number: int = 0  # Its request's.

"""One portrait for each person in a video."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from face_data.base.errors import PictureError
from frontalize import tracking
from frontalize.inputs import Recogniser
from frontalize.pipeline import FACELESS, Frontalizer
from frontalize.requests import Request
from frontalize.results import Result, Track
from frontalize.tracking import Frame, Tracklet

_EVERY_SECONDS = 0.2
_CERTAIN, _BRIEF = 0.999, 3  # A face that was seen in no more frames needs this confidence.


def in_video(
    frontalizer: Frontalizer, path: Path, recogniser: Recogniser | None = None
) -> Iterator[Result]:
    """A result for each track. With a `recogniser`, one person's tracks are joined.

    A video that cannot be read to its end gives those up to there, and then its `PictureError`.
    """
    failures: list[PictureError] = []
    tracks: Iterable[Tracklet] = (
        x
        for x in tracking.tracklets(_frames(frontalizer, path, failures))
        if len(x.times) > _BRIEF or x.views.best.face.confidence >= _CERTAIN
    )
    for track in _joined(tracks, frontalizer, recogniser) if recogniser else tracks:
        if result := track.views.fused(frontalizer.plausible_result):
            times, boxes = zip(*sorted(zip(track.times, track.boxes, strict=True)), strict=True)
            used = tuple(milliseconds / 1000 for milliseconds in result.used)
            places = tuple(int(np.abs(np.subtract(times, x)).argmin()) for x in used)
            yield replace(result, used=places, track=Track(times, boxes, used))
    if failures:
        raise failures[0]


def _frames(frontalizer: Frontalizer, path: Path, failures: list[PictureError]) -> Iterator[Frame]:
    thumbnails: deque[np.ndarray] = deque()

    def requests() -> Iterator[Request]:
        for request in Request(path, all_faces=True).frames(_EVERY_SECONDS):
            if isinstance(request.photo, np.ndarray):
                thumbnails.append(tracking.thumbnail(request.photo))
            yield replace(request, number=round(1000 * (request.time_seconds or 0)))

    for request, found in frontalizer.find(requests()):
        if isinstance(found, PictureError) and found.status not in FACELESS:
            failures.append(found)
        if request.time_seconds is not None:
            faces = [] if isinstance(found, PictureError) else found
            yield Frame(request.time_seconds, thumbnails.popleft(), faces)


def _joined(
    tracks: Iterable[Tracklet], frontalizer: Frontalizer, recogniser: Recogniser
) -> list[Tracklet]:
    """Two that share a frame are two people, however alike they look."""
    people: dict[Tracklet, np.ndarray] = {}  # With the sum of their embeddings.
    for track in tracks:
        (best,) = frontalizer.results([track.views.best])
        embedding = recogniser.embedding(best.face.crop, best.face.points)
        embedding += recogniser.embedding(
            best.frontal, frontalizer.finder.read_aligned(best.frontal).points
        )
        embedding /= np.linalg.norm(embedding)
        cosines = {
            person: embedding @ total / np.linalg.norm(total)
            for person, total in people.items()
            if set(person.times).isdisjoint(track.times)
        }
        same = max(cosines, key=cosines.__getitem__, default=None)
        if same and cosines[same] >= recogniser.same_person_cosine:
            same.times += track.times
            same.boxes += track.boxes
            same.views.join(track.views)
            people[same] += embedding
        else:
            people[track] = embedding
    return list(people)

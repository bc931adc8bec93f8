"""The Python interface."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from face_data.base.precisions import AUTO
from face_data.faces.pose import Pose
from frontalize import models, sheets
from frontalize.batch import Job, Style
from frontalize.inputs import InputOptions
from frontalize.picture_options import PictureOptions
from frontalize.pipeline import Frontalizer
from frontalize.records import Record
from frontalize.results import Result

PathLike = str | os.PathLike[str]


def load(
    model: PathLike | None = None, *, pose: Pose | None = None, precision: str = AUTO
) -> Frontalizer:
    """A frontalizer with the shipped model, or with the export in the folder `model`."""
    network, batch_size, fingerprint = models.load(
        None if model is None else Path(model), precision
    )
    return Frontalizer(network, pose, None, batch_size, fingerprint, checked=True)


def run(
    paths: PathLike | Iterable[PathLike],
    output_dir: PathLike,
    *,
    frontalizer: Frontalizer | None = None,
    crop: str | None = None,
    size: int | None = None,
    background: str | Sequence[int] | None = None,
    sheet: bool = False,
    sheet_mask: bool = False,
    all_faces: bool = False,
    aligned: bool = False,
    landmarks: PathLike | None = None,
    every_seconds: float = 1,
    per_person: bool = False,
    same_person: bool = False,
    recogniser: PathLike | None = None,
) -> list[Record]:
    """Frontalize photos, folders and videos into `output_dir`, as the command does.

    Returns this call's lines of results.jsonl. A photo that fails is reported, and the rest go on.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    pictures = PictureOptions(crop, size, background, sheet, sheet_mask)
    listed = Path(landmarks) if landmarks else None
    joiner = models.recogniser(os.fspath(recogniser)) if recogniser else None
    options = InputOptions(
        all_faces, aligned, listed, every_seconds, per_person, same_person, joiner
    )
    job = Job(map(Path, given), Path(output_dir), options)
    return list(records(job, frontalizer or load(), pictures))


def per_person(
    video: PathLike, *, frontalizer: Frontalizer | None = None, recogniser: PathLike | None = None
) -> Iterator[Result]:
    """A result for each track in a video. With a `recogniser`, one person's tracks are joined."""
    from frontalize import people  # It imports SciPy, which takes as long as a portrait.

    joiner = models.recogniser(os.fspath(recogniser)) if recogniser else None
    return people.in_video(frontalizer or load(), Path(video), joiner)


def records(job: Job, frontalizer: Frontalizer, pictures: PictureOptions) -> Iterator[Record]:
    """Do a job, keeping none of its pictures in memory."""
    portraits = pictures.writes_portraits(frontalizer.makes_portraits)
    sheet = sheets.Sheets(job.folder, pictures.behind if portraits else None, pictures.sheet_mask)
    watch = sheet.add if pictures.sheet or pictures.sheet_mask else None
    options = portraits, pictures.size, pictures.behind
    style = Style("frontal", options, pictures.render, watch, sheet.remove_earlier)
    with job.started(frontalizer, style) as run:
        yield from run
        sheet.flush()

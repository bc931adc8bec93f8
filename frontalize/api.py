"""The Python interface. TensorFlow is imported only when a model is loaded."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from face_core.inputs import Choices
from face_core.jobs import Job, Record
from face_core.settings import AUTO, PRECISIONS
from face_data import quiet
from face_data.errors import UserError
from face_data.pose import Pose
from frontalize.sheets import Sheets

if TYPE_CHECKING:
    from face_core.frontalizer import Frontalizer, Result

PathLike = str | os.PathLike[str]


def load(
    model: PathLike | None = None, *, pose: Pose | None = None, precision: str = AUTO
) -> Frontalizer:
    """A frontalizer with the shipped model, or with the export in the folder `model`."""
    if precision not in PRECISIONS:
        raise UserError(f"precision is {precision}; choose from {', '.join(PRECISIONS)}")
    quiet.import_tensorflow(whole=True)
    from face_core import exports
    from face_core.frontalizer import Frontalizer
    from fi_gan import trained

    if model is None:
        return Frontalizer(trained.shipped(precision)[0], pose)
    return Frontalizer(exports.load(Path(model), precision), pose)


def run(
    paths: PathLike | Iterable[PathLike],
    output_dir: PathLike,
    *,
    frontalizer: Frontalizer | None = None,
    sheet: bool = False,
    all_faces: bool = False,
    aligned: bool = False,
    landmarks: PathLike | None = None,
    every_seconds: float = 1,
) -> list[Record]:
    """Frontalize photos, folders and videos into `output_dir`, as the command does.

    Returns the lines of its results.jsonl. A photo that fails is reported, and the rest go on.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    choices = Choices(all_faces, aligned, Path(landmarks) if landmarks else None, every_seconds)
    job = Job(map(Path, given), Path(output_dir), choices)
    return list(records(job, frontalizer or load(), sheet))


def records(job: Job, frontalizer: Frontalizer, sheet: bool) -> Iterator[Record]:
    """Do a job, keeping nothing of it in memory."""
    sheets = Sheets(job.folder)

    def write(source: Path, target: Path, result: Result) -> None:
        job.folder.write(target, result.frontal)
        if sheet:
            sheets.add(source.name, result)

    yield from job.run(frontalizer, write)
    sheets.flush()

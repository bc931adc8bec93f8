"""The Python interface. TensorFlow is imported only when a model is loaded."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from face_data.faces.pose import Pose
from frontalize import models
from frontalize.batch import Job, Record
from frontalize.inputs import InputOptions
from frontalize.pipeline import Frontalizer, Result
from frontalize.sheets import Sheets

PathLike = str | os.PathLike[str]


def load(
    model: PathLike | None = None, *, pose: Pose | None = None, precision: str = models.AUTO
) -> Frontalizer:
    """A frontalizer with the shipped model, or with the export in the folder `model`."""
    network, batch_size = models.load(None if model is None else Path(model), precision)
    return Frontalizer(network, pose, batch_size=batch_size)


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
    options = InputOptions(
        all_faces, aligned, Path(landmarks) if landmarks else None, every_seconds
    )
    job = Job(map(Path, given), Path(output_dir), options)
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

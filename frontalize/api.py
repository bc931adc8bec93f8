"""The Python interface. TensorFlow is imported only when a model is loaded."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from face_core.jobs import Job
from face_data import quiet
from face_data.pose import Pose
from frontalize.sheets import Sheets

if TYPE_CHECKING:
    from face_core.frontalizer import Frontalizer

PathLike = str | os.PathLike[str]


def load(model: PathLike | None = None, *, pose: Pose | None = None) -> Frontalizer:
    """A frontalizer with the shipped model, or with the export in the folder `model`."""
    quiet.import_tensorflow()
    from face_core import exports
    from face_core.frontalizer import Frontalizer
    from fi_gan import trained

    if model is None:
        return Frontalizer(trained.live(trained.load()[0]), pose)
    return Frontalizer(exports.load(Path(model)), pose)


def run(
    paths: PathLike | Iterable[PathLike],
    output_dir: PathLike,
    *,
    frontalizer: Frontalizer | None = None,
    sheet: bool = False,
) -> list[dict[str, Any]]:
    """Frontalize photos and folders into `output_dir`, as the command does.

    Returns the lines of its results.jsonl. A photo that fails is reported, and the rest go on.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    job = Job([Path(path) for path in given], Path(output_dir))
    sheets = Sheets(job.folder)
    for photo, target, result in job.results(frontalizer or load()):
        job.folder.write(target, result.frontal)
        if sheet:
            sheets.add(photo.name, result)
    sheets.flush()
    return job.records

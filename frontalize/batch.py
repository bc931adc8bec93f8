"""Take photos, folders and videos through a frontalizer, with a line for each face in the log."""

from __future__ import annotations

import itertools
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from face_data.base.errors import PictureError
from frontalize.inputs import InputOptions, Inputs
from frontalize.outputs import OutputFolder
from frontalize.pipeline import Frontalizer, Outcome, Request, Result
from frontalize.warnings import EXPLANATIONS

Record = dict[str, Any]  # A line of results.jsonl.
Writer = Callable[[Path, Path, Result], None]  # Takes the input, the file to write, and the face.


class Job:
    def __init__(
        self, paths: Iterable[Path], output_dir: Path, options: InputOptions | None = None
    ) -> None:
        self._inputs = Inputs(paths, output_dir, options or InputOptions())
        self.folder = OutputFolder(output_dir, self._inputs.paths)

    def run(self, frontalizer: Frontalizer, write: Writer) -> Iterator[Record]:
        """Have each face written, and give its record once that is in the log."""
        outcomes = frontalizer.stream(self._inputs.requests())
        by_input = itertools.groupby(outcomes, lambda pair: pair[0].number)
        count = len(self._inputs.paths)
        with self.folder.results.open("w", encoding="utf-8", buffering=1) as log:
            for number, its in tqdm(by_input, "Frontalizing", count, unit=" files", disable=None):
                for record in self._records(*self._inputs[number], its, write):
                    print(json.dumps(record), file=log)
                    yield record

    def _records(
        self, path: Path, name: Path, outcomes: Iterable[tuple[Request, Outcome]], write: Writer
    ) -> Iterator[Record]:
        """One for each face of an input, and one if it has none or cannot be read to its end."""
        failure, faces = None, 0
        for request, outcome in outcomes:
            seconds = request.time_seconds
            stem = name if seconds is None else name / f"{round(1000 * seconds):08d}ms"
            if isinstance(outcome, PictureError):
                failure = outcome
                if seconds is None:
                    self.folder.claim(stem)  # So that no other photo's name depends on this one.
                continue
            for rank, result in enumerate(outcome, 1):
                target = self.folder.claim(stem if rank == 1 else Path(f"{stem}-face{rank}"))
                write(path, target, result)
                faces += 1
                record = {
                    "input": str(path),
                    "status": "ok",
                    "output": str(target),
                    "box": [*result.box],
                    "yaw_degrees": round(result.yaw_degrees, 1),
                    "pitch_degrees": round(result.pitch_degrees, 1),
                    "warnings": [*result.warnings],
                }
                yield record if seconds is None else record | {"time_seconds": round(seconds, 3)}
        if failure and not (faces and failure.status == "no_face"):
            cause = "no pictures in this folder" if os.path.isdir(path) else failure.cause
            tqdm.write(f"{path}: {cause}", sys.stderr)
            unknown = dict.fromkeys(["output", "box", "yaw_degrees", "pitch_degrees"])
            record = {"input": str(path), "status": failure.status, **unknown}
            yield record | {"warnings": [], "error": cause}


def summarise(records: Iterable[Record], output_dir: Path) -> int:
    """Say where the faces are, and return a command's exit status."""
    lines, faces, where, warnings = 0, 0, output_dir, Counter[str]()
    for record in records:
        lines += 1
        warnings.update(record["warnings"])
        if record["output"]:
            faces += 1
            where = record["output"] if faces == 1 else output_dir
    print(f"Frontalized {faces} of {lines}: {where}")
    for name, count in warnings.items():
        print(f"Warning on {count} ({name} in results.jsonl): {EXPLANATIONS[name]}")
    return int(faces < lines)

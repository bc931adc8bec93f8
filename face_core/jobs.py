"""Take photos, folders and videos through a frontalizer, with a line for each face in the log."""

from __future__ import annotations

import itertools
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from face_core import trust
from face_core.inputs import Choices, Inputs
from face_core.outputs import OutputFolder
from face_data import cli
from face_data.errors import PictureError, UserError

if TYPE_CHECKING:
    from face_core.frontalizer import Answer, Frontalizer, Result

Record = dict[str, Any]  # A line of results.jsonl.
Writer = Callable[[Path, Path, "Result"], None]  # Takes the input, the file to write, and the face.

_DEMO_DEGREES = 45


class Job:
    def __init__(
        self, paths: Iterable[Path], output_dir: Path, choices: Choices | None = None
    ) -> None:
        self._inputs = Inputs(paths, output_dir, choices or Choices())
        self.folder = OutputFolder(output_dir, self._inputs.paths)

    def run(self, frontalizer: Frontalizer, write: Writer) -> Iterator[Record]:
        """Have each face written, and give its record once that is in the log."""
        answers = frontalizer.answer(self._inputs.requests())
        by_input = itertools.groupby(answers, lambda answer: answer[0].number)
        count = len(self._inputs.paths)
        with self.folder.results.open("w", encoding="utf-8", buffering=1) as log:
            for number, its in tqdm(by_input, "Frontalizing", count, unit=" files", disable=None):
                for record in self._records(*self._inputs[number], its, write):
                    print(json.dumps(record), file=log)
                    yield record

    def _records(
        self, path: Path, name: Path, answers: Iterable[Answer], write: Writer
    ) -> Iterator[Record]:
        """One for each face of an input, and one if it has none or cannot be read to its end."""
        failure, faces = None, 0
        for request, answer in answers:
            seconds = request.time_seconds
            stem = name if seconds is None else name / f"{round(1000 * seconds):08d}ms"
            if isinstance(answer, PictureError):
                failure = answer
                if seconds is None:
                    self.folder.claim(stem)  # So that no other photo's name depends on this one.
                continue
            for rank, result in enumerate(answer, 1):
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


def paths_or_demo(arguments: list[str], demo: bool) -> list[Path]:
    """A command's photos and folders: none exactly when the demo is asked for."""
    if bool(arguments) == demo:
        raise UserError("give either photos and folders, or --demo (see --help)")
    return [cli.path(argument) for argument in arguments]


def demo_photo(frontalizer: Frontalizer, output_dir: Path) -> Path:
    from face_data import portrait

    folder = OutputFolder(output_dir, [])
    path = folder.claim(Path("demo_input", "synthetic_turn"))
    folder.write(path, portrait.turned(frontalizer.finder(portrait.photo()).crop, _DEMO_DEGREES))
    print(f"The input is a portrait, turned synthetically by {_DEMO_DEGREES} degrees: {path}")
    return path


def conclude(records: Iterable[Record], output_dir: Path) -> int:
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
        print(f"Warning on {count} ({name} in results.jsonl): {trust.EXPLANATIONS[name]}")
    return int(faces < lines)

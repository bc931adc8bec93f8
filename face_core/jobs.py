"""Take photos and folders through a frontalizer, with progress and a line for each in the log."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from face_core import trust
from face_core.outputs import OutputFolder, list_photos
from face_data import cli
from face_data.errors import PictureError, UserError

if TYPE_CHECKING:
    from face_core.frontalizer import Frontalizer, Result

Record = dict[str, Any]  # A line of results.jsonl.

_DEMO_DEGREES = 45


class Job:
    def __init__(self, paths: Iterable[Path], output_dir: Path) -> None:
        photos = list_photos(paths, output_dir)
        self.folder = OutputFolder(output_dir, photos)
        self.records: list[Record] = []
        self._targets = {photo: self.folder.claim(name) for photo, name in photos.items()}

    def results(self, frontalizer: Frontalizer) -> Iterator[tuple[Path, Path, Result]]:
        """Each photo that works, the file that the caller must write for it, and its result."""
        results = frontalizer.many(self._targets)
        progress = tqdm(results, "Frontalizing", len(self._targets), unit=" photos", disable=None)
        with self.folder.results.open("w", encoding="utf-8", buffering=1) as log:
            for result, (photo, target) in zip(progress, self._targets.items(), strict=True):
                record: Record = {"input": str(photo), "status": "ok"}
                if isinstance(result, PictureError):
                    cause = "no pictures in this folder" if os.path.isdir(photo) else result.cause
                    tqdm.write(f"{photo}: {cause}", sys.stderr)
                    record |= dict.fromkeys(["output", "box", "yaw_degrees", "pitch_degrees"])
                    record |= {"status": result.status, "warnings": [], "error": cause}
                else:
                    yield photo, target, result
                    record |= {
                        "output": str(target),
                        "box": [*result.box],
                        "yaw_degrees": round(result.yaw_degrees, 1),
                        "pitch_degrees": round(result.pitch_degrees, 1),
                        "warnings": [*result.warnings],
                    }
                print(json.dumps(record), file=log)
                self.records.append(record)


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


def conclude(records: list[Record], output_dir: Path) -> int:
    """Say where the faces are, and return a command's exit status."""
    outputs = [record["output"] for record in records if record["output"]]
    where = outputs[0] if len(outputs) == 1 else output_dir
    print(f"Frontalized {len(outputs)} of {len(records)}: {where}")
    for name, count in Counter(x for record in records for x in record["warnings"]).items():
        print(f"Warning on {count} ({name} in results.jsonl): {trust.EXPLANATIONS[name]}")
    return int(len(outputs) < len(records))

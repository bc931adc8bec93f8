"""What is said of each face and each failure: in results.jsonl, and when a command ends."""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from face_data.base.errors import PictureError
from frontalize.results import Result
from frontalize.warnings import EXPLANATIONS

Record = dict[str, Any]  # A line of results.jsonl.


def record_of(result: Result, source: Path, target: Path, name: str) -> Record:
    record: Record = {
        "input": str(source),
        "status": "ok",
        "output": str(target),
        "name": name,
        "box": [*result.box],
        "yaw_degrees": round(result.yaw_degrees, 1),
        "pitch_degrees": round(result.pitch_degrees, 1),
        "quality": round(result.quality, 3),
        "warnings": [*result.warnings],
    }
    if track := result.track:
        times = [round(x, 3) for x in track.times_seconds]
        record |= {"times_seconds": times, "boxes": [[*box] for box in track.boxes]}
        record |= {"used_seconds": [*track.used_seconds]}
    seconds = result.time_seconds
    return record if seconds is None else record | {"time_seconds": round(seconds, 3)}


def failure_record(source: Path, failure: PictureError) -> Record:
    """It also tells the user."""
    tqdm.write(f"{source}: {failure.cause}", sys.stderr)
    unknown = dict.fromkeys(["output", "name", "box", "yaw_degrees", "pitch_degrees", "quality"])
    record = {"input": str(source), "status": failure.status, **unknown}
    return record | {"warnings": [], "error": failure.cause}


def summarise(records: Iterable[Record], output_dir: Path) -> int:
    """Say where the pictures are, and return a command's exit status."""
    pictures, failures, where, warnings = 0, 0, output_dir, Counter[str]()
    for record in records:
        warnings.update(record["warnings"])
        if record["output"]:
            pictures += 1
            where = record["output"] if pictures == 1 else output_dir
        else:
            failures += 1
    print(f"Frontalized {_counted(pictures, 'face')}: {where}")
    for name, count in warnings.items():
        print(f"Warning on {count} ({name} in results.jsonl): {EXPLANATIONS[name]}")
    if failures:
        print(f"{_counted(failures, 'input')} failed")
    return int(failures > 0)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"

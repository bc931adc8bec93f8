"""results.jsonl: a line for each output in a folder, and for each failure of the latest call."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import filelock

from face_data.base import storage
from face_data.base.errors import UserError
from frontalize.records import Record

NAME = "results.jsonl"
_KEYS = {"input", "status", "yaw_degrees"}


class ResultsLog:
    """Lines are added as they come, so a killed call loses none."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._lines: dict[str | int, str] = {}  # By the output's name. Failures have numbers.
        for record in _read(self._path):
            if name := _surviving_name(record, folder):
                self._keep(record | {"name": name})
        self.rewrite()

    def get(self, name: str) -> Record | None:
        return json.loads(self._lines[name]) if name in self._lines else None

    def add(self, record: Record) -> None:
        if line := self._keep(record):
            with self._path.open("a", encoding="utf-8") as file:
                file.write(line)

    def rewrite(self) -> None:
        with storage.replacing(self._path) as file:
            file.writelines(line.encode() for line in self._lines.values())

    def _keep(self, record: Record) -> str:
        """Its line, unless the log has that already."""
        key, line = record["name"] or len(self._lines), json.dumps(record) + "\n"
        earlier, self._lines[key] = self._lines.get(key), line
        return "" if line == earlier else line


@contextlib.contextmanager
def opened(folder: Path) -> Iterator[ResultsLog]:
    """As the folder's one writer. A second call waits here."""
    lock = filelock.FileLock(folder / ".frontalize.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        print(f"Waiting for another call that writes to {folder}", file=sys.stderr)
        lock.acquire()
    try:
        log = ResultsLog(folder)
        try:
            yield log
        finally:
            log.rewrite()  # Without the lines that later ones replaced.
    finally:
        lock.release()


def _read(path: Path) -> Iterator[Record]:
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        for line in filter(bytes.strip, file):
            try:
                record = json.loads(line)
            except ValueError:
                if line.startswith(b'{"input"') and not line.endswith(b"\n"):
                    return  # A kill cut it short.
                record = None
            if not (isinstance(record, dict) and record.keys() >= _KEYS):
                raise UserError(f"{path} would be overwritten; choose another output folder")
            yield record


def _surviving_name(record: Record, folder: Path) -> str | None:
    """Lines of release 0.3.0 have no `name`, and their paths start at an unknown folder."""
    parts = Path(record.get("output") or "").parts
    names = (
        [record["name"]] if "name" in record else ("/".join(parts[i:]) for i in range(len(parts)))
    )
    inside = (name for name in names if name and not os.path.isabs(name))
    return next((name for name in inside if os.path.isfile(folder / name)), None)

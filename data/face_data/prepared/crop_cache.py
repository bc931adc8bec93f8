"""Where `prepare` keeps crops until they are packed, so that an interruption loses none."""

from __future__ import annotations

import contextlib
import io
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from face_data.datasets.labels import Label


class CropCache:
    """Aligned faces by file. A file that has changed, or whose points have, counts as another."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, isolation_level=None)
        self._db.execute("PRAGMA journal_mode=WAL")
        self._db.execute("PRAGMA synchronous=NORMAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS faces (key PRIMARY KEY, png, pose)")

    def close(self) -> None:
        self._db.close()

    def holds(self, path: Path, label: Label) -> bool:
        found = self._db.execute("SELECT 1 FROM faces WHERE key=?", [_key(path, label)])
        return bool(found.fetchone())

    def put(self, path: Path, label: Label, png: bytes, pose: dict[str, Any]) -> None:
        row = [_key(path, label), png, json.dumps(pose)]
        self._db.execute("REPLACE INTO faces VALUES (?,?,?)", row)

    def get(self, path: Path, label: Label) -> dict[str, Any]:
        png, pose = self._db.execute(
            "SELECT png, pose FROM faces WHERE key=?", [_key(path, label)]
        ).fetchone()
        return {"image": io.BytesIO(png), **json.loads(pose)}


@contextlib.contextmanager
def opened(path: Path) -> Iterator[CropCache]:
    try:
        with contextlib.closing(CropCache(path)) as cache:
            yield cache
    except sqlite3.DatabaseError as error:  # Such as a full disk.
        raise OSError(f"{path}: {error}") from None


def _key(path: Path, label: Label) -> str:
    return json.dumps([str(path.absolute()), *stamp(path), *label.points])


def stamp(path: Path) -> tuple[int, int]:
    """A file's size and time; zeros for a broken link, which then fails like any missing file."""
    if not path.exists():
        return 0, 0
    status = path.stat()
    return status.st_size, status.st_mtime_ns

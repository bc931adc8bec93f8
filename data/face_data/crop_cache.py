"""Where `prepare` keeps crops until they are packed, so that an interruption loses none."""

from __future__ import annotations

import io
import json
import sqlite3
from pathlib import Path
from typing import Any


class CropCache:
    """Aligned faces by file. A file that has changed since counts as another."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, isolation_level=None)
        self._db.execute("PRAGMA journal_mode=WAL")
        self._db.execute("PRAGMA synchronous=NORMAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS faces (key PRIMARY KEY, png, pose)")

    def close(self) -> None:
        self._db.close()

    def __contains__(self, path: Path) -> bool:
        return bool(self._db.execute("SELECT 1 FROM faces WHERE key=?", [_key(path)]).fetchone())

    def put(self, path: Path, png: bytes, pose: dict[str, Any]) -> None:
        self._db.execute("REPLACE INTO faces VALUES (?,?,?)", [_key(path), png, json.dumps(pose)])

    def get(self, path: Path) -> dict[str, Any]:
        png, pose = self._db.execute(
            "SELECT png, pose FROM faces WHERE key=?", [_key(path)]
        ).fetchone()
        return {"image": io.BytesIO(png), **json.loads(pose)}


def _key(path: Path) -> str:
    return json.dumps([str(path.absolute()), *stamp(path)])


def stamp(path: Path) -> tuple[int, int]:
    """A file's size and time; zeros for a broken link, which then fails like any missing file."""
    if not path.exists():
        return 0, 0
    status = path.stat()
    return status.st_size, status.st_mtime_ns

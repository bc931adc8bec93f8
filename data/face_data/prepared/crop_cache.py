"""Where `prepare` keeps crops until they are packed, so that an interruption loses none."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from face_data.datasets.labels import Label


class CropCache:
    """Aligned faces by file. A file that has changed, or whose points have, counts as another."""

    def __init__(self, path: Path, contents: Mapping[Path, str]) -> None:
        """`contents` has each picture's digest."""
        self._db, self._contents = sqlite3.connect(path), contents
        self._db.execute("PRAGMA journal_mode=WAL")
        self._db.execute("PRAGMA synchronous=NORMAL")
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS features (key, name, value, UNIQUE (key, name))"
        )

    def close(self) -> None:
        self._db.close()

    def holds(self, path: Path, label: Label) -> bool:
        found = self._db.execute("SELECT 1 FROM features WHERE key=?", [self._key(path, label)])
        return bool(found.fetchone())

    def put(self, path: Path, label: Label, features: dict[str, Any]) -> None:
        """Features are bytes, numbers or lists of numbers."""
        key = self._key(path, label)
        rows = [(key, k, x if isinstance(x, bytes) else json.dumps(x)) for k, x in features.items()]
        with self._db:
            self._db.executemany("REPLACE INTO features VALUES (?,?,?)", rows)

    def get(self, path: Path, label: Label) -> dict[str, Any]:
        rows = self._db.execute(
            "SELECT name, value FROM features WHERE key=?", [self._key(path, label)]
        )
        return {name: x if isinstance(x, bytes) else json.loads(x) for name, x in rows}

    def _key(self, path: Path, label: Label) -> str:
        return json.dumps([str(path.absolute()), self._contents[path], *label.points])


@contextlib.contextmanager
def opened(path: Path, contents: Mapping[Path, str]) -> Iterator[CropCache]:
    try:
        with contextlib.closing(CropCache(path, contents)) as cache:
            yield cache
    except sqlite3.DatabaseError as error:  # Such as a full disk.
        raise OSError(f"{path}: {error}") from None

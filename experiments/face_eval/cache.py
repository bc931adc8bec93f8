"""What an evaluation learns of the raw pictures, kept so that none is found or embedded twice."""

import json
import sqlite3
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from face_core.training.runs import package_version
from face_data.base import storage
from face_data.base.errors import PictureError, UserError
from face_data.faces import AlignedFace, FaceFinder, finder
from face_data.faces.aligned_face import Location
from face_data.media.images import Photo


class Cache:
    """Bytes under JSON keys, in a file or in memory. One cache may serve many threads."""

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._lock = file, threading.Lock()
        self._made_by = package_version(), finder.fingerprint()
        try:
            self._db = sqlite3.connect(
                file or ":memory:", timeout=60, isolation_level=None, check_same_thread=False
            )
            self._db.execute("PRAGMA synchronous=OFF")
            self._db.execute("CREATE TABLE IF NOT EXISTS face_eval (key PRIMARY KEY, value)")
        except sqlite3.DatabaseError as error:
            raise UserError(f"{file} cannot be the cache: {error}") from None

    def get(self, key: Any) -> bytes | None:
        return next((x for (x,) in self._run("SELECT value FROM face_eval WHERE key=?", key)), None)

    def put(self, key: Any, value: bytes) -> bytes:
        self._run("REPLACE INTO face_eval VALUES (?,?)", key, value)
        return value

    def _run(self, statement: str, key: Any, *values: bytes) -> list[Any]:
        try:
            with self._lock:
                given = json.dumps([self._made_by, key]), *values
                return self._db.execute(statement, given).fetchall()
        except sqlite3.DatabaseError as error:
            raise UserError(f"{self._file} cannot be the cache: {error}") from None


class CachingFinder(FaceFinder):
    """It searches a file's content only once."""

    def __init__(self, cache: Cache) -> None:
        super().__init__()
        self._cache = cache

    def __call__(
        self, photo: Photo, *, centred: bool = False, points: ArrayLike = ()
    ) -> AlignedFace:
        if not (isinstance(photo, Path) and (content := storage.content_of(photo))):
            return super().__call__(photo, centred=centred, points=points)
        key, decoded = ["location", content, centred, np.ravel(points).tolist()], None
        if not (stored := self._cache.get(key)):
            found: Location | str
            try:
                found, decoded = self.locate(photo, centred, points)
            except PictureError as error:
                if error.status != "no_face":
                    raise
                found = error.cause
            stored = self._cache.put(key, json.dumps(found, default=np.ndarray.tolist).encode())
        if isinstance(fields := json.loads(stored), str):
            raise PictureError("no_face", fields)
        location = Location._make(np.array(x) if isinstance(x, list) else x for x in fields)
        return location.face_in(photo, decoded)

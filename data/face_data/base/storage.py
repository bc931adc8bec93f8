"""How prepared sets, runs, exports and reports are stored: whole or not at all, and versioned."""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from face_data.base.errors import UserError


@contextlib.contextmanager
def replacing(path: Path, *, synced: bool = True) -> Iterator[IO[bytes]]:
    """Write a file that takes `path`'s place only once it is complete, and `synced` to the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if synced:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Be the one writer of a folder. The lock goes when its process ends or is killed."""
    import filelock

    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(f"{folder} is in use by another process; stop it, or use another") from None
    try:
        for leftover in folder.rglob(".*.partial"):  # Of a writer that was killed.
            leftover.unlink()
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """An empty folder within one that is held `exclusive`. It replaces any that a kill left."""
    path = folder / ".scratch"
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    try:
        yield path
    finally:
        shutil.rmtree(path)


def digest(*files: Path) -> str:
    """A short fingerprint of files' contents."""
    whole = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: whole)
    return whole.hexdigest()[:16]


def content_of(path: Path) -> str:
    """The same for a picture. It is empty for one that cannot be read, which will fail later."""
    try:
        return digest(path) if os.path.isfile(path) else ""
    except OSError:
        return ""


@dataclass(frozen=True)
class Format:
    """A kind of stored folder, known by the JSON manifest in it."""

    noun: str
    manifest: str
    version: int
    maker: str = ""  # The command that writes one, for error messages.
    # The first takes a manifest from version 1 to 2, the second from 2 to 3, and so on.
    migrations: tuple[Callable[[dict[str, Any]], dict[str, Any]], ...] = ()

    def holds(self, folder: Path) -> bool:
        return (folder / self.manifest).is_file()

    def require_free(self, folder: Path) -> None:
        """Refuse a path that already holds something visible."""
        if folder.is_file() or any(folder.glob("[!.]*")):
            raise UserError(f"{folder} holds something other than {self.noun}; choose a new folder")

    def require_own_or_free(self, folder: Path) -> None:
        if not self.holds(folder):
            self.require_free(folder)

    def write(self, folder: Path, content: Mapping[str, Any]) -> None:
        with replacing(folder / self.manifest) as file:
            file.write(json.dumps({"format_version": self.version, **content}, indent=1).encode())

    def read(self, folder: Path) -> dict[str, Any]:
        if not self.holds(folder):
            cause = f"it has no {self.manifest}" if folder.exists() else "no such folder"
            advice = f"; python -m {self.maker} makes one" if self.maker else ""
            raise UserError(f"{folder} is not {self.noun}: {cause}{advice}")
        try:
            content: dict[str, Any] = json.loads((folder / self.manifest).read_bytes())
            version = int(content.pop("format_version"))
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{folder / self.manifest} is damaged: {error}") from None
        if version > self.version:
            raise UserError(
                f"{folder} has format version {version} and this release reads up to "
                f"{self.version}; upgrade face-frontalization"
            )
        for migrate in self.migrations[version - 1 :]:
            content = migrate(content)
        return content

"""How prepared sets, runs, exports and weights are written: whole or not at all, and versioned."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import filelock
import numpy as np

from face_data.errors import UserError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that takes `path`'s place only once it is complete and on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Be the one writer of a folder. The lock goes when its process ends or is killed."""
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


@dataclass(frozen=True)
class Format:
    """A kind of stored folder, known by the JSON manifest in it."""

    noun: str
    manifest: str
    version: int
    maker: str = ""  # The command that writes one, for error messages.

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
        return content


def save_variables(path: Path, variables: Mapping[str, Any], *, half: bool = False) -> None:
    """Write variables to an .npz under their names. `half` stores matrices as float16."""
    arrays = {name: np.asarray(variable.numpy()) for name, variable in variables.items()}
    if half:
        arrays = {name: a.astype(np.float16) if a.ndim > 1 else a for name, a in arrays.items()}
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_variables(path: Path, variables: Mapping[str, Any]) -> None:
    """Assign each variable the array of its name. The file may hold more."""
    try:
        with np.load(path) as arrays:
            for name, variable in variables.items():
                variable.assign(arrays[name].astype(variable.dtype))
    except (FileNotFoundError, PermissionError, MemoryError):
        raise
    except Exception as error:  # Damage can surface as nearly any kind, from zipfile or NumPy.
        raise UserError(f"{path} is damaged or belongs to another model: {error}") from None


def by_path(*owners: Any) -> dict[str, Any]:
    """The variables of Keras layers and optimizers, under their paths, such as `g_enc/fc1/bias`."""
    variables: dict[str, Any] = {}
    for variable in (variable for owner in owners for variable in owner.variables):
        if variables.setdefault(variable.path, variable) is not variable:
            raise ValueError(f"two variables are named {variable.path}")
    return variables

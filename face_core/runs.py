"""A run's folder: its settings, the people it trains on, and its checkpoints."""

from __future__ import annotations

import dataclasses
import re
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Generic

from face_core.settings import Settings, conflicts
from face_data import storage
from face_data.errors import UserError

FORMAT = storage.Format("a run", "run.json", 1)
_KEPT_CHECKPOINTS = 3


class Run(Generic[Settings]):
    def __init__(self, folder: Path, method: str, kind: type[Settings]) -> None:
        """Open an existing run of `method`, whose settings are a `kind`."""
        self.folder = folder
        self.manifest = FORMAT.read(folder)
        if self.manifest["method"] != method:
            raise UserError(f"{folder} is a run of {self.manifest['method']}, not of {method}")
        try:
            self.settings = kind(**self.manifest["settings"])
        except TypeError as error:
            raise UserError(f"{folder} has settings that this release lacks: {error}") from None

    @classmethod
    def start(
        cls,
        folder: Path,
        method: str,
        settings: Settings,
        data: list[str],
        people: list[str],
        experts: Sequence[str] = (),
    ) -> Run[Settings]:
        """Begin a run, or take up the one in `folder` if it has these settings and this data.

        `experts` are the fingerprints of the recognisers that it is trained against.
        """
        identity = uuid.uuid4().hex
        if FORMAT.holds(folder):
            earlier = cls(folder, method, type(settings))
            differences = conflicts(earlier.settings, settings)
            if earlier.manifest["data"] != data:
                differences.append(f"the data was {earlier.manifest['data']}, not {data}")
            if (before := earlier.manifest.get("experts", [*experts])) != [*experts]:
                differences.append(f"the experts were {before}, not {[*experts]}")
            if differences and earlier.steps():
                raise UserError(f"cannot resume {folder}: {'; '.join(differences)}")
            identity = earlier.manifest["id"]
        else:
            FORMAT.require_free(folder)
        manifest = {"id": identity, "method": method, "settings": dataclasses.asdict(settings)}
        FORMAT.write(folder, manifest | {"data": data, "people": people, "experts": [*experts]})
        return cls(folder, method, type(settings))

    def steps(self) -> list[int]:
        """The steps that have a checkpoint, oldest first."""
        names = (path.name for path in (self.folder / "checkpoints").glob("*"))
        return sorted(
            int(m[1]) for name in names if (m := re.fullmatch(r"step-(\d{8,})\.npz", name))
        )

    def checkpoint(self, step: int) -> Path:
        return self.folder / "checkpoints" / f"step-{step:08d}.npz"

    def save(self, step: int, variables: Mapping[str, Any]) -> None:
        storage.save_variables(self.checkpoint(step), variables)
        for old in self.steps()[:-_KEPT_CHECKPOINTS]:
            self.checkpoint(old).unlink()

    def restore(self, variables: Mapping[str, Any]) -> int:
        """Load the newest checkpoint and return its step."""
        if not (steps := self.steps()):
            raise UserError(f"{self.folder} has no checkpoint yet")
        storage.load_variables(self.checkpoint(steps[-1]), variables)
        return steps[-1]

    def provenance(self, step: int) -> dict[str, Any]:
        """What an export records about where it came from."""
        kept = {key: value for key, value in self.manifest.items() if key != "id"}
        return {"run": self.manifest["id"], "step": step, **kept}

"""A run's folder: its settings, the people it trains on, and its checkpoints."""

import contextlib
import dataclasses
import importlib.metadata
import re
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from face_core.cluster import Cluster
from face_core.nn.precision import resolve_precision
from face_core.settings import LoopSettings, conflicts
from face_data.base import storage, weight_files
from face_data.base.errors import Failure, UserError
from face_data.faces.alignment import ALIGNED


def from_version_1(run: dict[str, Any]) -> dict[str, Any]:
    """Its warp generator was another network. Its checkpoints also hold rates, which go unread."""
    if run["settings"].get("generator") == "warp":
        run = run | {"settings": run["settings"] | {"generator": "warp_format1"}}
    return run | {"custom": {}}


FORMAT = storage.Format("a run", "run.json", 2, migrations=(from_version_1,))
_KEPT_CHECKPOINTS = 3
_UNRECORDED = "0.3.0 or earlier"


@dataclasses.dataclass(frozen=True)
class Origin:
    """What a run learns from."""

    data: list[str]  # The prepared sets' fingerprints.
    people: list[str]
    pictures: Iterable[str] = ()  # Its faces' hashes, which are read only for a new run.
    experts: Sequence[str] = ()  # The fingerprints of the recognisers that it is trained against.
    custom: Mapping[str, str] = dataclasses.field(default_factory=dict)  # The user's own classes.
    crop: str = ALIGNED  # How its export's inputs must be cut.


def package_version() -> str:
    return importlib.metadata.version("face-frontalization")


class Run[Settings: LoopSettings]:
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
    @contextlib.contextmanager
    def start(
        cls,
        folder: Path,
        method: str,
        settings: Settings,
        origin: Origin,
        cluster: Cluster | None = None,
    ) -> Iterator[Run[Settings]]:
        """Begin a run, or take up the one in `folder` if it has these settings and this origin.

        Until the block ends, no other trainer can have the folder.
        """
        cluster = cluster or Cluster()
        cluster.require_even_shares(settings.batch_size)
        settings = dataclasses.replace(settings, precision=resolve_precision(settings.precision))
        manifest: dict[str, Any] = {"method": method, "settings": dataclasses.asdict(settings)}
        manifest |= {"data": origin.data, "crop": origin.crop, "people": origin.people}
        manifest |= {"experts": [*origin.experts], "custom": {**origin.custom}}
        cluster.require_same(manifest, "their settings, precision, data or experts")
        with contextlib.ExitStack() as held:
            if cluster.is_chief:
                FORMAT.require_own_or_free(folder)
                held.enter_context(storage.exclusive(folder))
                identity, hashes, versions = uuid.uuid4().hex, None, [package_version()]
                if FORMAT.holds(folder):
                    earlier = cls(folder, method, type(settings))
                    earlier._require_resumable(settings, manifest)
                    identity = earlier.manifest["id"]
                    if earlier.steps():
                        hashes, versions = earlier.manifest.get("pictures"), earlier._versions()
                manifest["pictures"] = hashes or sorted(set(origin.pictures))
                FORMAT.write(folder, {"id": identity, "package_versions": versions} | manifest)
            cluster.wait()  # For the chief to write it.
            cluster.require_same(FORMAT.holds(folder), "what --workdir holds; they must share it")
            yield cls(folder, method, type(settings))

    def _versions(self) -> list[str]:
        """Those that have trained it, and this one. It says so if they differ."""
        earlier, now = self.manifest.get("package_versions", [_UNRECORDED]), package_version()
        if earlier[-1] == now:
            return list(earlier)
        print(
            f"{self.folder} was trained under version {earlier[-1]} and resumes under {now}, so it "
            "may differ from an unbroken run.",
            file=sys.stderr,
        )
        return [*earlier, now]

    def _require_resumable(self, settings: Settings, manifest: Mapping[str, Any]) -> None:
        differences = conflicts(self.settings, settings)
        nouns = {"data": "data was", "experts": "experts were", "custom": "custom code was"}
        for key, noun in nouns.items():
            if (before := self.manifest.get(key, manifest[key])) != manifest[key]:
                differences.append(f"the {noun} {before}, not {manifest[key]}")
        if differences and self.steps():
            raise UserError(f"cannot resume {self.folder}: {'; '.join(differences)}")

    def steps(self) -> list[int]:
        """The steps that have a checkpoint, oldest first."""
        names = (path.name for path in (self.folder / "checkpoints").glob("*"))
        return sorted(
            int(m[1]) for name in names if (m := re.fullmatch(r"step-(\d{8,})\.npz", name))
        )

    def checkpoint(self, step: int) -> Path:
        return self.folder / "checkpoints" / f"step-{step:08d}.npz"

    def save(self, step: int, variables: Mapping[str, Any]) -> None:
        try:
            weight_files.save(self.checkpoint(step), variables)
        except OSError as error:
            raise Failure(
                f"{self.checkpoint(step)} could not be written: {error.strerror}. The earlier "
                "checkpoints are whole; mend that, and rerun the command to resume."
            ) from None
        # Any later ones are damaged, and must not push good ones out.
        for old in [x for x in self.steps() if x <= step][:-_KEPT_CHECKPOINTS]:
            self.checkpoint(old).unlink()

    def restore(self, variables: Mapping[str, Any]) -> int:
        """Load the newest checkpoint that is whole, and return its step."""
        if not (steps := self.steps()):
            raise UserError(f"{self.folder} has no checkpoint yet")
        while True:
            step = steps.pop()
            try:
                weight_files.load(self.checkpoint(step), variables)
                return step
            except UserError as error:
                if not steps:
                    raise
                print(f"warning: {error}. Falling back to step {steps[-1]}.", file=sys.stderr)

    def provenance(self, step: int) -> dict[str, Any]:
        """What an export records about where it came from."""
        kept = {key: value for key, value in self.manifest.items() if key != "id"}
        return {"run": self.manifest["id"], "step": step, **kept}

"""The model under test, and what it has seen."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from face_core import exports
from face_data import cli, sources, tables
from fi_gan import trained

NONE = "none"


@dataclass(frozen=True)
class Subject:
    name: str
    model: exports.Model | None  # None scores raw pictures alone.
    provenance: dict[str, Any]

    def trained_on(self, dataset: str, people: Iterable[str], strangers: bool) -> set[str]:
        """Those of a data set's people whom it has seen.

        A plain folder or list may be this data set under another name, so its people count where
        their names match, unless they are declared `strangers`.
        """
        origins = (dataset,) if strangers else (dataset, *sources.USERS_OWN)
        parts = (name.partition("/") for name in self.provenance.get("people", ()))
        seen = {tables.key(person) for origin, _, person in parts if origin in origins}
        return {person for person in people if tables.key(person) in seen}

    @property
    def experts(self) -> list[str]:
        """The fingerprints of the recognisers that it was trained against."""
        return trained.experts_of(self.provenance)


def load(name: str) -> Subject:
    """`shipped`, `none`, or an export's folder. In float32, so that no score depends on the CPU."""
    if name == NONE:
        return Subject(name, None, {})
    if name == trained.SHIPPED:
        return Subject(name, *trained.shipped())
    folder = cli.path(name)
    return Subject(name, exports.load(folder), exports.FORMAT.read(folder))

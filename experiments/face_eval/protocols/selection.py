"""Choose the part of a protocol on which models may be scored."""

import functools
from collections.abc import Iterable
from pathlib import Path

from face_data.base import parallel
from face_data.base.errors import PictureError, UserError
from face_data.datasets import people
from face_data.faces import FaceFinder, face_hashes
from face_eval.protocols.trials import Protocol
from face_eval.trained_models import TrainedModel


class Selection:
    def __init__(
        self, whole: Protocol, listed: Path | None, strangers: bool, finder: FaceFinder
    ) -> None:
        self._whole, self._strangers, self._finder = whole, strangers, finder
        self._wanted = {label.person for label in whole.labels.values()}
        if listed:
            self._wanted = people.listed(listed, whole.dataset, self._wanted)

    @functools.cached_property
    def _hashes(self) -> list[tuple[str, str]]:
        """Each wanted picture's person, and the hash of its face."""
        labels, finder = self._whole.labels, self._finder
        people = self._wanted & self._whole.people

        def hashed(path: Path) -> list[tuple[str, str]]:
            try:
                face = finder(path, centred=self._whole.centred, points=labels[path].points)
            except PictureError:
                return []
            return [(labels[path].person, face_hashes.of(face.crop))]

        paths = (path for path, label in labels.items() if label.person in people)
        return [pair for pairs in parallel.ordered_map(hashed, paths) for pair in pairs]

    def unseen(self, models: Iterable[TrainedModel]) -> tuple[Protocol, int]:
        """The protocol among people whom no model trained on, and how many that left out."""
        whole = self._whole
        seen: set[str] = set()
        for model in models:
            seen |= model.seen.by_name(whole.dataset, self._wanted & whole.people, self._strangers)
            seen |= model.seen.by_content(whole.dataset, lambda: self._hashes)
        part = whole.among(self._wanted - seen)
        units = len(part.people) if whole.gallery else len({trial.fold for trial in part.trials})
        if units < 2 or not part.headline().any():
            needed = "people in its gallery, and a probe," if whole.gallery else "folds"
            cause = (
                f" The model trained on {len(seen)} of these people. Leave test people out with "
                "prepare --exclude, or pass --strangers if a folder's people only share their "
                "names."
            )
            raise UserError(f"{whole.name} needs two {needed} to score." + (cause if seen else ""))
        return part, len(seen)

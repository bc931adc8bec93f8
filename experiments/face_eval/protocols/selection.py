"""Choose the part of a protocol on which models may be scored."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from face_data.base.errors import UserError
from face_data.datasets import people
from face_eval.protocols.trials import Protocol
from face_eval.trained_models import TrainedModel


class Selection:
    def __init__(self, whole: Protocol, listed: Path | None, strangers: bool) -> None:
        self._whole, self._strangers = whole, strangers
        self._wanted = {label.person for label in whole.labels.values()}
        if listed:
            self._wanted = people.listed(listed, whole.dataset, self._wanted)

    def unseen(self, models: Iterable[TrainedModel]) -> tuple[Protocol, int]:
        """The protocol among people whom no model trained on, and how many that left out."""
        whole = self._whole
        seen: set[str] = set()
        for model in models:
            seen |= model.trained_on(whole.dataset, self._wanted & whole.people, self._strangers)
        part = whole.among(self._wanted - seen)
        units = len(part.gallery) if whole.gallery else len({trial.fold for trial in part.trials})
        if units < 2 or not part.headline().any():
            needed = "people with frontal and turned pictures" if whole.gallery else "folds"
            cause = (
                f" The model trained on {len(seen)} of these people. Leave test people out with "
                "prepare --exclude, or pass --strangers if a folder's people only share their "
                "names."
            )
            raise UserError(f"{whole.name} needs two {needed} to score." + (cause if seen else ""))
        return part, len(seen)

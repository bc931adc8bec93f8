"""Choose the part of a protocol on which models may be scored."""

from __future__ import annotations

from collections.abc import Iterable

from face_data import people
from face_data.errors import UserError
from face_eval import conditions
from face_eval.options import Options
from face_eval.subjects import Subject
from face_eval.trials import Protocol


class Selection:
    def __init__(self, whole: Protocol, options: Options) -> None:
        self._whole, self._strangers = whole, options.strangers
        self._wanted = {label.person for label in whole.labels.values()}
        if options.people:
            self._wanted = people.listed(options.people, whole.dataset, self._wanted)

    def unseen(self, subjects: Iterable[Subject]) -> tuple[Protocol, int]:
        """The protocol among people whom no subject trained on, and how many that left out."""
        whole = self._whole
        seen: set[str] = set()
        for subject in subjects:
            seen |= subject.trained_on(whole.dataset, self._wanted & whole.people, self._strangers)
        part = whole.among(self._wanted - seen)
        units = len(part.gallery) if whole.gallery else len({trial.fold for trial in part.trials})
        if units < 2 or not conditions.headline(part).any():
            needed = "people with frontal and turned pictures" if whole.gallery else "folds"
            cause = (
                f" The model trained on {len(seen)} of these people. Leave test people out with "
                "prepare --exclude, or pass --strangers if a folder's people only share their "
                "names."
            )
            raise UserError(f"{whole.name} needs two {needed} to score." + (cause if seen else ""))
        return part, len(seen)

"""Whom a model has been trained on: by their names, and by the content of their pictures."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from face_data.base import parallel, tables
from face_data.datasets.registry import USERS_OWN
from face_data.faces import alignment, face_hashes
from face_data.prepared.corpus import Corpus

# People whom LFW and CFP both show. Model-labelled, by `experiments/find_shared_people.py`.
SHARED_PEOPLE = Path(__file__).parents[1] / "datasets" / "shared_people.csv"
_CHUNK = 64


def hashes(corpus: Corpus, indices: Sequence[int]) -> Iterator[str]:
    def of(start: int) -> list[str]:
        chunk = indices[start : start + _CHUNK]
        crops = corpus.crops(chunk)
        if corpus.crop == alignment.LIGHT_CNN:  # Hashes are compared in the aligned crop.
            rows = (corpus.rows[index] for index in chunk)
            yaws = [x.head.crop_yaw_degrees if x.head else x.yaw_degrees for x in rows]
            shifts = alignment.eye_shift(np.array(yaws))
            moves = (np.array([[1, 0, x], [0, 1, 0]]) for x in shifts)
            crops = np.stack([*map(alignment.warp, crops, moves, strict=True)])
        return [face_hashes.of(crop) for crop in crops]

    for chunk in parallel.ordered_map(of, range(0, len(indices), _CHUNK)):
        yield from chunk


class Seen:
    def __init__(self, record: Mapping[str, Any]) -> None:
        """From the manifest of a run or an export."""
        self._names = defaultdict(set)
        for origin, _, person in (name.partition("/") for name in record.get("people", ())):
            self._names[origin].add(tables.key(person))
        for pair in _shared_people():
            if any(person in self._names.get(origin, ()) for origin, person in pair.items()):
                for origin, person in pair.items():
                    self._names[origin].add(person)
        self._pictures = face_hashes.Known(record.get("pictures", ()))

    def by_name(self, dataset: str, people: Iterable[str], strangers: bool = False) -> set[str]:
        """A plain folder or list may be this data set under another name, so its people count
        where their names match, unless they are declared `strangers`."""
        origins = {dataset, *USERS_OWN} - {*(USERS_OWN if strangers else ())}
        names = set().union(*(self._names.get(origin, ()) for origin in origins))
        return {person for person in people if tables.key(person) in names}

    def by_content(
        self, dataset: str, pictures: Callable[[], Iterable[tuple[str, str]]]
    ) -> set[str]:
        """`pictures` gives each one's person and hash. Among named data sets, it is not called."""
        if not (self._pictures and {dataset, *self._names} & {*USERS_OWN}):
            return set()
        return {person for person, face_hash in pictures() if face_hash in self._pictures}

    def rows(self, corpus: Corpus, indices: Sequence[int]) -> set[int]:
        """Those of these faces whose people were seen."""
        by_dataset, found = defaultdict[str, dict[int, str]](dict), set()
        for index in indices:
            dataset, _, person = corpus.rows[index].person.partition("/")
            by_dataset[dataset][index] = person
        for dataset, people in by_dataset.items():
            pictures = zip(people.values(), hashes(corpus, [*people]), strict=True)
            seen = self.by_name(dataset, people.values())
            seen |= self.by_content(dataset, functools.partial(iter, pictures))
            found |= {index for index, person in people.items() if person in seen}
        return found


@functools.cache
def _shared_people() -> list[dict[str, str]]:
    lines = tables.read(SHARED_PEOPLE, ["cfp", "lfw"])
    return [{name: tables.key(line.cells[name]) for name in ("cfp", "lfw")} for line in lines]

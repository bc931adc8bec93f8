"""Hold people out of training, for validation."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from face_data.prepared.corpus import Row


def by_person(rows: Sequence[Row], share: float) -> tuple[list[int], list[int]]:
    """The indices to train on and to validate on.

    Each data set gives up `share` of its people: at least one, but never its last. Who they are
    depends on their names alone, so runs with other seeds are scored on the same people. A name
    that two sets of one kind share may be one person's, so it is held out of both.
    """
    datasets = defaultdict(set)
    for row in rows:
        datasets[row.person.partition("/")[0]].add(row.person)
    held_out: set[str] = set()
    for people in datasets.values():
        count = min(max(round(share * len(people)), share > 0), len(people) - 1)
        held_out.update(sorted(people, key=lambda p: hashlib.sha256(p.encode()).digest())[:count])
    return (
        [index for index, row in enumerate(rows) if row.person not in held_out],
        [index for index, row in enumerate(rows) if row.person in held_out],
    )

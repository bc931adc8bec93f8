"""Lists of people, to leave out of a data set or to score."""

import sys
from collections.abc import Iterable
from pathlib import Path

from face_data.base import tables
from face_data.base.errors import UserError
from face_data.datasets.registry import SOURCES


def listed(path: Path, dataset: str, people: Iterable[str]) -> set[str]:
    """Those of a data set's `people` whom a CSV file with `dataset` and `person` columns names.

    A list that names none of them is refused: test people would be trained on unnoticed.
    """
    names = {tables.key(line.cells["person"]) for line in lines_about(path, dataset)}
    found = {person for person in people if tables.key(person) in names}
    if not found:
        raise UserError(f"{path} names nobody in this {dataset} set; mend it, or leave it out")
    if absent := sorted(names - set(map(tables.key, found))):
        shown = ", ".join(absent[:5]) + (", ..." if absent[5:] else "")
        print(f"{len(absent)} listed in {path} but not in this set: {shown}", file=sys.stderr)
    return found


def lines_about(path: Path, dataset: str) -> list[tables.Line]:
    """The lines of such a file that concern one data set. All are checked."""
    known, kept = set(map(tables.key, SOURCES)), []
    for line in tables.read(path, ["dataset", "person"]):
        if next(iter(line.cells.values())).startswith("#"):
            continue
        its_dataset = tables.key(line.cells["dataset"])
        if its_dataset not in known or not line.cells["person"]:
            raise line.error(
                f"expected a data set ({', '.join(SOURCES)}) and a person, "
                f"found {line.cells['dataset']!r} and {line.cells['person']!r}"
            )
        if its_dataset == tables.key(dataset):
            kept.append(line)
    return kept

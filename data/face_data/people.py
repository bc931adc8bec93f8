"""Lists of people to leave out of a data set."""

from __future__ import annotations

import csv
import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from face_data.errors import UserError
from face_data.sources import SOURCES

_HEADER = ["dataset", "person"]


def listed(path: Path, dataset: str, people: Iterable[str]) -> set[str]:
    """Those of a data set's `people` whom a CSV file with `dataset` and `person` columns names.

    A list that names none of them is refused: test people would be trained on unnoticed.
    """
    names = {person for its_dataset, person in _read(path) if its_dataset == dataset}
    found = {person for person in people if _key(person) in names}
    if not found:
        raise UserError(f"{path} names nobody in this {dataset} set; mend it, or leave it out")
    if absent := sorted(names - set(map(_key, found))):
        shown = ", ".join(absent[:5]) + (", ..." if absent[5:] else "")
        print(f"{len(absent)} listed in {path} but not in this set: {shown}", file=sys.stderr)
    return found


def _read(path: Path) -> set[tuple[str, str]]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except FileNotFoundError:
        raise UserError(f"{path}: no such file") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    start, delimiter, columns = _find_header(path, lines)
    pairs = set()
    for number, line in enumerate(lines[start:], start + 1):
        cells = _cells(line, delimiter)
        pair = [cells[column] if column < len(cells) else "" for column in columns]
        if not any(cells) or pair == _HEADER or line.startswith("#"):
            continue
        if pair[0] not in SOURCES or not pair[1]:
            raise UserError(
                f"{path}, line {number}: expected a data set ({', '.join(SOURCES)}) "
                f"and a person, found {line!r}"
            )
        pairs.add((pair[0], pair[1]))
    return pairs


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[int]]:
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = _cells(line, delimiter)
            if set(_HEADER) <= set(cells):
                return number, delimiter, [cells.index(name) for name in _HEADER]
    raise UserError(f"{path} has no header line with the columns dataset and person")


def _cells(line: str, delimiter: str) -> list[str]:
    return [
        _key(cell)
        for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    ]


def _key(name: str) -> str:
    """A name as it is compared. Spreadsheets turn 003 into 3 or 3.0; people type A B for A_B."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    name = re.sub(r"[\W_]+", "", re.sub(r"(?<=\d)[.,]0+$", "", name)) or name
    return str(int(name)) if name.isdecimal() else name

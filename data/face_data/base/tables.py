"""CSV files: those that users write, however they were saved, and those that they open."""

import contextlib
import csv
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from face_data.base.errors import UserError

_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Line:
    where: str  # The file and the line's number, for messages.
    cells: dict[str, str]  # By their column's `key`.
    surplus: bool  # It has cells beyond the header's last column.

    def error(self, cause: str) -> UserError:
        return UserError(f"{self.where}: {cause}")


def key(name: str) -> str:
    """A name as it is compared. Spreadsheets turn 003 into 3 or 3.0; people type A B for A_B."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    name = re.sub(r"[\W_]+", "", re.sub(r"(?<=\d)[.,]0+$", "", name)) or name
    return str(int(name)) if is_number(name) else name


def is_number(text: str) -> bool:
    """Whether `int` takes it: it refuses thousands of digits."""
    return text.isdecimal() and len(text) < 100


def text_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").split("\n")
    except FileNotFoundError:
        raise UserError(f"{path}: no such file") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Iterator[Line]:
    """The lines below the header, which is the first line to name the required columns.

    Empty lines, comments and repeats of the header are passed over.
    """
    lines = text_lines(path)
    start, delimiter, header = _find_header(path, lines, required, aliases or {})
    comment = re.compile(r"#(\s|$)|#[^" + re.escape(delimiter) + r"]*$")
    padding = re.compile(r'" +(?=$|' + re.escape(delimiter) + ")")
    body = ("\n" if comment.match(x) else padding.sub('"', x) + "\n" for x in lines[start:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not set(required) <= set(_columns(cells, aliases or {})):
                named = dict(zip(header, cells + [""] * len(header), strict=False))
                yield Line(f"{path}, line {number}", named, any(cells[len(header) :]))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {number}: a quote is out of place ({error})") from None


@contextlib.contextmanager
def writing(path: Path, columns: list[str]) -> Iterator[Callable[[Mapping[str, Any]], object]]:
    """A function that adds a row. Text that a spreadsheet would run as a formula gets a '."""

    def cell(value: Any) -> Any:
        return re.sub(r"^(?=[=+\-@\t\r])", "'", value) if isinstance(value, str) else value

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield lambda row: writer.writerow(cell(row[column]) for column in columns)


def _find_header(
    path: Path, lines: list[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines, 1):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            cells = csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)
            header = _columns(next(cells, []), aliases)
            if set(required) <= set(header):
                known = {*required, *aliases.values()}
                if twice := [name for name in header if name in known and header.count(name) > 1]:
                    raise UserError(f"{path}, line {number}: two columns are named {twice[0]}")
                return number, delimiter, header
    raise UserError(f"{path} has no header line with the columns {' and '.join(required)}")


def _columns(cells: list[str], aliases: Mapping[str, str]) -> list[str]:
    names = [key(cell) for cell in cells]
    return [aliases[x] if x in aliases and aliases[x] not in names else x for x in names]

"""A page of notes, tables and pictures, as Markdown and as self-contained HTML."""

import base64
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import jinja2
import numpy as np
from PIL import Image


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""


@dataclass(frozen=True)
class Pictures:
    title: str
    items: list[tuple[np.ndarray, str]]  # uint8 RGB, each with its caption.
    note: str = ""


@dataclass(frozen=True)
class Page:
    """All of its strings are plain text, and stay so."""

    title: str
    notes: list[str]
    parts: list[Table | Pictures] = field(default_factory=list)
    answer: str = ""  # It comes first.

    def markdown(self) -> str:
        blocks = [
            f"# {_literal(self.title)}",
            _literal(self.answer),
            "\n".join(f"- {_literal(x)}" for x in self.notes),
        ]
        for table in (part for part in self.parts if isinstance(part, Table)):
            header, *rows = ([*map(_literal, row)] for row in (table.header, *table.rows))
            lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
            blocks += [f"## {_literal(table.title)}", "\n".join(lines), _literal(table.note)]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def html(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("face_eval.reports"), autoescape=True
        )
        environment.filters["data_uri"] = _data_uri
        return environment.get_template("page.html").render(page=self)


def interval(estimate: Mapping[str, Any], sign: str = "") -> str:
    return "{value:{0}.1f} ({low:{0}.1f} to {high:{0}.1f})".format(sign, **estimate)


def _literal(text: str) -> str:
    """Escape what Markdown reads as markup. An underscore inside a word is none."""
    marks = r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\."
    return re.sub(marks, r"\\\g<0>", " ".join(text.split()))


def _data_uri(pixels: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"

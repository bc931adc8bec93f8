"""Before-and-after sheets."""

from __future__ import annotations

import functools
import math
from importlib import resources
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from face_data.media import images
from frontalize.outputs import OutputFolder
from frontalize.pipeline import Result

_COLUMNS, _PER_SHEET = 4, 40
_GAP, _CAPTION, _CAPTION_LETTERS = 8, 16, 38


class Sheets:
    """Writes before_after.png, then before_after-2.png and so on as each fills."""

    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder
        self._tiles: list[Image.Image] = []

    @functools.cached_property
    def _font(self) -> ImageFont.FreeTypeFont:
        """Pillow's own has hardly more than ASCII."""
        path = resources.files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans.ttf"
        return ImageFont.truetype(str(path), 10)

    def add(self, name: str, result: Result) -> None:
        pair = Image.fromarray(np.hstack([result.aligned, result.frontal]))
        tile = Image.new("RGB", (pair.width, pair.height + _CAPTION), "white")
        tile.paste(pair)
        name += "" if result.time_seconds is None else f" at {result.time_seconds:.2f} s"
        caption = f"{result.yaw_degrees:+.0f}°  {images.printable(name)[-_CAPTION_LETTERS:]}"
        ImageDraw.Draw(tile).text(
            (0, pair.height + 1), caption.replace("\n", " "), "black", self._font
        )
        self._tiles.append(tile)
        if len(self._tiles) == _PER_SHEET:
            self.flush()

    def flush(self) -> None:
        if not self._tiles:
            return
        width, height = (side + _GAP for side in self._tiles[0].size)
        columns, rows = min(len(self._tiles), _COLUMNS), math.ceil(len(self._tiles) / _COLUMNS)
        sheet = Image.new("RGB", (columns * width + _GAP, rows * height + _GAP), "white")
        for index, tile in enumerate(self._tiles):
            row, column = divmod(index, _COLUMNS)
            sheet.paste(tile, (_GAP + column * width, _GAP + row * height))
        self._folder.write(self._folder.claim(Path("before_after")), np.asarray(sheet))
        self._tiles = []

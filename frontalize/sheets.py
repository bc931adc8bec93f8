"""Before-and-after sheets."""

import functools
import math
import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from face_data.base import package_files
from face_data.media import images
from frontalize import outputs
from frontalize.backgrounds import TRANSPARENT, Background
from frontalize.outputs import OutputFolder
from frontalize.results import Result
from frontalize.view import View

_NAME = "before_after"
_COLUMNS, _PER_SHEET, _PORTRAIT_SIDE = 4, 40, 256
_GAP, _LINE, _LETTER = 8, 14, 6.7
_SOURCE_COLOURS = np.array([[0, 158, 115], [86, 140, 233], [230, 120, 0]])  # By `Source`.


class Sheets:
    """Writes before_after.png, then before_after-2.png and so on as each fills."""

    def __init__(self, folder: OutputFolder, background: Background | None, masks: bool) -> None:
        """It shows portraits on this `background`, or without one the 128 px faces."""
        self._folder, self._background, self._masks = folder, background, masks
        self._tiles: list[Image.Image] = []
        self._has_earlier = True

    @functools.cached_property
    def _font(self) -> ImageFont.FreeTypeFont:
        """Pillow's own has hardly more than ASCII."""
        path = package_files.folder("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans.ttf"
        return ImageFont.truetype(path, 10)

    def add(self, source: Path, _: Path, result: Result) -> None:
        self.remove_earlier()
        row = Image.fromarray(np.hstack(self._pictures(result)))
        tile = Image.new("RGB", (row.width, row.height + 2 * _LINE), "white")
        tile.paste(row)
        name = images.printable(source.name).replace("\n", " ")
        name += "" if result.time_seconds is None else f" at {result.time_seconds:.2f} s"
        caption = f"{result.yaw_degrees:+.0f}°  {name[-int(row.width / _LETTER) :]}"
        pen = ImageDraw.Draw(tile)
        pen.text((0, row.height + 1), caption, "black", self._font)
        pen.text((0, row.height + _LINE), ", ".join(result.warnings), "firebrick", self._font)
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
        self._folder.write(self._folder.claim(Path(_NAME)), np.asarray(sheet))
        self._tiles = []

    def remove_earlier(self) -> None:
        """An earlier call's sheets, once they would show what is no longer so."""
        if not self._has_earlier:
            return
        self._has_earlier = False
        for path in self._folder.path.glob(f"{_NAME}*.png"):
            named = re.fullmatch(rf"{_NAME}(-\d+)?", path.stem) and not self._folder.is_input(path)
            if named and outputs.mark_of(path) == outputs.Mark():
                path.unlink()

    def _pictures(self, result: Result) -> list[np.ndarray]:
        if self._background is None or result.head is None:
            return [result.aligned, result.frontal]
        head, side = result.head, _PORTRAIT_SIDE
        background = "white" if self._background == TRANSPARENT else self._background
        after = result.portrait(side, background)
        pictures = [head.surroundings.cut(head.from_photo(View(side)), side), after]
        if self._masks:
            tinted = (_SOURCE_COLOURS[result.mask(side)] + after.mean(-1, keepdims=True)) / 2
            pictures.append(tinted.astype(np.uint8))
        return pictures

"""Which photos and videos a call means, and the request for each."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from face_data.base.errors import UserError
from face_data.datasets import csv_list
from face_data.datasets.labels import Label
from face_data.media import images, videos
from frontalize import outputs
from frontalize.pipeline import Request


@dataclass(frozen=True)
class InputOptions:
    all_faces: bool = False
    aligned: bool = False
    landmarks: Path | None = None  # A CSV list of photos, with five points or a yaw for each.
    every_seconds: float = 1

    def __post_init__(self) -> None:
        videos.require_interval(self.every_seconds)
        if self.all_faces + self.aligned + bool(self.landmarks) > 1:
            raise UserError("choose only one of all_faces, aligned and landmarks")


class Inputs:
    """Each file once. A missing path or an empty folder counts as a photo, and fails alone."""

    def __init__(self, paths: Iterable[Path], output_dir: Path, options: InputOptions) -> None:
        self._options = options
        roots: dict[str, Path] = {}  # As text, since paths would take four times the memory.
        output_dir = output_dir.resolve()
        for path in paths:
            empty = True
            for photo in images.find(path) if os.path.isdir(path) else ():
                ours = photo.parent.resolve().is_relative_to(output_dir) and outputs.is_ours(photo)
                if not ours:
                    roots.setdefault(str(photo), path)
                    empty = False
            if empty:
                roots.setdefault(str(path), path.parent)
        self.paths, self._roots = list(roots), list(roots.values())
        self._labels = _labels(options.landmarks, self.paths) if options.landmarks else {}

    def __getitem__(self, number: int) -> tuple[Path, Path]:
        """A file, and the name of its face below the output folder, less the suffix."""
        path = Path(self.paths[number])
        return path, path.parent.relative_to(self._roots[number]) / (path.stem or "photo")

    def requests(self) -> Iterator[Request]:
        options = self._options
        for number, path in enumerate(self.paths):
            label = self._labels.get(path, Label(""))
            request = Request(
                path,
                label.points,
                label.yaw_degrees,
                options.aligned,
                options.all_faces,
                number=number,
            )
            if videos.is_video(Path(path)):
                yield from request.frames(options.every_seconds)
            else:
                yield request


def _labels(file: Path, paths: list[str]) -> dict[str, Label]:
    """A photo that the list leaves out, perhaps by a slip, would be aligned otherwise unnoticed."""
    listed = {os.path.realpath(path): label for path, label in csv_list.poses(file).items()}
    for path in paths:
        if videos.is_video(Path(path)):
            raise UserError(f"{path} is a video; landmarks are for photos")
        if os.path.isfile(path) and os.path.realpath(path) not in listed:
            raise UserError(f"{file} does not list {path}; give it a line, with or without points")
    return {path: listed.get(os.path.realpath(path), Label("")) for path in paths}

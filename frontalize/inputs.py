"""Which photos and videos a call means, and the request for each."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from face_data.base.errors import PictureError, UserError
from face_data.datasets import csv_list
from face_data.datasets.labels import Label
from face_data.media import images, videos
from frontalize import outputs
from frontalize.requests import Request


class Recogniser(Protocol):
    @property
    def fingerprint(self) -> str: ...

    @property
    def same_person_cosine(self) -> float: ...

    def embedding(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Of the face at these five points. It has unit length."""


@dataclass(frozen=True)
class InputOptions:
    all_faces: bool = False
    aligned: bool = False
    landmarks: Path | None = None  # A CSV list of photos, with five points or a yaw for each.
    every_seconds: float = 1
    per_person: bool = False  # One portrait for each track in a video.
    same_person: bool = False  # One portrait from all inputs.
    recogniser: Recogniser | None = None  # It joins one person's tracks.

    def __post_init__(self) -> None:
        videos.require_interval(self.every_seconds)
        if self.all_faces + self.aligned + bool(self.landmarks) > 1:
            raise UserError("choose only one of all_faces, aligned and landmarks")
        if self.same_person and (self.per_person or self.all_faces):
            raise UserError("same_person goes with neither per_person nor all_faces")
        if self.per_person and (self.aligned or self.landmarks):
            raise UserError("per_person finds the faces itself, so takes no aligned or landmarks")
        if self.recogniser and not self.per_person:
            raise UserError("a recogniser joins tracks, so it needs per_person")


class Inputs:
    """Each file once. A missing path, or a folder that is empty or locked, fails alone."""

    def __init__(self, paths: Iterable[Path], output_dir: Path, options: InputOptions) -> None:
        self.options, self._output_dir = options, output_dir.resolve()
        self._failures: dict[str, str] = {}
        found: dict[str, tuple[str, Path]] = {}  # As text: paths would take four times the memory.
        for path in paths:
            for file, root in self._files(path):
                found.setdefault(os.path.abspath(file), (file, root))
        self.paths, self._roots = [x for x, _ in found.values()], [x for _, x in found.values()]
        self._labels = _labels(options.landmarks, self.paths) if options.landmarks else {}

    def __getitem__(self, number: int) -> tuple[Path, Path]:
        """A file, and the name of its face below the output folder, less the suffix."""
        path = Path(self.paths[number])
        return path, path.parent.relative_to(self._roots[number]) / (path.stem or "photo")

    def requests(self) -> Iterator[Request]:
        """One for each photo and each sampled frame, or with `per_person` for each whole video."""
        for number in range(len(self.paths)):
            if not videos.is_video(self[number][0]):
                yield self._request(number)
            elif self.options.per_person:
                yield replace(self._request(number), person=1)
            else:
                yield from self._request(number).frames(self.options.every_seconds)

    def _request(self, number: int) -> Request:
        path, options = self.paths[number], self.options
        label, failure = self._labels.get(path, Label("")), self._failures.get(path)
        return Request(
            PictureError("unreadable", failure) if failure else path,
            label.points,
            label.yaw_degrees,
            options.aligned,
            options.all_faces,
            number=number,
        )

    def _files(self, path: Path) -> list[tuple[str, Path]]:
        """Each with the folder from which its output's name starts."""
        if not os.path.isdir(path):
            return [(str(path), path.parent)]
        only_photos = self.options.aligned or self.options.landmarks
        suffixes = images.SUFFIXES if only_photos else images.SUFFIXES | videos.SUFFIXES
        errors: list[OSError] = []
        found = images.find(path, suffixes, errors.append)
        files = [(str(file), path) for file in found if not self._is_output(file)]
        failures = {str(Path(x.filename)): f"cannot be listed: {x.strerror}" for x in errors}
        if not (files or failures):
            failures[str(path)] = "no pictures in this folder"
        self._failures |= failures
        return files + [(folder, Path(folder).parent) for folder in failures]

    def _is_output(self, file: Path) -> bool:
        inside = file.parent.resolve().is_relative_to(self._output_dir)
        return inside and outputs.mark_of(file) is not None


def _labels(file: Path, paths: list[str]) -> dict[str, Label]:
    """A photo that the list leaves out, perhaps by a slip, would be aligned otherwise unnoticed."""
    listed = {os.path.realpath(path): label for path, label in csv_list.poses(file).items()}
    for path in paths:
        if videos.is_video(Path(path)):
            raise UserError(f"{path} is a video; landmarks are for photos")
        if os.path.isfile(path) and os.path.realpath(path) not in listed:
            raise UserError(f"{file} does not list {path}; give it a line, with or without points")
    return {path: listed.get(os.path.realpath(path), Label("")) for path in paths}

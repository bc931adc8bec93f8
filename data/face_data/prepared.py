"""Read prepared sets: aligned crops with their labels, in any order."""

from __future__ import annotations

import bisect
import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from face_data import pictures, storage
from face_data.alignment import CROP_SIDE
from face_data.corpus import Row
from face_data.errors import UserError

FORMAT = storage.Format("a prepared set", "prepared.json", 1, "face_data.prepare")
INDEX = "index.csv"  # The labels again, in the records' order, to pair faces without reading them.
TFDS_NAME, TFDS_VERSION = "aligned_faces", "1.0.0"


class PreparedSets:
    """Any number of prepared sets as one corpus. Only the labels are held in memory."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.rows: list[Row] = []
        self.fingerprints: list[str] = []
        self._sources: list[Any] = []
        self._starts: list[int] = []
        manifests = {folder: FORMAT.read(folder) for folder in folders}
        self.crop, *others = {manifest["crop"] for manifest in manifests.values()}
        if others:
            raise UserError("these sets were prepared with different crops, and cannot be mixed")
        for folder, manifest in manifests.items():
            self.fingerprints.append(f"{manifest['dataset']}:{manifest['fingerprint']}")
            self._starts.append(len(self.rows))
            try:
                self.rows += _read_index(folder, manifest["dataset"])
                builder = tfds.builder_from_directory(folder / TFDS_NAME / TFDS_VERSION)
            except FileNotFoundError as error:
                raise UserError(f"{folder} is incomplete: {error}") from None
            encoded = {"image": tfds.decode.SkipDecoding()}
            self._sources.append(builder.as_data_source("train", decoders=encoded))

    def crops(self, indices: Sequence[int]) -> np.ndarray:
        crops = np.empty((len(indices), CROP_SIDE, CROP_SIDE, 3), np.uint8)
        for crop, index in zip(crops, indices, strict=True):
            owner = bisect.bisect_right(self._starts, index) - 1
            record = self._sources[owner][index - self._starts[owner]]
            crop[...] = pictures.read(io.BytesIO(record["image"]))
        return crops


def _read_index(folder: Path, dataset: str) -> list[Row]:
    with (folder / INDEX).open(encoding="utf-8", newline="") as file:
        return [
            Row(
                f"{dataset}/{row['person']}", row["view"], row["sitting"], float(row["yaw_degrees"])
            )
            for row in csv.DictReader(file)
        ]

"""The records of a prepared set: aligned crops with their labels, readable in any order."""

import csv
import importlib.util
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from face_data.base import storage, tables
from face_data.base.errors import UserError
from face_data.faces.alignment import CROP_SIDE
from face_data.heads.labels import Head, HeadPose
from face_data.prepared import head_features
from face_data.prepared.corpus import Row

FORMAT = storage.Format(
    "a prepared set",
    "prepared.json",
    2,
    "face_data.prepare",
    # Version 1 has no heads, and its fingerprint has each picture's size in place of its content.
    (lambda manifest: manifest | {"head_labels": None, "aligner": None},),
)
_INDEX = "index.csv"  # The labels again, in the records' order, to pair faces without reading them.
_INDEX_COLUMNS = ["file", "person", "view", "sitting", "yaw_degrees", "label_yaw_degrees"]
_TFDS_NAME, _TFDS_VERSION = "aligned_faces", "1.0.0"


def require_array_record() -> None:
    """The library that reads and writes the records is not made for Windows."""
    if importlib.util.find_spec("array_record") is None:
        raise UserError(
            "prepared sets need the array_record package, which exists only for Linux and macOS; "
            "on Windows, use WSL 2"
        )


def write(folder: Path, examples: Iterable[dict[str, Any]], with_heads: bool) -> None:
    """Write the index and a TFDS data set, in constant memory. TFDS's own writer sorts it all.

    Each feature comes as it is stored: text, bytes, a number or a flat list of numbers.
    """
    import tensorflow_datasets as tfds
    from array_record.python import array_record_module

    features = tfds.features.FeaturesDict(
        {
            "image": tfds.features.Image(shape=(CROP_SIDE, CROP_SIDE, 3), encoding_format="png"),
            "landmarks": tfds.features.Tensor(shape=(5, 2), dtype=np.float32),
            **dict.fromkeys(["file", "person", "view", "sitting"], tfds.features.Text()),
            **dict.fromkeys(["yaw_degrees", "label_yaw_degrees"], np.float32),
            **(head_features.declared(tfds) if with_heads else {}),
        }
    )
    data = folder / _TFDS_NAME / _TFDS_VERSION
    shutil.rmtree(data.parent, ignore_errors=True)  # An interrupted call's.
    data.mkdir(parents=True)
    path, count = data / f"{_TFDS_NAME}-train.array_record-00000-of-00001", 0
    records = array_record_module.ArrayRecordWriter(str(path), "group_size:1,uncompressed")
    columns = _INDEX_COLUMNS + with_heads * head_features.POSE_COLUMNS
    try:
        with tables.writing(folder / _INDEX, columns) as add:
            for example in examples:
                add(example)
                records.write(_serialized(example))
                count += 1
        records.close()
    except RuntimeError as error:
        raise OSError(f"{path} cannot be written: {error}") from None
    with path.open("rb") as file:
        os.fsync(file.fileno())
    tfds.folder_dataset.write_metadata(
        data_dir=_local(data),
        features=features,
        split_infos=[tfds.core.SplitInfo("train", [count], path.stat().st_size)],
        check_data=False,
        description="Aligned faces. Landmarks, yaws and the heads' labels are model-labelled.",
        disable_shuffling=True,
    )


class PreparedSets:
    """Any number of prepared sets as one corpus. Only the labels are held in memory."""

    def __init__(self, folders: Sequence[Path]) -> None:
        require_array_record()
        from array_record.python import array_record_data_source

        self.rows: list[Row] = []
        self.fingerprints: list[str] = []
        self._sets: list[tuple[int, Path, Any]] = []
        manifests = {folder: FORMAT.read(folder) for folder in folders}
        self.crop, *others = {manifest["crop"] for manifest in manifests.values()}
        if others:
            raise UserError("these sets were prepared with different crops, and cannot be mixed")
        for folder, manifest in manifests.items():
            self.fingerprints.append(f"{manifest['dataset']}:{manifest['fingerprint']}")
            shards = sorted((folder / _TFDS_NAME / _TFDS_VERSION).glob("[!.]*.array_record-*"))
            try:
                rows = _read_index(folder, manifest, len(self._sets))
                records = array_record_data_source.ArrayRecordDataSource([*map(_local, shards)])
            except (FileNotFoundError, KeyError, TypeError, ValueError, RuntimeError) as error:
                raise UserError(f"{folder} is incomplete: {error}") from None
            if not len(rows) == len(records) == manifest["faces"]:
                raise UserError(
                    f"{folder} is incomplete: of {manifest['faces']} faces, {_INDEX} has "
                    f"{len(rows)} and the records {len(records)}"
                )
            self._sets.append((len(self.rows), folder, records))
            self.rows += rows

    def crops(self, indices: Sequence[int]) -> np.ndarray:
        crops = np.empty((len(indices), CROP_SIDE, CROP_SIDE, 3), np.uint8)
        for place, index in enumerate(indices):
            png = np.frombuffer(self._features(index)["image"][0], np.uint8)
            crops[place] = np.asarray(cv2.imdecode(png, cv2.IMREAD_COLOR_RGB))
        return crops

    def heads(self, indices: Sequence[int]) -> list[Head]:
        return [head_features.decode(self._features(index)) for index in indices]

    def _features(self, index: int) -> dict[str, Any]:
        """Not by TFDS's decoder: it holds the GIL for so long that more cores would not help."""
        import tensorflow as tf

        start, folder, records = self._sets[self.rows[index].set_number]
        try:
            features = tf.train.Example.FromString(records[index - start]).features.feature
        except RuntimeError as error:
            raise UserError(f"{folder} is damaged; prepare it again: {error}") from None
        return {name: x.bytes_list.value or x.float_list.value for name, x in features.items()}


def _local(path: Path) -> str:
    """With one slash, TFDS would take a path that starts with /gs/ or /s3/ for a cloud's."""
    return f"/{path.absolute()}"


def _serialized(values: dict[str, Any]) -> bytes:
    import tensorflow as tf

    example = tf.train.Example()
    for name, value in values.items():
        feature = example.features.feature[name]
        if isinstance(value, str | bytes):
            feature.bytes_list.value.append(value.encode() if isinstance(value, str) else value)
        else:
            feature.float_list.value.extend(np.ravel(value))
    return bytes(example.SerializeToString())


def _read_index(folder: Path, manifest: dict[str, Any], set_number: int) -> list[Row]:
    dataset, heads = manifest["dataset"], manifest["head_labels"]
    with (folder / _INDEX).open(encoding="utf-8", newline="") as file:
        return [
            Row(
                sys.intern(f"{dataset}/{row['person']}"),
                sys.intern(row["view"]),
                sys.intern(row["sitting"]),
                float(row["yaw_degrees"]),
                set_number,
                HeadPose(*(float(row[x]) for x in head_features.POSE_COLUMNS)) if heads else None,
            )
            for row in csv.DictReader(file)
        ]

"""Turn a data set into a prepared set: align every picture once, then pack the crops for TFDS."""

from __future__ import annotations

import contextlib
import csv
import dataclasses
import hashlib
import io
import json
import math
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds
from PIL import Image
from tqdm import tqdm

from face_data import celeba, multipie, parallel, people, pictures, prepared, sources
from face_data.alignment import CROP_SIDE
from face_data.crop_cache import CropCache, stamp
from face_data.errors import PictureError, UserError
from face_data.faces import AlignedFace, FaceFinder
from face_data.labels import Label
from face_data.pose import LABELS, NETWORK, Pose, require_agreement, settled

Cropper = Callable[[np.ndarray, Label], AlignedFace]

_SKIPPED = "skipped.csv"
_WORK = ".preparing"  # TFDS deletes an interrupted build, so the crops wait here until packed.
_INDEX_COLUMNS = ["file", "person", "view", "sitting", "yaw_degrees", "label_yaw_degrees"]


def prepare(
    dataset: str,
    source: Path,
    output: Path,
    exclude: Path | None = None,
    crop: str = "aligned",
    *,
    setting: int | None = None,
    pose: Pose | None = None,
) -> dict[str, Any]:
    """Write a prepared set and return its manifest. A second call resumes, or does nothing.

    Of Multi-PIE it keeps the training people of `setting`.
    """
    if crop != "aligned" and dataset != crop:
        raise UserError(f"the {crop} crop fits only the {crop} data set")
    if (dataset == "multipie") != bool(setting):
        raise UserError("--dataset=multipie and --setting=1 or 2 need each other")
    labels, strays = sources.scan(dataset, source)
    chosen = multipie.split(labels, setting, test=False) if setting else labels
    everyone = {label.person for label in labels.values()}
    left_out = people.listed(exclude, dataset, everyone) if exclude else set()
    wanted = {path: label for path, label in chosen.items() if label.person not in left_out}
    yaws = [label.yaw_degrees for label in wanted.values()]
    pose = pose or Pose(LABELS if dataset == sources.LIST and not np.isnan(yaws).all() else NETWORK)
    pose.require_labels(yaws)
    source = source.parent if dataset == sources.LIST else source
    fingerprint = _fingerprint(dataset, crop, pose, source, wanted)
    if prepared.FORMAT.holds(output):
        manifest = prepared.FORMAT.read(output)
        if manifest["fingerprint"] != fingerprint:
            raise UserError(f"{output} was prepared from other pictures or flags; use a new folder")
        return manifest
    if not (output / _WORK).is_dir():
        prepared.FORMAT.require_free(output)

    (output / _WORK).mkdir(parents=True, exist_ok=True)
    with contextlib.closing(CropCache(output / _WORK / f"{dataset}-{crop}.sqlite")) as cache:
        failures = _align(wanted, _cropper(dataset, crop), cache)
        skipped = (
            dict.fromkeys(strays, "not_in_layout")
            | dict.fromkeys(labels.keys() - chosen.keys(), "not_in_setting")
            | dict.fromkeys(chosen.keys() - wanted.keys(), "excluded")
            | failures
        )
        kept = {path: label for path, label in wanted.items() if path not in failures}
        counts = dict(Counter(skipped.values()))
        if not kept:
            raise UserError(f"no face in {source} can be used; skipped: {counts}")
        own_yaws = _own_yaws(kept, pose, cache)
        _pack(source, kept, own_yaws, cache, output)
    with _table(output / _SKIPPED, ["file", "reason"]) as table:
        table.writerows({"file": _name(p, source), "reason": skipped[p]} for p in sorted(skipped))
    manifest = {
        "dataset": dataset,
        "crop": crop,
        "fingerprint": fingerprint,
        "faces": len(kept),
        "pose": pose.name,
        "yaws_by_network": len(kept) - sum(not math.isnan(yaw) for yaw in own_yaws.values()),
        "skipped": counts,
        "people": sorted({label.person for label in kept.values()}),
        "excluded_people": sorted(left_out),
    }
    prepared.FORMAT.write(output, manifest)
    shutil.rmtree(output / _WORK)
    return manifest


def _cropper(dataset: str, crop: str) -> Cropper:
    if crop == "celeba":
        return lambda picture, _: celeba.usual_crop(picture)
    finder, centred = FaceFinder(), sources.SOURCES[dataset].centred
    return lambda picture, label: finder(picture, centred=centred, points=label.points)


def _align(labels: dict[Path, Label], cropper: Cropper, cache: CropCache) -> dict[Path, str]:
    """Fill the cache. Returns the pictures that failed, with the reason."""

    def align(path: Path) -> tuple[bytes, dict[str, Any]] | PictureError:
        try:
            face = cropper(pictures.read(path), labels[path])
        except PictureError as error:
            return error
        png = io.BytesIO()
        Image.fromarray(face.crop).save(png, "PNG", compress_level=1)
        return png.getvalue(), {"landmarks": face.points.tolist(), "yaw_degrees": face.yaw_degrees}

    todo, failures = [path for path, x in labels.items() if not cache.holds(path, x)], {}
    done = len(labels) - len(todo)
    results = parallel.ordered_map(align, todo)
    progress = tqdm(results, "Aligning", len(labels), initial=done, unit=" pictures", disable=None)
    for result, path in zip(progress, todo, strict=True):
        if isinstance(result, PictureError):
            failures[path] = result.status
        else:
            cache.put(path, labels[path], *result)
    return failures


def _own_yaws(labels: dict[Path, Label], pose: Pose, cache: CropCache) -> dict[Path, float]:
    """What a source other than the landmark network says of each cached face."""
    if pose.name == NETWORK:
        return {}
    yaws, readings = {}, []
    for path, label in tqdm(labels.items(), "Reading yaws", unit=" faces", disable=None):
        face = cache.get(path, label)
        yaws[path] = pose(pictures.read(face["image"]), label.yaw_degrees)
        readings.append(face["yaw_degrees"])
    if pose.name == LABELS:
        require_agreement(list(yaws.values()), readings)
    return yaws


def _pack(
    source: Path,
    labels: dict[Path, Label],
    own_yaws: dict[Path, float],
    cache: CropCache,
    output: Path,
) -> None:
    def examples(index: csv.DictWriter[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        progress = tqdm(labels.items(), "Packing", unit=" faces", disable=None)
        for number, (path, label) in enumerate(progress):
            example = cache.get(path, label)
            example |= {
                "yaw_degrees": settled(own_yaws.get(path, math.nan), example["yaw_degrees"]),
                "file": _name(path, source),
                "person": pictures.printable(label.person),
                "view": label.view,
                "sitting": label.sitting,
                "label_yaw_degrees": label.yaw_degrees,
            }
            index.writerow(example)
            yield number, example

    features = {
        "image": tfds.features.Image(shape=(CROP_SIDE, CROP_SIDE, 3), encoding_format="png"),
        "landmarks": tfds.features.Tensor(shape=(5, 2), dtype=np.float32),
        **dict.fromkeys(["file", "person", "view", "sitting"], tfds.features.Text()),
        **dict.fromkeys(["yaw_degrees", "label_yaw_degrees"], np.float32),
    }
    shutil.rmtree(output / prepared.TFDS_NAME, ignore_errors=True)  # An interrupted call's.
    tfds.disable_progress_bar()
    with _table(output / prepared.INDEX, _INDEX_COLUMNS) as index:
        tfds.dataset_builders.store_as_tfds_dataset(
            prepared.TFDS_NAME,
            prepared.TFDS_VERSION,
            tfds.features.FeaturesDict(features),
            {"train": examples(index)},
            data_dir=output,
            description="Aligned faces. Landmarks and yaw_degrees are model-labelled.",
            file_format="array_record",  # It can be read in any order, which pairing needs.
            download_config=tfds.download.DownloadConfig(try_download_gcs=False),
            disable_shuffling=True,
        )
    with contextlib.suppress(OSError):  # TFDS makes these folders, and leaves them empty.
        os.removedirs(output / "downloads" / "extracted")


@contextlib.contextmanager
def _table(path: Path, columns: list[str]) -> Iterator[csv.DictWriter[str]]:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        yield writer


def _fingerprint(
    dataset: str, crop: str, pose: Pose, source: Path, labels: dict[Path, Label]
) -> str:
    listing = [f"{dataset}/{crop}", *((_name(path, source), stamp(path)[0]) for path in labels)]
    listing += [pose.name] if pose.name != NETWORK else []
    if dataset == sources.LIST:  # Elsewhere the labels follow from the names.
        listing += [repr(dataclasses.astuple(label)) for label in labels.values()]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]


def _name(path: Path, source: Path) -> str:
    return pictures.printable(Path(os.path.relpath(path, source)).as_posix())

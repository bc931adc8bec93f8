"""Turn a data set into a prepared set: align every picture once, then pack the crops for TFDS."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import math
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from face_data.base import parallel, storage, tables
from face_data.base.errors import PictureError, UserError
from face_data.datasets import celeba, multipie, people, registry
from face_data.datasets.labels import Label
from face_data.faces import AlignedFace, FaceFinder
from face_data.faces.pose import LABELS, NETWORK, Pose, require_agreement
from face_data.media import images
from face_data.prepared import records
from face_data.prepared.crop_cache import CropCache, opened, stamp

Cropper = Callable[[Path, Label], AlignedFace]

_SKIPPED = "skipped.csv"
_WORK = ".preparing"  # The crops wait here until all are packed, so that a rerun resumes.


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
    records.require_array_record()
    if crop != "aligned" and dataset != crop:
        raise UserError(f"the {crop} crop fits only the {crop} data set")
    if (dataset == "multipie") != bool(setting):
        raise UserError("--dataset=multipie and --setting=1 or 2 need each other")
    labels, strays = registry.scan(dataset, source)
    chosen = multipie.split(labels, setting, test=False) if setting else labels
    everyone = {label.person for label in labels.values()}
    left_out = people.listed(exclude, dataset, everyone) if exclude else set()
    wanted = {path: label for path, label in chosen.items() if label.person not in left_out}
    yaws = [label.yaw_degrees for label in wanted.values()]
    pose = pose or Pose(
        LABELS if dataset == registry.LIST and not np.isnan(yaws).all() else NETWORK
    )
    pose.require_labels(yaws)
    source = source.parent if dataset == registry.LIST else source
    fingerprint = _fingerprint(dataset, crop, pose, source, wanted)
    if records.FORMAT.holds(output):
        manifest = records.FORMAT.read(output)
        if manifest["fingerprint"] != fingerprint:
            raise UserError(f"{output} was prepared from other pictures or flags; use a new folder")
        return manifest
    if not (output / _WORK).is_dir():
        records.FORMAT.require_free(output)

    (output / _WORK).mkdir(parents=True, exist_ok=True)
    with storage.exclusive(output), opened(output / _WORK / f"{dataset}-{crop}.sqlite") as cache:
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
        records.write(output, _examples(source, kept, own_yaws, cache))
    with tables.writing(output / _SKIPPED, ["file", "reason"]) as add:
        for path in sorted(skipped):
            add({"file": _name(path, source), "reason": skipped[path]})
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
    records.FORMAT.write(output, manifest)
    shutil.rmtree(output / _WORK)
    return manifest


def _cropper(dataset: str, crop: str) -> Cropper:
    if crop == "celeba":
        return lambda path, _: celeba.usual_crop(images.read(path))
    finder, centred = FaceFinder(), registry.SOURCES[dataset].centred
    return lambda path, label: finder(path, centred=centred, points=label.points)


def _align(labels: dict[Path, Label], cropper: Cropper, cache: CropCache) -> dict[Path, str]:
    """Fill the cache. Returns the pictures that failed, with the reason."""

    def align(path: Path) -> tuple[bytes, dict[str, Any]] | PictureError:
        try:
            face = cropper(path, labels[path])
        except PictureError as error:
            return error
        png = cv2.imencode(".png", face.crop[..., ::-1])[1].tobytes()
        return png, {"landmarks": face.points.tolist(), "yaw_degrees": face.yaw_degrees}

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
    yaws, estimates = {}, []
    for path, label in tqdm(labels.items(), "Reading yaws", unit=" faces", disable=None):
        face = cache.get(path, label)
        yaws[path] = pose(images.read(face["image"]), label.yaw_degrees)
        estimates.append(face["yaw_degrees"])
    if pose.name == LABELS:
        require_agreement(list(yaws.values()), estimates)
    return yaws


def _examples(
    source: Path, labels: dict[Path, Label], own_yaws: dict[Path, float], cache: CropCache
) -> Iterator[dict[str, Any]]:
    for path, label in tqdm(labels.items(), "Packing", unit=" faces", disable=None):
        example = cache.get(path, label)
        if not math.isnan(own_yaws.get(path, math.nan)):
            example["yaw_degrees"] = own_yaws[path]
        yield example | {
            "file": _name(path, source),
            "person": images.printable(label.person),
            "view": label.view,
            "sitting": label.session,
            "label_yaw_degrees": label.yaw_degrees,
        }


def _fingerprint(
    dataset: str, crop: str, pose: Pose, source: Path, labels: dict[Path, Label]
) -> str:
    listing = [f"{dataset}/{crop}", *((_name(path, source), stamp(path)[0]) for path in labels)]
    listing += [pose.name] if pose.name != NETWORK else []
    if dataset == registry.LIST:  # Elsewhere the labels follow from the names.
        listing += [repr(dataclasses.astuple(label)) for label in labels.values()]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]


def _name(path: Path, source: Path) -> str:
    return images.printable(Path(os.path.relpath(path, source)).as_posix())

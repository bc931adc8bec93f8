"""Turn a data set into a prepared set: align every picture once, then pack the crops for TFDS."""

import dataclasses
import functools
import hashlib
import json
import math
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from face_data.base import parallel, storage, tables
from face_data.base.errors import PictureError, UserError
from face_data.datasets import celeba, multipie, people, registry
from face_data.datasets.labels import Label
from face_data.faces import AlignedFace, FaceFinder, finder
from face_data.faces.alignment import ALIGNED, LIGHT_CNN
from face_data.faces.pose import LABELS, NETWORK, Pose, require_agreement
from face_data.heads.labels import Labeller, labelled
from face_data.heads.model_labeller import SHIPPED
from face_data.media import images
from face_data.prepared import head_features, records
from face_data.prepared.crop_cache import CropCache, opened

Cropper = Callable[[Path, Label], AlignedFace]

_SKIPPED = "skipped.csv"
_WORK = ".preparing"  # The crops wait here until all are packed, so that a rerun resumes.


def prepare(
    dataset: str,
    source: Path,
    output: Path,
    exclude: Path | None = None,
    crop: str = ALIGNED,
    *,
    setting: int | None = None,
    pose: Pose | None = None,
    labeller: Labeller | None = None,
) -> dict[str, Any]:
    """Write a prepared set and return its manifest. A second call resumes, or does nothing.

    Of Multi-PIE it keeps the training people of `setting`. Without a `labeller`, the set has
    faces and no heads.
    """
    records.require_array_record()
    if crop not in (ALIGNED, LIGHT_CNN) and dataset != crop:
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
    fingerprint = functools.partial(_fingerprint, dataset, crop, pose, source, wanted)
    contents = dict(zip(wanted, parallel.ordered_map(storage.content_of, wanted), strict=True))
    head_labels = labeller.name if labeller else None
    networks = [finder.fingerprint(), *([labeller.fingerprint] if labeller else [])]
    if records.FORMAT.holds(output):
        manifest = records.FORMAT.read(output)
        wanted_now = fingerprint(contents, networks)
        if manifest["aligner"] is None and head_labels in (None, SHIPPED):  # Of format 1.
            wanted_now = fingerprint({x: x.stat().st_size if x.exists() else 0 for x in wanted}, [])
        if manifest["fingerprint"] != wanted_now:
            raise UserError(
                f"{output} was prepared from other pictures, flags or networks; use a new folder"
            )
        return manifest
    if not (output / _WORK).is_dir():
        records.FORMAT.require_free(output)

    (output / _WORK).mkdir(parents=True, exist_ok=True)
    cache_file = output / _WORK / f"{dataset}-{crop}-{'-'.join(networks)}.sqlite"
    with storage.exclusive(output), opened(cache_file, contents) as cache:
        failures = _align(wanted, _cropper(dataset, crop), labeller, cache)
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
        records.write(output, _examples(source, kept, own_yaws, cache), bool(labeller))
    with tables.writing(output / _SKIPPED, ["file", "reason"]) as add:
        for path in sorted(skipped):
            add({"file": _name(path, source), "reason": skipped[path]})
    manifest = {
        "dataset": dataset,
        "crop": crop,
        "fingerprint": fingerprint(contents, networks),
        "aligner": networks[0],
        "head_labels": head_labels,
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
    find, centred = FaceFinder(), registry.SOURCES[dataset].centred
    return lambda path, label: find(path, centred=centred, points=label.points).cut_as(crop)


def _align(
    labels: dict[Path, Label], cropper: Cropper, labeller: Labeller | None, cache: CropCache
) -> dict[Path, str]:
    """Fill the cache. Returns the pictures that failed, with the reason."""

    def align(path: Path) -> dict[str, Any] | PictureError:
        try:
            with images.room_for(path):
                face = cropper(path, labels[path])
        except PictureError as error:
            return error
        except MemoryError:
            return PictureError("too_large", "there is not enough memory for it")
        png = cv2.imencode(".png", face.crop[..., ::-1])[1].tobytes()
        points, angles = face.points, (face.yaw_degrees, face.pitch_degrees)
        features = {"image": png, "landmarks": points.tolist(), "yaw_degrees": face.yaw_degrees}
        if labeller and face.surroundings:
            head = face.surroundings.head(face.yaw_degrees)
            features |= head_features.encode(labelled(labeller, head, points, *angles))
        return features

    todo, failures = [path for path, x in labels.items() if not cache.holds(path, x)], {}
    done = len(labels) - len(todo)
    results = parallel.ordered_map(align, todo)
    progress = tqdm(results, "Aligning", len(labels), initial=done, unit=" pictures", disable=None)
    for result, path in zip(progress, todo, strict=True):
        if isinstance(result, PictureError):
            failures[path] = result.status
        else:
            cache.put(path, labels[path], result)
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
    dataset: str,
    crop: str,
    pose: Pose,
    source: Path,
    labels: dict[Path, Label],
    contents: Mapping[Path, object],
    networks: list[str],
) -> str:
    listing = [f"{dataset}/{crop}", *((_name(path, source), contents[path]) for path in labels)]
    listing += [pose.name] if pose.name != NETWORK else []
    listing += networks
    if dataset == registry.LIST:  # Elsewhere the labels follow from the names.
        listing += [repr(dataclasses.astuple(label)[:-1]) for label in labels.values()]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]


def _name(path: Path, source: Path) -> str:
    return images.printable(Path(os.path.relpath(path, source)).as_posix())

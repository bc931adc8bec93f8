"""Turn a data set into a prepared set: align every picture once, then pack the crops for TFDS."""

from __future__ import annotations

import contextlib
import csv
import functools
import hashlib
import io
import json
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

from face_data import celeba, parallel, people, pictures, prepared, sources
from face_data.alignment import CROP_SIDE
from face_data.crop_cache import CropCache, stamp
from face_data.errors import PictureError, UserError
from face_data.faces import AlignedFace, FaceFinder

Cropper = Callable[[np.ndarray], AlignedFace]

_SKIPPED = "skipped.csv"
_WORK = ".preparing"  # TFDS deletes an interrupted build, so the crops wait here until packed.
_INDEX_COLUMNS = ["file", "person", "view", "sitting", "yaw_degrees", "label_yaw_degrees"]


def prepare(
    dataset: str, source: Path, output: Path, exclude: Path | None = None, crop: str = "aligned"
) -> dict[str, Any]:
    """Write a prepared set and return its manifest. A second call resumes, or does nothing."""
    if crop != "aligned" and dataset != crop:
        raise UserError(f"the {crop} crop fits only the {crop} data set")
    labels, strays = sources.scan(dataset, source)
    everyone = {label.person for label in labels.values()}
    left_out = people.listed(exclude, dataset, everyone) if exclude else set()
    wanted = {path: label for path, label in labels.items() if label.person not in left_out}
    fingerprint = _fingerprint(f"{dataset}/{crop}", source, list(wanted))
    if prepared.FORMAT.holds(output):
        manifest = prepared.FORMAT.read(output)
        if manifest["fingerprint"] != fingerprint:
            raise UserError(f"{output} was prepared from other pictures or crops; use a new folder")
        return manifest
    if not (output / _WORK).is_dir():
        prepared.FORMAT.require_free(output)

    (output / _WORK).mkdir(parents=True, exist_ok=True)
    with contextlib.closing(CropCache(output / _WORK / f"{dataset}-{crop}.sqlite")) as cache:
        failures = _align(list(wanted), _cropper(dataset, crop), cache)
        skipped = (
            dict.fromkeys(strays, "not_in_layout")
            | dict.fromkeys(labels.keys() - wanted.keys(), "excluded")
            | failures
        )
        kept = {path: label for path, label in wanted.items() if path not in failures}
        counts = dict(Counter(skipped.values()))
        if not kept:
            raise UserError(f"no face in {source} can be used; skipped: {counts}")
        _pack(source, kept, cache, output)
    with _table(output / _SKIPPED, ["file", "reason"]) as table:
        table.writerows({"file": _name(p, source), "reason": skipped[p]} for p in sorted(skipped))
    manifest = {
        "dataset": dataset,
        "crop": crop,
        "fingerprint": fingerprint,
        "faces": len(kept),
        "skipped": counts,
        "people": sorted({label.person for label in kept.values()}),
        "excluded_people": sorted(left_out),
    }
    prepared.FORMAT.write(output, manifest)
    shutil.rmtree(output / _WORK)
    return manifest


def _cropper(dataset: str, crop: str) -> Cropper:
    if crop == "celeba":
        return celeba.usual_crop
    return functools.partial(FaceFinder(), centred=sources.SOURCES[dataset].centred)


def _align(paths: list[Path], cropper: Cropper, cache: CropCache) -> dict[Path, str]:
    """Fill the cache. Returns the pictures that failed, with the reason."""

    def align(path: Path) -> tuple[bytes, dict[str, Any]] | PictureError:
        try:
            face = cropper(pictures.read(path))
        except PictureError as error:
            return error
        png = io.BytesIO()
        Image.fromarray(face.crop).save(png, "PNG", compress_level=1)
        return png.getvalue(), {"landmarks": face.points.tolist(), "yaw_degrees": face.yaw_degrees}

    todo, failures = [path for path in paths if path not in cache], {}
    done = len(paths) - len(todo)
    results = parallel.ordered_map(align, todo)
    progress = tqdm(results, "Aligning", len(paths), initial=done, unit=" pictures", disable=None)
    for result, path in zip(progress, todo, strict=True):
        if isinstance(result, PictureError):
            failures[path] = result.status
        else:
            cache.put(path, *result)
    return failures


def _pack(source: Path, labels: dict[Path, sources.Label], cache: CropCache, output: Path) -> None:
    def examples(index: csv.DictWriter[str]) -> Iterator[tuple[int, dict[str, Any]]]:
        progress = tqdm(labels.items(), "Packing", unit=" faces", disable=None)
        for number, (path, label) in enumerate(progress):
            example = cache.get(path) | {
                "file": _name(path, source),
                "person": _text(label.person),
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


def _fingerprint(kind: str, source: Path, paths: list[Path]) -> str:
    listing = [kind, *((_name(path, source), stamp(path)[0]) for path in paths)]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]


def _name(path: Path, source: Path) -> str:
    return _text(path.relative_to(source).as_posix())


def _text(name: str) -> str:
    """A file's name as valid text, whatever bytes the file system holds."""
    return name.encode(errors="backslashreplace").decode()

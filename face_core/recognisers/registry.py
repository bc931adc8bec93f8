"""Load a recogniser by the name that a user gives for an expert or a judge."""

from __future__ import annotations

import hashlib
from pathlib import Path

from face_core.recognisers import dlib, light_cnn, onnx, saved_model
from face_core.recognisers.recogniser import Recogniser
from face_data.base import cli
from face_data.base.errors import UserError

DLIB = "dlib"


def load(name: str, crop: str | None = None, *, feature_maps: bool = False) -> Recogniser:
    """`dlib`, or the path of Light CNN's converted weights, an ONNX file or a SavedModel.

    An ONNX file's input has the size of `crop`. With `feature_maps`, the features include early
    layers where the kind of recogniser allows it.
    """
    if name == DLIB:
        return dlib.load(feature_maps)
    path = _existing(name)
    if path.is_dir():
        return saved_model.load(path)
    return onnx.load(path, crop) if path.suffix.lower() == ".onnx" else light_cnn.load(path)


def short_name(name: str) -> str:
    return name if name == DLIB else _existing(name).resolve().name


def fingerprint(name: str) -> str:
    """What a recogniser is known by, wherever its files are kept."""
    if name == DLIB:
        return name
    path, digest = _existing(name), hashlib.sha256()
    files = [*path.glob("saved_model.pb"), *sorted(path.glob("variables/*.*"))]
    for file in files if path.is_dir() else [path]:
        digest.update(file.read_bytes())
    return f"sha256:{digest.hexdigest()[:16]}"


def _existing(name: str) -> Path:
    if not (path := cli.path(name)).exists():
        raise UserError(f"{name}: no such recogniser; give {DLIB}, or a file or folder that exists")
    return path

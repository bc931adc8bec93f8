"""Load a recogniser by the name that a user gives for an expert or a judge."""

from dataclasses import replace
from pathlib import Path

from face_core.recognisers import dlib, light_cnn, onnx, saved_model
from face_core.recognisers.recogniser import Recogniser
from face_data.base import cli, storage
from face_data.base.errors import UserError
from face_data.faces.framings import FRAMINGS

DLIB = "dlib"


def load(
    name: str, crop: str | None = None, *, differentiable: bool = False, feature_maps: bool = False
) -> Recogniser:
    """`dlib`, or the path of Light CNN's converted weights, an ONNX file or a SavedModel.

    Without a `crop`, it has its own or the one that is usual for its size. With `feature_maps`,
    its features include early layers where the kind of recogniser allows it.
    """
    if name == DLIB:
        found = dlib.load(feature_maps)
    elif (path := _existing(name)).is_dir():
        found = saved_model.load(path)
    elif path.suffix.lower() != ".onnx":
        found = light_cnn.load(path)
    else:
        found = (
            onnx.load_differentiable(path, feature_maps)
            if differentiable
            else onnx.load(path, crop)
        )
    usual = next((key for key, framing in FRAMINGS.items() if framing.side == found.side), None)
    return replace(found, crop=crop or found.crop or usual)


def short_name(name: str) -> str:
    return name if name == DLIB else _existing(name).resolve().name


def fingerprint(name: str) -> str:
    """What a recogniser is known by, wherever its files are kept."""
    if name == DLIB:
        return name
    path = _existing(name)
    files = [*path.glob("saved_model.pb"), *sorted(path.glob("variables/*.*"))]
    return f"sha256:{storage.digest(*(files if path.is_dir() else [path]))}"


def _existing(name: str) -> Path:
    if not (path := cli.path(name)).exists():
        raise UserError(f"{name}: no such recogniser; give {DLIB}, or a file or folder that exists")
    return path

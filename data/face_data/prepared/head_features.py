"""How a head and its labels are stored among a record's features."""

import zlib
from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from face_data.faces.alignment import HEAD_SIDE
from face_data.heads.labels import SHAPES, Geometry, Head, HeadPose

POSE_COLUMNS = [f"head_{name}" for name in HeadPose._fields]
_STEPS_PER_UNIT = 64  # Rounded maps compress better.


def declared(tfds: Any) -> dict[str, Any]:
    """The features, for TFDS."""

    def image(channels: int) -> Any:
        return tfds.features.Image(shape=(HEAD_SIDE, HEAD_SIDE, channels), encoding_format="png")

    maps = {
        name: tfds.features.Tensor(shape=shape, dtype=np.float16, encoding="zlib")
        for name, shape in SHAPES.items()
    }
    points = tfds.features.Tensor(shape=(5, 2), dtype=np.float32)
    pictures = {"head": image(4), "matte": image(1), "head_landmarks": points}
    return pictures | maps | dict.fromkeys(POSE_COLUMNS, np.float32)


def encode(head: Head) -> dict[str, Any]:
    """Each feature as bytes, a number or a list of numbers."""
    maps = {
        name: zlib.compress((np.rint(x * _STEPS_PER_UNIT) / _STEPS_PER_UNIT).astype("<f2"), 1)
        for name, x in head.geometry._asdict().items()
    }
    return maps | {
        "head": cv2.imencode(".png", head.pixels[..., [2, 1, 0, 4]])[1].tobytes(),
        "matte": cv2.imencode(".png", head.pixels[..., 3])[1].tobytes(),
        "head_landmarks": head.points.ravel().tolist(),
        **dict(zip(POSE_COLUMNS, head.pose, strict=True)),
    }


def decode(features: Mapping[str, Any]) -> Head:
    bgra, matte = (
        np.asarray(cv2.imdecode(np.frombuffer(features[name][0], np.uint8), cv2.IMREAD_UNCHANGED))
        for name in ("head", "matte")
    )
    maps = {
        name: np.frombuffer(zlib.decompress(features[name][0]), "<f2").reshape(shape).astype("f")
        for name, shape in SHAPES.items()
    }
    return Head(
        np.dstack([bgra[..., 2::-1], matte, bgra[..., 3]]),
        np.reshape(features["head_landmarks"], (5, 2)).astype(np.float32),
        HeadPose(*(features[column][0] for column in POSE_COLUMNS)),
        Geometry(**maps),
    )

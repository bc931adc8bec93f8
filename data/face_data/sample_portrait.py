"""The one face that needs no download: Grace Hopper's public-domain portrait, from matplotlib."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import tensorflow as tf

from face_data.base import package_files, weight_files
from face_data.faces import alignment
from face_data.faces.alignment import HEAD_SIDE
from face_data.heads.labels import GRID, Geometry, Head, HeadPose, blurred
from face_data.media import images
from face_data.prepared.corpus import Row
from face_data.sampling import synthetic_turn

# Its five points and its head's labels. `experiments/ship_sample.py` writes them.
LABELS = Path(__file__).parent / "heads" / "weights" / "sample_portrait.npz"
_WALL = np.array([112, 144, 196], np.uint8)
_NOSE_GAIN, _DEEPEST = 1.4, 48  # The labels flatten its nose, and draw its ears out.


def photo() -> np.ndarray:
    return images.read(package_files.folder("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg")


@functools.cache
def crop() -> np.ndarray:
    return alignment.warp(photo(), alignment.to_crop(_labels()["photo_points"], 0))


@functools.cache
def head() -> Head:
    stored = _labels()
    cut = alignment.warp_with_coverage(photo(), alignment.to_head(stored["photo_points"], 0))
    pixels = np.dstack([cut[..., :3], stored["matte"], cut[..., 3]])
    geometry = Geometry(*(stored[name].astype(np.float32) for name in Geometry._fields))
    return Head(pixels, stored["points"], HeadPose(*stored["pose"].tolist()), geometry)


@functools.cache
def turned(yaw_degrees: float, side: int = 3 * HEAD_SIDE) -> np.ndarray:
    """Its head before a plain wall, turned on its own depth map: to the right if positive."""
    labelled, zoom, way = head(), side / HEAD_SIDE, -1 if yaw_degrees < 0 else 1
    depth = labelled.geometry.depth[None, :, ::way]
    depth = np.where(depth > 0, _NOSE_GAIN * depth, _DEEPEST * np.tanh(1.2 * depth / _DEEPEST))
    view = synthetic_turn.view(tf.abs([float(yaw_degrees)]), depth, None, synthetic_turn.HEAD)
    sources = cv2.resize(view.sources[0].numpy()[:, ::way], (side, side))
    sources[..., 0] = sources[..., 0] if way > 0 else HEAD_SIDE - 1 - sources[..., 0]
    straightening = cv2.resize(labelled.geometry.straightening, (HEAD_SIDE, HEAD_SIDE))
    places = _read(GRID + straightening, sources[..., :2])
    matte = cv2.morphologyEx(labelled.pixels[..., 3], cv2.MORPH_OPEN, np.ones((7, 7)))
    alpha = _read(matte / np.float32(255), places) * (1 - sources[..., 2] - sources[..., 3])
    alpha = (4 * blurred(alpha.clip(0, 1), 1.2 * zoom) - 2.4).clip(0, 1)
    to_head = alignment.to_head(_labels()["photo_points"], 0)
    large = alignment.warp(photo(), alignment.chained(to_head, alignment.scaling(zoom)), side)
    person = _read(large, alignment.rescaled(places, zoom))
    picture = cv2.blendLinear(person, np.full_like(person, _WALL), alpha, 1 - alpha)
    picture.flags.writeable = False
    return picture


def turned_crop(yaw_degrees: float) -> np.ndarray:
    """The same as an aligned 160 px crop."""
    picture = turned(yaw_degrees)
    to_head = alignment.scaling(HEAD_SIDE / len(picture))
    return alignment.warp(picture, alignment.chained(to_head, alignment.head_to_crop(yaw_degrees)))


class TintedCorpus:
    """A corpus for smoke runs: the portrait with its colour channels in each of six orders."""

    crop = "aligned"

    def __init__(self) -> None:
        self._orders = list(itertools.permutations(range(3)))
        names = (f"portrait/tint{i}" for i in range(len(self._orders)))
        self.rows = [Row(name, "", "", 0.0, head=head().pose) for name in names]
        self.fingerprints = ["portrait"]

    def crops(self, indices: Sequence[int]) -> np.ndarray:
        return np.stack([crop()[..., self._orders[index]] for index in indices])

    def heads(self, indices: Sequence[int]) -> list[Head]:
        orders = ([*self._orders[index], 3, 4] for index in indices)
        return [replace(head(), pixels=head().pixels[..., order]) for order in orders]


@functools.cache
def _labels() -> dict[str, np.ndarray]:
    return weight_files.read(LABELS)


def _read(maps: np.ndarray, places: np.ndarray) -> np.ndarray:
    places = np.ascontiguousarray(places, np.float32)
    return cv2.remap(maps, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

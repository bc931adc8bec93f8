"""Judges: the recognisers whose embeddings a protocol scores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from face_core.recognisers import registry
from face_core.recognisers.framings import FRAMINGS, PIXEL_RANGES
from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.faces import alignment

Network = Callable[[np.ndarray], np.ndarray]  # (n, side, side, 3) float32 RGB -> (n, ...).


@dataclass(frozen=True)
class Judge:
    name: str
    fingerprint: str
    network: Network
    side: int
    crop: str  # A key of FRAMINGS.
    pixels: str = "-1..1"  # A key of PIXEL_RANGES.

    def cut(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        return FRAMINGS[self.crop].cut(picture, points, self.side)

    def cut_output(self, face: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A model's output is Light CNN's crop already, and the paper passes it on as it is."""
        return self.cut(face, points if FRAMINGS[self.crop].template else alignment.FRONTAL_POINTS)

    def embed(self, patches: np.ndarray) -> np.ndarray:
        """uint8 patches from `cut` -> (n, d) embeddings of unit length."""
        low, high = PIXEL_RANGES[self.pixels]
        output = self.network(patches.astype(np.float32) * ((high - low) / 255) + low)
        return unit(output.reshape(len(patches), -1).astype(np.float32))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def load(name: str, crop: str | None = None, pixels: str | None = None) -> Judge:
    """A name that `registry.load` takes, with the crop and pixel range that the user gave."""
    recogniser = registry.load(name, crop)
    if not (crop := crop or recogniser.crop):
        raise UserError(
            f"{name} takes {recogniser.side} px; say how they are cut, with --judge_crop"
        )
    if pixels and recogniser.pixels:
        raise UserError("--judge_pixels is for an ONNX file or a SavedModel")
    known_by = registry.short_name(name), registry.fingerprint(name)
    judge = Judge(*known_by, recogniser.embed, recogniser.side, crop)
    pixels = pixels or recogniser.pixels
    return replace(judge, pixels=pixels) if pixels else in_best_range(judge)


def in_best_range(judge: Judge) -> Judge:
    """Files do not record their pixel range, and in the wrong one a network sees no face at all."""
    return max((replace(judge, pixels=x) for x in ("-1..1", "0..255")), key=_face_sensitivity)


def _face_sensitivity(judge: Judge) -> float:
    """How much closer a face is to its mirror image than to itself upside down."""
    face = judge.cut(sample_portrait.crop(), alignment.FRONTAL_POINTS + alignment.MARGIN)
    plain, mirrored, inverted = judge.embed(np.stack([face, face[:, ::-1], face[::-1]]))
    return float(plain @ (mirrored - inverted))

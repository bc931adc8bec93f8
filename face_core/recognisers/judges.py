"""Judges: the recognisers whose embeddings are compared, in an evaluation or in a video."""

import functools
from dataclasses import dataclass

import numpy as np

from face_core.recognisers import registry
from face_core.recognisers.recogniser import Recogniser
from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.faces.framings import FRAMINGS, RANGES

_SAME_PERSON_SHARE = 0.42  # Of the way from strangers' cosine to 1.


@dataclass(frozen=True)
class Judge:
    name: str
    fingerprint: str
    recogniser: Recogniser
    crop: str  # A key of FRAMINGS.
    pixels: str  # A key of PIXEL_RANGES.

    def cut(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        return FRAMINGS[self.crop].cut(picture, points, self.recogniser.side)

    def cut_output(self, face: np.ndarray, points: np.ndarray) -> np.ndarray:
        """A model's output is Light CNN's crop already, and the paper passes it on as it is."""
        return self.cut(face, points if FRAMINGS[self.crop].template else alignment.FRONTAL_POINTS)

    def embedding(self, picture: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self.embed(self.cut(picture, points)[None])[0]

    @functools.cached_property
    def same_person_cosine(self) -> float:
        """Strangers' cosines lie near 0 for some recognisers, and near 0.9 for others.

        A face and that face upside down show where.
        """
        face = self.cut(sample_portrait.crop(), alignment.FRONTAL_POINTS + alignment.MARGIN)
        plain, inverted = self.embed(np.stack([face, face[::-1]]))
        strangers = max(float(plain @ inverted), 0)
        return strangers + _SAME_PERSON_SHARE * (1 - strangers)

    def embed(self, patches: np.ndarray) -> np.ndarray:
        """uint8 patches from `cut` -> (n, d) embeddings of unit length."""
        return self.recogniser.embeddings(patches, self.pixels)


def load(
    name: str, crop: str | None = None, pixels: str | None = None, flag: str = "judge"
) -> Judge:
    """A name that `registry.load` takes, with the crop and pixel range that the user gave."""
    recogniser = registry.load(name, crop)
    if not (crop := recogniser.crop):
        raise UserError(
            f"{name} takes {recogniser.side} px; say how they are cut, with --{flag}_crop"
        )
    if pixels and recogniser.pixels:
        raise UserError(f"--{flag}_pixels is for an ONNX file or a SavedModel")
    if not (pixels := pixels or recogniser.likeliest_pixels(FRAMINGS[crop])):
        raise UserError(f"{name}: say which pixel range it takes, with --{flag}_pixels={RANGES}")
    known_by = registry.short_name(name), registry.fingerprint(name)
    return Judge(*known_by, recogniser, crop, pixels)

"""Judges: the recognisers whose verdicts a protocol counts."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import tensorflow as tf

from face_core import dlib_resnet, experts, light_cnn
from face_core.saved_recogniser import SavedRecogniser
from face_data import alignment, portrait
from face_data.errors import UserError
from face_eval.framings import FRAMINGS, PIXEL_RANGES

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
    """`dlib`, or the path of Light CNN's converted weights, an ONNX file or a SavedModel."""
    path = Path(name) if name == experts.DLIB else experts.existing(name)
    known = path.resolve().name, experts.fingerprints(name)[0]
    if name != experts.DLIB and (path.is_dir() or path.suffix.lower() == ".onnx"):
        network, side = _saved_model(path) if path.is_dir() else _onnx(path, crop or "arcface")
        crop = crop or next((key for key, x in FRAMINGS.items() if x.side == side), None)
        if not crop:
            raise UserError(f"{name} takes {side} px; say how they are cut, with --judge_crop")
        judge = Judge(*known, network, side, crop)
        return replace(judge, pixels=pixels) if pixels else in_best_range(judge)
    if pixels:
        raise UserError("--judge_pixels is for an ONNX file or a SavedModel")
    model = dlib_resnet.network() if name == experts.DLIB else light_cnn.load(path)
    side = model.input_shape[1]
    embed = tf.function(lambda x: model(x)[-1], autograph=False).get_concrete_function(
        tf.TensorSpec((None, side, side, 3))
    )
    crop = crop or ("dlib" if name == experts.DLIB else "light_cnn")
    return Judge(*known, lambda x: embed(tf.constant(x)).numpy(), side, crop)


def in_best_range(judge: Judge) -> Judge:
    """Files do not record their pixel range, and in the wrong one a network sees no face at all."""
    return max((replace(judge, pixels=x) for x in ("-1..1", "0..255")), key=_discernment)


def _saved_model(folder: Path) -> tuple[Network, int]:
    recogniser = SavedRecogniser(folder)

    def network(pictures: np.ndarray) -> np.ndarray:
        outputs = recogniser(tf.constant(pictures))
        if len(outputs) != 1 and "embedding" not in outputs:
            raise UserError(f"{folder} has the outputs {list(outputs)}; name one 'embedding'")
        return outputs.get("embedding", next(iter(outputs.values()))).numpy()

    return network, recogniser.side


def _onnx(path: Path, crop: str) -> tuple[Network, int]:
    side, lock = FRAMINGS[crop].side, threading.Lock()

    def one(picture: np.ndarray) -> np.ndarray:  # Many files have their batch fixed at one.
        with lock:
            graph.setInput(picture.transpose(2, 0, 1)[None])
            return graph.forward().ravel().copy()

    try:
        graph = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
        one(np.zeros((side, side, 3), np.float32))
    except cv2.error as error:
        cause = " ".join(error.err.split())[:200]
        raise UserError(f"OpenCV cannot run {path} on 1 x 3 x {side} x {side}: {cause}") from None
    return lambda pictures: np.stack([one(picture) for picture in pictures]), side


def _discernment(judge: Judge) -> float:
    """How much closer a face is to its mirror image than to itself upside down."""
    face = judge.cut(portrait.crop(), alignment.FRONTAL_POINTS + alignment.MARGIN)
    plain, mirrored, inverted = judge.embed(np.stack([face, face[:, ::-1], face[::-1]]))
    return float(plain @ (mirrored - inverted))

"""A user's own recogniser, as an ONNX file that OpenCV runs."""

from __future__ import annotations

import threading
from pathlib import Path

import cv2
import numpy as np

from face_core.recognisers.framings import FRAMINGS
from face_core.recognisers.recogniser import Recogniser
from face_data.base.errors import UserError


def load(path: Path, crop: str | None = None) -> Recogniser:
    crop = crop or "arcface"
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
    return Recogniser(side, lambda pictures: np.stack([*map(one, pictures)]), None, crop)

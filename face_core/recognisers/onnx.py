"""A user's own recogniser, as an ONNX file. OpenCV runs a judge, and TensorFlow an expert."""

import threading
from pathlib import Path

import cv2
import keras
import numpy as np
import tensorflow as tf

from face_core.recognisers.onnx_graph import Graph
from face_core.recognisers.recogniser import Recogniser
from face_data.base.errors import UserError
from face_data.faces.framings import FRAMINGS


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


def load_differentiable(path: Path, feature_maps: bool) -> Recogniser:
    """Its features are its last feature map, or its three largest from a quarter of its side."""
    graph = Graph(path, keras.config.dtype_policy().compute_dtype)
    side = graph.side or FRAMINGS["arcface"].side

    def features(pictures: tf.Tensor) -> list[tf.Tensor]:
        maps, embedding = graph(pictures)
        sides = [x for x in sorted(maps, reverse=True) if 1 < x <= side / 4]
        return [*(maps[x] for x in (sides[:3] if feature_maps else sides[-1:])), embedding]

    features(tf.zeros((1, side, side, 3)))  # So that what is not supported is refused now.
    return Recogniser(side, lambda x: features(tf.constant(x))[-1].numpy(), features)

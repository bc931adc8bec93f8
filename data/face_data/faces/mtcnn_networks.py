"""P-Net, R-Net and O-Net, with the weights in the `mtcnn` package."""

from __future__ import annotations

import io
from collections.abc import Callable
from importlib import resources
from typing import Any

import joblib
import lz4.frame
import numpy as np
import tensorflow as tf
from mtcnn.network import onet, pnet, rnet

Network = Callable[[np.ndarray], list[np.ndarray]]  # It takes (n, height, width, 3) uint8 RGB.


def load() -> tuple[Network, Network, Network]:
    return (
        _compiled(pnet.PNet(), "pnet", None),
        _compiled(rnet.RNet(), "rnet", 24),
        _compiled(onet.ONet(), "onet", 48),
    )


def _compiled(network: Any, name: str, side: int | None) -> Network:
    network.build()
    # Not mtcnn's own loader: it would unpickle a file of this name in the working folder. Nor
    # joblib's decompression, which leaves its reader open; Python 3.13 prints that as an error.
    packed = (resources.files("mtcnn") / f"assets/weights/{name}.lz4").read_bytes()
    network.set_weights(joblib.load(io.BytesIO(lz4.frame.decompress(packed))))
    function = tf.function(
        lambda pixels: network((tf.cast(pixels, tf.float32) - 127.5) / 128), autograph=False
    ).get_concrete_function(tf.TensorSpec((None, side, side, 3), tf.uint8))
    return lambda pixels: [output.numpy() for output in function(tf.constant(pixels))]

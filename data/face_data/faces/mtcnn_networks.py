"""P-Net, R-Net and O-Net on LiteRT, with the weights in the `mtcnn` package."""

import io
from collections.abc import Callable
from pathlib import Path

import joblib
import lz4.frame
import numpy as np

from face_data.base import litert, package_files

NAMES = "pnet", "rnet", "onet"
# (n, height, width, 3) uint8 RGB -> box `offsets`, `scores`, and from O-Net `points`.
Network = Callable[[np.ndarray], dict[str, np.ndarray]]


def load(name: str) -> Network:
    model = litert.assemble(graph_file(name), weights(name))
    return lambda pixels: model.serve(pixels=(pixels - np.float32(127.5)) / 128)


def graph_file(name: str) -> Path:
    return Path(__file__).parent / "weights" / f"{name}_graph.npz"


def weights(name: str) -> dict[str, np.ndarray]:
    """By their places in the Keras network."""
    packed = (package_files.folder("mtcnn") / f"assets/weights/{name}.lz4").read_bytes()
    # joblib's own decompression leaves its reader open, which Python prints as an error.
    arrays = joblib.load(io.BytesIO(lz4.frame.decompress(packed)))
    return {str(place): array for place, array in enumerate(arrays)}

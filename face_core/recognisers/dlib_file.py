"""Read the weights out of dlib's serialised face recogniser, without dlib."""

import hashlib
import importlib.util
import io
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from face_data.base.errors import UserError

_FILE = "models/dlib_face_recognition_resnet_model_v1.dat"
_SHA256 = "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"
_TAG, _FIRST_LAYER = 1, 3  # dlib's markers for a layer without content, and for the innermost.


@dataclass(frozen=True)
class Convolution:
    """With the affine layer that follows it folded in."""

    kernel: np.ndarray  # Height, width, input, output.
    bias: np.ndarray
    stride: int
    padded: bool


@dataclass(frozen=True)
class Weights:
    mean_rgb: list[float]
    convolutions: list[Convolution]
    projection: np.ndarray  # (256, 128)


def read() -> Weights:
    # Not an import: that package's own code needs pkg_resources, which is gone.
    spec = importlib.util.find_spec("face_recognition_models")
    if spec is None or spec.origin is None:
        raise UserError(
            'the dlib recogniser is not installed; run pip install ".[train]" in the clone'
        )
    path = Path(spec.origin).parent / _FILE
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != _SHA256:
        raise UserError(f"{path} is damaged; reinstall face_recognition_models")
    return _parse(_Reader(data))


class _Reader(io.BytesIO):
    def integer(self) -> int:
        """A byte with the sign and the length, then a little-endian magnitude."""
        control = self.read(1)[0]
        magnitude = int.from_bytes(self.read(control & 0x0F), "little")
        return -magnitude if control & 0x80 else magnitude

    def integers(self, count: int) -> list[int]:
        return [self.integer() for _ in range(count)]

    def real(self) -> float:
        return math.ldexp(self.integer(), self.integer())

    def text(self) -> str:
        return self.read(self.integer()).decode("ascii")

    def shape(self) -> list[int]:
        return self.integers(5)[1:]

    def tensor(self) -> np.ndarray:
        return np.frombuffer(self.read(4 * math.prod(self.shape())), "<f4")


def _parse(file: _Reader) -> Weights:
    file.integer(), file.text(), file.real(), file.real()  # The training loss.
    markers = [file.integer()]
    while markers[-1] != _FIRST_LAYER:
        markers.append(file.integer())
    file.text()
    mean_rgb = [file.real() for _ in range(3)]
    file.integers(2)
    convolutions = []
    for marker in (marker for marker in reversed(markers) if marker != _TAG):
        match file.text():
            case "con_4":
                values = file.tensor()
                count, _, _, stride, _, padding, _ = file.integers(7)
                kernel = values[:-count].reshape(file.shape()).transpose(2, 3, 1, 0)
                bias = values[-count:]
                file.shape(), file.integers(8)
            case "affine_":
                gamma, beta = np.split(file.tensor(), 2)
                folded = Convolution(kernel * gamma, bias * gamma + beta, stride, bool(padding))
                convolutions.append(folded)
                file.shape(), file.shape(), file.integer()
            case "max_pool_2" | "avg_pool_2":
                file.integers(6)
            case "fc_2":
                outputs, inputs = file.integers(2)
                projection = file.tensor().reshape(inputs, outputs)
                file.shape(), file.shape(), file.integers(9)
        file.read(3), file.tensor(), file.tensor(), file.tensor()  # Flags and training scratch.
        if marker == _FIRST_LAYER:
            file.integer()
    return Weights(mean_rgb, convolutions, projection)

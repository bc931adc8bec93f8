"""Run a model through LiteRT, from any number of threads, and without TensorFlow."""

import queue
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from face_data.base import quiet_import

SCALES = ":scales"  # Ends the name of the factors of a tensor that a graph file takes in int8.

_NORM_EPSILON = 1e-3  # Keras's.
_ANY_SIZE = 12  # For sides that a file leaves open. LiteRT's 1 is too small to convolve.


class LiteModel:
    """Raises ValueError or RuntimeError for a file that is no model.

    Each call runs on its own thread alone, so a model still works in a forked process.
    """

    def __init__(self, content: bytes) -> None:
        self._content, self._idle = content, queue.SimpleQueue[Interpreter]()
        with quiet_import.silenced():  # The first interpreter announces its back end.
            self._idle.put(first := self._interpreter())
        inputs, outputs = first.get_input_details(), first.get_output_details()
        self._inputs, self._outputs = [x["index"] for x in inputs], [x["index"] for x in outputs]
        self.signature_inputs = [
            y for x in first.get_signature_list().values() for y in x["inputs"]
        ]
        self.input_shape = tuple(inputs[0]["shape"])
        self.output_sizes = [int(x["shape"].prod()) for x in outputs]

    def __call__(self, array: np.ndarray) -> list[np.ndarray]:
        """For a file that has one input and no signature: its outputs, in order."""
        interpreter = self._take()
        interpreter.set_tensor(self._inputs[0], array)
        interpreter.invoke()
        outputs = [interpreter.get_tensor(index) for index in self._outputs]
        self._idle.put(interpreter)
        return outputs

    def serve(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Run its signature, which adapts to the inputs' shapes."""
        interpreter = self._take()
        outputs: dict[str, np.ndarray] = interpreter.get_signature_runner()(**inputs)
        self._idle.put(interpreter)
        return outputs

    def _take(self) -> Interpreter:
        try:
            return self._idle.get_nowait()
        except queue.Empty:
            return self._interpreter()

    def _interpreter(self) -> Interpreter:
        interpreter = Interpreter(model_content=self._content, num_threads=1)
        for given in interpreter.get_input_details():
            shape = np.where(given["shape_signature"] < 0, _ANY_SIZE, given["shape"])
            interpreter.resize_tensor_input(given["index"], [given["shape"][0], *shape[1:]])
        interpreter.allocate_tensors()
        return interpreter


def assemble(graph_file: Path, weights: Mapping[str, np.ndarray]) -> LiteModel:
    """From a graph file and a network's Keras weights.

    A graph file is a .tflite file with its weights cut out, so that they are stored only once.
    `experiments/ship_graphs.py` writes them.
    """
    with np.load(graph_file) as graph:
        first, *pieces = np.split(graph["bytes"], graph["cuts"])
        names = graph["names"]
    parts, tensors = [first], as_tensors(weights)
    for name in [x.removesuffix(SCALES) for x in names if x.endswith(SCALES)]:
        tensors[name], tensors[name + SCALES] = quantized(tensors[name])
    for name, piece in zip(names, pieces, strict=True):
        parts += [tensors.pop(name), piece]
    content = b"".join(part.data for part in parts)
    del parts
    return LiteModel(content)


def quantized(tensor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A kernel in int8, and the factor for each of its outputs, as the converter makes them."""
    rows = tensor.reshape(len(tensor), -1)
    scales = np.maximum(np.maximum(rows.max(1), -rows.min(1)), 1e-30) / np.float32(127)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def as_tensors(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Keras weights as LiteRT's converter stores them.

    A batch normalisation named `norm` is folded into the convolution named `conv` beside it.
    """
    tensors = {}
    for name, array in weights.items():
        has_outputs = array.ndim in (2, 4)
        tensors[name] = (np.moveaxis(array, -1, 0) if has_outputs else array).astype("<f4", "C")
    for norm in [name.removesuffix("gamma") for name in tensors if name.endswith("/gamma")]:
        conv = "conv".join(norm.rsplit("norm", 1))
        gamma, beta, mean, variance = (
            tensors.pop(norm + x) for x in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        scale = gamma / np.sqrt(variance + _NORM_EPSILON)
        tensors[conv + "kernel"] *= scale[:, None, None, None]
        tensors[conv + "bias"] = beta - mean * scale
    return tensors

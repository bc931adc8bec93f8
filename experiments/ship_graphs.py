"""Write the graph files by which LiteRT runs the shipped networks. Run it when any changes.

python experiments/ship_graphs.py
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from face_data.base import cli, litert, quiet_import, weight_files
from face_data.faces import landmarks, mtcnn_networks
from frontalize import models

_MTCNN_SHAPES = {"pnet": (1, None, None, 3), "rnet": (None, 24, 24, 3), "onet": (None, 48, 48, 3)}


def write_graph(path: Path, content: bytes, weights: Mapping[str, np.ndarray]) -> int:
    """Cut the weights out of a .tflite file. Returns how many numbers were not found in it.

    Those stay in the graph: the converter has merged them with constants.
    """
    whole, tensors = np.frombuffer(content, np.uint8), litert.as_tensors(weights)
    spans = []
    for stored, scales in _constants(content):
        if name := next((k for k, x in tensors.items() if _holds(stored, scales, x)), None):
            del tensors[name]
            parts = (
                {name: stored} if scales is None else {name: stored, name + litert.SCALES: scales}
            )
            spans += [(x.ctypes.data - whole.ctypes.data, x.nbytes, k) for k, x in parts.items()]
    starts, sizes, names = map(np.array, zip(*sorted(spans), strict=True))
    rest = np.concatenate(np.split(whole, np.column_stack([starts, starts + sizes]).ravel())[::2])
    np.savez_compressed(path, bytes=rest, cuts=starts - np.cumsum(sizes) + sizes, names=names)
    left = sum(tensor.size for tensor in tensors.values())
    print(f"{path}: {path.stat().st_size} bytes, with {left} weights left in it")
    return left


def _constants(content: bytes) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
    """Views of each constant's bytes in a .tflite file, and of its scales if it is in int8."""
    model = schema.Model.GetRootAs(content)
    graph = model.Subgraphs(0)
    for tensor in map(graph.Tensors, range(graph.TensorsLength())):
        if (buffer := model.Buffers(tensor.Buffer())).DataLength():
            in_int8 = tensor.Type() == schema.TensorType.INT8
            yield buffer.DataAsNumpy(), tensor.Quantization().ScaleAsNumpy() if in_int8 else None


def _holds(stored: np.ndarray, scales: np.ndarray | None, tensor: np.ndarray) -> bool:
    if scales is None:
        return stored.nbytes == tensor.nbytes and np.allclose(
            stored.view("<f4"), tensor.ravel(), 1e-4, 1e-6
        )
    if (stored.size, len(scales)) != (tensor.size, len(tensor)):
        return False
    steps, our_scales = litert.quantized(tensor)
    # A kernel that was merged with a constant factor has the same steps, but other scales.
    return np.allclose(stored.view(np.int8), steps.ravel(), 0, 1) and np.allclose(
        scales, our_scales, 1e-4, 0
    )


def write_mtcnn(name: str) -> None:
    import tensorflow as tf
    from mtcnn.network import onet, pnet, rnet

    from face_core.nn.litert_converter import convert

    network = {"pnet": pnet.PNet, "rnet": rnet.RNet, "onet": onet.ONet}[name]()
    network.build()
    weights = mtcnn_networks.weights(name)
    network.set_weights(list(weights.values()))

    def predict(pixels: tf.Tensor) -> dict[str, tf.Tensor]:
        offsets, *points, scores = network(pixels)
        outputs = {"offsets": offsets, "scores": scores[..., 1]}
        return outputs | {"points": points[0]} if points else outputs

    content = convert(predict, [tf.TensorSpec(_MTCNN_SHAPES[name], name="pixels")])
    left = write_graph(mtcnn_networks.graph_file(name), content, weights)
    assert not left, "MTCNN's weights are not ours to ship"


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    import tensorflow as tf

    from face_core import exports
    from face_core.nn.litert_converter import convert
    from face_data.faces import landmark_network
    from fi_gan import loading

    for name in mtcnn_networks.NAMES:
        write_mtcnn(name)
    patches = tf.TensorSpec((2, landmarks.SIDE, landmarks.SIDE, 3), name="patches")
    write_graph(landmarks.GRAPH, convert(landmark_network.load(), [patches]), landmarks.weights())
    generator = loading.load()[0]
    for precision, path in models.GRAPHS.items():
        content = exports.to_litert(generator, loading.head_function(generator), precision)
        write_graph(path, content, weight_files.read(models.WEIGHTS))


if __name__ == "__main__":
    cli.run(main)

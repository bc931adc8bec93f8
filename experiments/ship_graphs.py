"""Write the graph files by which LiteRT runs the shipped networks. Run it when any changes.

python experiments/ship_graphs.py
"""

from __future__ import annotations

from collections.abc import Mapping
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
    model, spans = schema.Model.GetRootAs(content), []
    for buffer in map(model.Buffers, range(model.BuffersLength())):
        for name, tensor in tensors.items():
            if buffer.DataLength() == tensor.nbytes and np.allclose(
                (data := buffer.DataAsNumpy()).view("<f4"), tensor.ravel(), 1e-4, 1e-6
            ):
                spans.append((data.ctypes.data - whole.ctypes.data, tensor.nbytes, name))
                del tensors[name]
                break
    starts, sizes, names = map(np.array, zip(*sorted(spans), strict=True))
    rest = np.concatenate(np.split(whole, np.column_stack([starts, starts + sizes]).ravel())[::2])
    np.savez_compressed(path, bytes=rest, cuts=starts - np.cumsum(sizes) + sizes, names=names)
    left = sum(tensor.size for tensor in tensors.values())
    print(f"{path}: {path.stat().st_size} bytes, with {left} weights left in it")
    return left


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
    content = exports.to_litert(generator, loading.head_function(generator))
    write_graph(models.GRAPH, content, weight_files.read(models.WEIGHTS))


if __name__ == "__main__":
    cli.run(main)

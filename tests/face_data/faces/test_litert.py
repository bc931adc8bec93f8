"""The graph files, filled with their weights, compute what the Keras networks do."""

import numpy as np
import pytest
from mtcnn.network import onet, pnet, rnet

from face_data.base import litert
from face_data.faces import landmark_network, landmarks, mtcnn_networks


@pytest.mark.parametrize(
    ("name", "network", "shape"),
    [
        ("pnet", pnet.PNet, (1, 37, 50)),
        ("rnet", rnet.RNet, (3, 24, 24)),
        ("onet", onet.ONet, (2, 48, 48)),
    ],
)
def test_mtcnn(name, network, shape):
    pixels, keras = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8), network()
    keras.build()
    keras.set_weights(list(mtcnn_networks.weights(name).values()))
    offsets, *_, scores = keras(np.float32(pixels - 127.5) / 128)
    ours = mtcnn_networks.load(name)(pixels)
    assert ours["offsets"] == pytest.approx(offsets.numpy(), abs=1e-4)
    assert ours["scores"] == pytest.approx(scores.numpy()[..., 1], abs=1e-4)


def test_the_landmark_network(crop):
    patches = np.float32([crop[16:144:2, 16:144:2], crop[:128:2, :128:2]])
    ours = litert.assemble(landmarks.GRAPH, landmarks.weights()).serve(patches=patches)
    for name, wanted in landmark_network.load()(patches).items():
        assert ours[name] == pytest.approx(wanted.numpy(), abs=1e-2)

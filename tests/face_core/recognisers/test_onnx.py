import numpy as np
import onnx
import pytest
import tensorflow as tf
from onnx import helper, numpy_helper

from face_core.recognisers import experts, judges, registry
from face_data.base.errors import UserError
from face_data.faces.framings import FRAMINGS, PIXEL_RANGES
from face_data.heads.labels import GRID

RANDOM = np.random.default_rng(0)
# Each operator, with its weights' shapes and its attributes.
LAYERS = [
    ("Conv", [(8, 3, 3, 3), (8,)], {"strides": [2, 2], "pads": [1] * 4, "kernel_shape": [3, 3]}),
    ("BatchNormalization", [(8,)] * 4, {}),
    ("PRelu", [(8, 1, 1)], {}),
    (
        "Conv",
        [(8, 1, 3, 3)],
        {"group": 8, "strides": [2, 2], "pads": [1] * 4, "kernel_shape": [3, 3]},
    ),
    ("Conv", [(4, 4, 3, 3)], {"group": 2, "pads": [1] * 4, "kernel_shape": [3, 3]}),
    ("Relu", [], {}),
    ("MaxPool", [], {"kernel_shape": [4, 4], "strides": [4, 4]}),
    ("Flatten", [], {}),
    ("Gemm", [(16, 4 * 7 * 7), (16,)], {"transB": 1}),
]


def write(path, layers):
    nodes, weights = [], []
    for number, (operator, shapes, attributes) in enumerate(layers):
        low = 0.5 if operator == "BatchNormalization" else -1
        own = [
            numpy_helper.from_array(RANDOM.uniform(low, 1, shape).astype("f"), f"w{number}_{i}")
            for i, shape in enumerate(shapes)
        ]
        inputs = [f"x{number}", *(x.name for x in own)]
        nodes.append(helper.make_node(operator, inputs, [f"x{number + 1}"], **attributes))
        weights += own
    ends = ("x0", [1, 3, 112, 112]), (f"x{len(layers)}", [1, 16])
    given, result = ([helper.make_tensor_value_info(name, 1, shape)] for name, shape in ends)
    graph = helper.make_graph(nodes, "test", given, result, weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
    return str(path)


def test_an_expert_computes_what_opencv_does_and_has_a_gradient(tmp_path):
    path, pictures = write(tmp_path / "a.onnx", LAYERS), RANDOM.uniform(-1, 1, (2, 112, 112, 3))
    ours, theirs = (registry.load(path, differentiable=x) for x in (True, False))
    given = tf.constant(pictures, tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(given)
        embeddings = ours.features(given)[-1]
    assert embeddings.numpy() == pytest.approx(theirs.embed(given.numpy()), rel=1e-3, abs=1e-2)
    assert np.abs(tape.gradient(embeddings, given)).mean() > 0.01


def test_an_unsupported_operator_is_refused_by_name(tmp_path):
    with pytest.raises(UserError, match="the operator Erf is not supported"):
        experts.load(write(tmp_path / "a.onnx", [("Erf", [], {}), *LAYERS]))


def test_a_range_that_cannot_be_told_is_asked_for(tmp_path):
    path = write(tmp_path / "a.onnx", [("Sigmoid", [], {}), *LAYERS])
    with pytest.raises(UserError, match="--judge_pixels"):
        judges.load(path)
    with pytest.raises(UserError, match="--expert_pixels"):
        experts.load(path)
    assert len(experts.load(f"{path}, dlib", pixels="0..1")) == 2


@pytest.mark.parametrize("pixels", PIXEL_RANGES)
def test_each_pixel_range_is_told(asset, tmp_path, pixels):
    model, (low, high) = onnx.load(asset("models/mbf.onnx")), PIXEL_RANGES[pixels]
    name, constants = (
        model.graph.input[0].name,
        {"middle": (high + low) / 2, "half": (high - low) / 2},
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(np.float32([x]), k) for k, x in constants.items()
    )
    model.graph.input[0].name = "given"
    model.graph.node.insert(0, helper.make_node("Div", ["centred", "half"], [name]))
    model.graph.node.insert(0, helper.make_node("Sub", ["given", "middle"], ["centred"]))
    onnx.save(model, tmp_path / "a.onnx")
    assert judges.load(str(tmp_path / "a.onnx")).pixels == pixels


@pytest.mark.parametrize("name", FRAMINGS)
def test_an_expert_sees_the_crop_that_a_judge_would(finder, photo, name):
    framing, face = FRAMINGS[name], finder(photo)
    expert, crops = experts.FramedExpert(None, framing, framing.side), np.float32([face.crop])
    inner = np.s_[25:-25, 25:-25]
    wanted = framing.cut(face.crop, face.points, framing.side)[inner]
    assert np.abs(expert.crop_at(crops, face.points[None])[0][inner] - wanted).mean() < 1
    places = np.float32([np.dstack([GRID / 160, GRID[..., 0]])])
    midpoints = np.rint(framing.midpoints(framing.side)).astype(int)
    read = expert.crop_frontal(places, (79.5, 56), 48)[0].numpy()[
        midpoints[:, 1], midpoints[:, 0], :2
    ]
    assert 160 * read == pytest.approx(np.array([[79.5, 56], [79.5, 104]]), abs=0.8)

"""An ONNX file's graph as TensorFlow operations, through which gradients flow.

Feature maps are kept with their channels last, as TensorFlow's kernels want them.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from face_data.base.errors import UserError

Attributes = dict[str, Any]


class Graph:
    """(n, side, side, 3) pictures -> the last feature map of each size, and the first output."""

    def __init__(self, path: Path, dtype: str) -> None:
        try:
            import onnx
        except ImportError:
            raise UserError(
                'an ONNX expert needs the onnx package; run pip install ".[train]" in the clone'
            ) from None
        try:
            graph = onnx.load(path).graph
        except Exception as error:  # Protobuf's, ONNX's and the file system's have no common class.
            raise UserError(f"{path} is damaged, or no ONNX file: {error}") from None

        def value(attribute: Any) -> Any:
            given = onnx.helper.get_attribute_value(attribute)
            return onnx.numpy_helper.to_array(given) if attribute.HasField("t") else given

        self._path, self._dtype = path, dtype
        self._constants = {x.name: onnx.numpy_helper.to_array(x) for x in graph.initializer}
        self._nodes = [(node, {x.name: value(x) for x in node.attribute}) for node in graph.node]
        if unknown := sorted({node.op_type for node in graph.node} - OPERATORS.keys()):
            raise UserError(
                f"{path} cannot be an expert: the operator {', '.join(unknown)} is not supported"
            )
        inputs = [x for x in graph.input if x.name not in self._constants]
        shapes = [[size.dim_value for size in x.type.tensor_type.shape.dim][1:] for x in inputs]
        if len(shapes) != 1 or len(shapes[0]) != 3 or shapes[0] != [3, *[shapes[0][1]] * 2]:
            raise UserError(f"{path}: expected one input of n x 3 x side x side, found {shapes}")
        self.side: int = shapes[0][1]  # 0 if the file leaves it open.
        self._input, self._output = inputs[0].name, graph.output[0].name

    def __call__(self, pictures: tf.Tensor) -> tuple[dict[int, tf.Tensor], tf.Tensor]:
        values, maps = self._constants | {self._input: tf.cast(pictures, self._dtype)}, {}
        for node, attributes in self._nodes:
            try:
                inputs = [values[name] if name else None for name in node.input]
                result = values[node.output[0]] = OPERATORS[node.op_type](attributes, *inputs)
            except (KeyError, TypeError, ValueError, tf.errors.InvalidArgumentError) as error:
                cause = str(error).splitlines()[0]
                raise UserError(
                    f"{self._path} cannot be an expert: this use of {node.op_type} is not "
                    f"supported ({cause})"
                ) from None
            if tf.is_tensor(result) and result.shape.rank == 4:
                maps[result.shape[1]] = result
        return maps, _flatten({}, values[self._output])


def _like(x: tf.Tensor, other: Any) -> tf.Tensor:
    """A constant in the layout and type of `x`."""
    if not tf.is_tensor(other) and x.shape.rank == 4:
        other = np.moveaxis(np.reshape(other, (1,) * (4 - np.ndim(other)) + np.shape(other)), 1, -1)
    return tf.cast(other, x.dtype)


def _binary(function: Callable[..., tf.Tensor]) -> Callable[..., tf.Tensor]:
    def apply(_: Attributes, a: Any, b: Any) -> tf.Tensor:
        x = a if tf.is_tensor(a) else tf.convert_to_tensor(b)
        return function(_like(x, a), _like(x, b))

    return apply


def _unary(function: Callable[..., tf.Tensor]) -> Callable[..., tf.Tensor]:
    return lambda _, x: function(x)


def _require(attributes: Attributes, **usual: Any) -> None:
    for name, value in usual.items():
        if np.any(np.not_equal(attributes.get(name, value), value)):
            raise ValueError(f"{name} is {attributes[name]}")


def _padding(attributes: Attributes) -> Any:
    if attributes.get("auto_pad") == b"SAME_UPPER":
        return "SAME"
    if attributes.get("auto_pad") == b"SAME_LOWER":
        raise ValueError("auto_pad is SAME_LOWER")
    top, left, bottom, right = attributes.get("pads", [0] * 4)
    return (
        [[0, 0], [top, bottom], [left, right], [0, 0]] if top + left + bottom + right else "VALID"
    )


def _conv(attributes: Attributes, x: tf.Tensor, kernel: np.ndarray, bias: Any = None) -> tf.Tensor:
    _require(attributes, dilations=1)
    groups, strides = attributes.get("group", 1), [1, *attributes.get("strides", [1, 1]), 1]
    kernel, padding = kernel.transpose(2, 3, 1, 0), _padding(attributes)
    # With a list, a convolution is slow on the CPU, and TensorFlow's graph optimizer can abort.
    same = [[0, 0], *([(size - 1) // 2, size // 2] for size in kernel.shape[:2]), [0, 0]]
    if padding == same and strides == [1] * 4:
        padding = "SAME"
    elif isinstance(padding, list):
        x, padding = tf.pad(x, padding), "VALID"
    if groups == x.shape[-1] > 1:
        # With a stride, its gradient is ten times slower in bfloat16 on the CPU.
        wide = tf.cast(x, tf.float32 if max(strides) > 1 else x.dtype)
        kernel = tf.cast(kernel.reshape(*kernel.shape[:2], groups, -1), wide.dtype)
        y = tf.cast(tf.nn.depthwise_conv2d(wide, kernel, strides, padding), x.dtype)
    else:  # TensorFlow's own grouped convolution has no gradient on a CPU.
        parts = zip(tf.split(x, groups, -1), np.split(kernel, groups, -1), strict=True)
        y = tf.concat(
            [tf.nn.conv2d(a, tf.cast(b, x.dtype), strides, padding) for a, b in parts], -1
        )
    return y if bias is None else tf.nn.bias_add(y, tf.cast(bias, x.dtype))


def _pool(function: Callable[..., tf.Tensor]) -> Callable[..., tf.Tensor]:
    def apply(attributes: Attributes, x: tf.Tensor) -> tf.Tensor:
        _require(attributes, ceil_mode=0, dilations=1)
        window, strides = attributes["kernel_shape"], attributes.get("strides", 1)
        return function(x, window, strides, _padding(attributes))

    return apply


def _normalize(attributes: Attributes, x: tf.Tensor, *statistics: np.ndarray) -> tf.Tensor:
    gamma, beta, mean, variance = statistics
    scale = gamma / np.sqrt(variance + attributes.get("epsilon", 1e-5))
    return x * tf.cast(scale, x.dtype) + tf.cast(beta - mean * scale, x.dtype)


def _prelu(_: Attributes, x: tf.Tensor, slope: np.ndarray) -> tf.Tensor:
    return x * tf.where(x > 0, tf.ones((), x.dtype), _like(x, slope))


def _flatten(attributes: Attributes, x: tf.Tensor) -> tf.Tensor:
    _require(attributes, axis=1)
    x = tf.transpose(x, (0, 3, 1, 2)) if x.shape.rank == 4 else x
    return tf.reshape(x, (-1, x.shape[1:].num_elements()))


def _reshape(_: Attributes, x: tf.Tensor, shape: np.ndarray) -> tf.Tensor:
    if len(shape) != 2 or shape[1] not in (-1, x.shape[1:].num_elements()):
        raise ValueError(f"it does not flatten, but gives {shape}")
    return _flatten({}, x)


def _gemm(attributes: Attributes, x: tf.Tensor, matrix: np.ndarray, bias: Any = None) -> tf.Tensor:
    _require(attributes, transA=0, alpha=1, beta=1)
    y = x @ tf.cast(matrix.T if attributes.get("transB") else matrix, x.dtype)
    return y if bias is None else y + tf.cast(bias, x.dtype)


def _clip(attributes: Attributes, x: tf.Tensor, low: Any = None, high: Any = None) -> tf.Tensor:
    low = attributes.get("min", -np.inf) if low is None else low
    high = attributes.get("max", np.inf) if high is None else high
    return tf.clip_by_value(x, float(low), float(high))


OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": _binary(tf.add),
    "AveragePool": _pool(tf.nn.avg_pool2d),
    "BatchNormalization": _normalize,
    "Clip": _clip,
    "Constant": lambda attributes: attributes["value"],
    "Conv": _conv,
    "Div": _binary(tf.divide),
    "Dropout": lambda _, x, *__: x,
    "Flatten": _flatten,
    "Gemm": _gemm,
    "GlobalAveragePool": lambda _, x: tf.reduce_mean(x, (1, 2), keepdims=True),
    "Identity": lambda _, x: x,
    "LeakyRelu": lambda attributes, x: tf.nn.leaky_relu(x, attributes.get("alpha", 0.01)),
    "MatMul": _gemm,
    "MaxPool": _pool(tf.nn.max_pool2d),
    "Mul": _binary(tf.multiply),
    "PRelu": _prelu,
    "Relu": _unary(tf.nn.relu),
    "Reshape": _reshape,
    "Sigmoid": _unary(tf.sigmoid),
    "Sub": _binary(tf.subtract),
}

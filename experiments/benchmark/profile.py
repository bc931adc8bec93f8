"""Where a compiled step spends its time, and how much arithmetic it has to do."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

# For each kind of convolution: which of its inputs, then its output, are the result and the kernel.
_CONVOLUTIONS = {"": (-1, 1), "BackpropInput": (2, 1), "BackpropFilter": (2, -1)}


def multiply_adds(graph: Any) -> int:
    """Of the convolutions and matrix products that a traced function's results depend on."""
    needed, waiting = set(), [*(x.op for x in graph.outputs), *graph.control_outputs]
    while waiting:
        if (op := waiting.pop()) not in needed:
            needed.add(op)
            waiting += [*(x.op for x in op.inputs), *op.control_inputs]
    return sum(map(_multiply_adds, needed))


def convolution_share(run: Callable[[], object]) -> float:
    """The percentage of the operators' time that goes to convolutions and matrix products."""
    import tensorflow as tf
    from tensorflow.tsl.profiler.protobuf import xplane_pb2

    with tempfile.TemporaryDirectory() as folder:
        with tf.profiler.experimental.Profile(folder):
            run()
        (file,) = Path(folder).rglob("*.xplane.pb")
        trace = xplane_pb2.XSpace.FromString(file.read_bytes())
    times = Counter[bool]()
    for plane in trace.planes:
        for event in (event for line in plane.lines for event in line.events):
            match plane.event_metadata[event.metadata_id].name.split(":"):
                case [_, kind] if kind.isidentifier():
                    times["Conv" in kind or "MatMul" in kind] += event.duration_ps
    return 100 * times[True] / times.total()


def _multiply_adds(op: Any) -> int:
    shapes = [x.shape for x in (*op.inputs, *op.outputs[:1])]
    if op.type == "MatMul":
        return math.prod(shapes[0]) * int(shapes[-1][-1])
    kind = op.type.removeprefix("Conv2D").removeprefix("DepthwiseConv2dNative")
    if kind not in _CONVOLUTIONS:
        return 0
    result, kernel = (shapes[place] for place in _CONVOLUTIONS[kind])
    return int(math.prod(result[:-1]) * math.prod(kernel))

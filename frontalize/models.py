"""The model behind a frontalizer. Only an export or a recogniser needs TensorFlow."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_data.base import litert, quiet_import, storage, weight_files
from face_data.base.errors import UserError
from face_data.faces.model import FaceModel, HeadModel
from face_data.heads.model_labeller import ModelLabeller
from frontalize.inputs import Recogniser

AUTO, *_ = PRECISIONS = "auto", "float32", "mixed_bfloat16"
WEIGHTS = Path(__file__).parent / "weights" / "warp.npz"  # See docs/model-cards.md.
GRAPH = WEIGHTS.with_name("warp_graph.npz")


class Loaded(NamedTuple):
    model: FaceModel | HeadModel
    batch_size: int
    fingerprint: str  # Equal for models that give the same outputs.


def load(export: Path | None, precision: str) -> Loaded:
    """An export, or the shipped model, which always computes in float32."""
    if precision not in PRECISIONS:
        raise UserError(f"precision is {precision}; choose from {', '.join(PRECISIONS)}")
    if export is None:
        return Loaded(shipped(), 1, _fingerprint())
    quiet_import.import_tensorflow(guest=True)
    from face_core import exports
    from face_core.nn import devices

    model = exports.load(export, precision).best
    fingerprint = storage.digest(export / exports.FORMAT.manifest) + precision
    return Loaded(model, devices.inference_batch_size(), fingerprint)


def shipped() -> HeadModel:
    network = litert.assemble(GRAPH, weight_files.read(WEIGHTS))

    def run(heads: np.ndarray, yaw_degrees: np.ndarray) -> dict[str, np.ndarray]:
        each = [
            network.serve(heads=head[None], yaw_degrees=np.array([yaw], np.float32))
            for head, yaw in zip(heads, yaw_degrees, strict=True)
        ]
        return {name: np.concatenate([x[name] for x in each]) for name in each[0]}

    return HeadModel(run)


@functools.cache
def labeller() -> ModelLabeller:
    """The shipped model, as the source of training labels."""
    return ModelLabeller(shipped(), _fingerprint())


def _fingerprint() -> str:
    return storage.digest(WEIGHTS, GRAPH)


def recogniser(name: str, crop: str | None = None, pixels: str | None = None) -> Recogniser:
    """Any that can be an evaluation's judge."""
    quiet_import.import_tensorflow(guest=True)
    from face_core.recognisers import judges

    return judges.load(name, crop, pixels, "recogniser")

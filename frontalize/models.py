"""The model behind a frontalizer. LiteRT runs it where it can, since TensorFlow is slow to load."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from face_data.base import export_folder, litert, precisions, quiet_import, storage, weight_files
from face_data.base.errors import UserError
from face_data.base.precisions import AUTO, FLOAT32, INT8
from face_data.faces.model import FaceModel, HeadModel, Model, crop_of
from face_data.heads.model_labeller import ModelLabeller
from frontalize.inputs import Recogniser

PRECISIONS = (*precisions.PRECISIONS, INT8)
WEIGHTS = Path(__file__).parent / "weights" / "warp.npz"  # See docs/model-cards.md.
GRAPHS = {x: WEIGHTS.with_name(f"warp_{x}_graph.npz") for x in (FLOAT32, INT8)}


class Loaded(NamedTuple):
    model: FaceModel | HeadModel
    batch_size: int
    fingerprint: str  # Equal for models that give the same outputs.


def load(export: Path | None, precision: str) -> Loaded:
    """An export, or the shipped model, which computes in int8 or in float32."""
    if precision not in PRECISIONS:
        raise UserError(f"precision is {precision}; choose from {', '.join(PRECISIONS)}")
    if export is None:
        precision = INT8 if precision in (AUTO, INT8) else FLOAT32
        return Loaded(shipped(precision), 1, _fingerprint(precision))
    crop = crop_of(export_folder.record(export))
    fingerprint = storage.digest(export / export_folder.FORMAT.manifest)
    if not needs_tensorflow(export, precision):
        return Loaded(_in_int8(export, crop), 1, fingerprint + INT8)
    quiet_import.import_tensorflow(guest=True)
    from face_core import exports
    from face_core.nn import devices

    model = exports.load(export, precision).best
    return Loaded(model, devices.inference_batch_size(), fingerprint + precision)


def needs_tensorflow(export: Path | None, precision: str) -> bool:
    """By default an export runs on the GPU, and without one from its int8 file, if it has that."""
    if export is None or precision == INT8:
        return False
    has_int8 = (export / export_folder.LITERT_FILES[INT8]).is_file()
    return precision != AUTO or precisions.has_nvidia_gpu() or not has_int8


def shipped(precision: str) -> HeadModel:
    network = litert.assemble(GRAPHS[precision], weight_files.read(WEIGHTS))
    return HeadModel(_one_by_one(network, "heads"))


@functools.cache
def labeller() -> ModelLabeller:
    """The shipped model, as the source of training labels."""
    return ModelLabeller(shipped(INT8), _fingerprint(INT8))


def recogniser(name: str, crop: str | None = None, pixels: str | None = None) -> Recogniser:
    """Any that can be an evaluation's judge."""
    quiet_import.import_tensorflow(guest=True)
    from face_core.recognisers import judges

    return judges.load(name, crop, pixels, "recogniser")


def _in_int8(export: Path, crop: str) -> FaceModel | HeadModel:
    file = export / export_folder.LITERT_FILES[INT8]
    if not file.is_file():
        raise UserError(f"{export} has no {file.name}; only fi_gan.export writes one")
    try:
        network = litert.LiteModel(file.read_bytes())
    except (ValueError, RuntimeError) as error:
        raise UserError(f"{file} is damaged; export it again: {error}") from None
    if "heads" in network.signature_inputs:
        return HeadModel(_one_by_one(network, "heads"))
    run = _one_by_one(network, "faces")
    return Model(lambda faces, yaw_degrees: run(faces, yaw_degrees)["frontal"], crop=crop)


def _one_by_one(
    network: litert.LiteModel, name: str
) -> Callable[[np.ndarray, np.ndarray], dict[str, np.ndarray]]:
    """A file's signature takes one picture, under this name."""

    def run(pictures: np.ndarray, yaw_degrees: np.ndarray) -> dict[str, np.ndarray]:
        each = [
            network.serve(**{name: picture[None]}, yaw_degrees=np.array([yaw], np.float32))
            for picture, yaw in zip(pictures, yaw_degrees, strict=True)
        ]
        return {output: np.concatenate([x[output] for x in each]) for output in each[0]}

    return run


def _fingerprint(precision: str) -> str:
    return storage.digest(WEIGHTS, GRAPHS[precision])

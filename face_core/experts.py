"""Face experts: frozen recognisers whose features say who a face is."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import keras
import tensorflow as tf

from face_core import dlib_resnet, light_cnn
from face_core.saved_recogniser import SavedRecogniser
from face_data import alignment, cli, portrait, tensors
from face_data.errors import UserError

# (n, 128, 128, 3) aligned faces in [-1, 1] -> the features of its last layers. The loss weights
# were set for Light CNN's large activations, so different people should differ by about 10 in each.
Expert = Callable[[tf.Tensor], Sequence[tf.Tensor]]

DLIB, NONE = "dlib", "none"
_DLIB_LAYER_SCALE, _DLIB_EMBEDDING_SCALE = 50.0, 175.0
_DLIB_MAPS = 1, 6, 9
_TYPICAL_ACTIVATION = 10


class DlibExpert(keras.Model):
    """dlib's ResNet. It gives its pooled layer and its embedding, scaled as `Expert` asks.

    A `perceptual` one gives three of its feature maps in place of the pooled layer.
    """

    def __init__(self, perceptual: bool = False) -> None:
        super().__init__(name="dlib_expert")
        self.network = dlib_resnet.network(_DLIB_MAPS if perceptual else ())
        self.trainable = False
        self.built = True

    def call(self, faces: tf.Tensor) -> list[tf.Tensor]:
        *earlier, embedding = self.network(tensors.enlarge(faces, dlib_resnet.SIDE))
        return [*(_DLIB_LAYER_SCALE * x for x in earlier), _DLIB_EMBEDDING_SCALE * embedding]


def load(name: str, perceptual: bool = False) -> Expert | None:
    """`dlib`, `none`, or the path of Light CNN's converted weights or of a SavedModel."""
    if name in (DLIB, NONE):
        return DlibExpert(perceptual) if name == DLIB else None
    path = existing(name)
    return _from_saved_model(path) if path.is_dir() else light_cnn.load(path)


def existing(name: str) -> Path:
    if not (path := cli.path(name)).exists():
        raise UserError(f"{name}: no such recogniser; give {DLIB}, or a file or folder that exists")
    return path


def fingerprints(name: str) -> list[str]:
    """What a recogniser is known by, wherever its files are kept. Empty for `none`."""
    if name in (DLIB, NONE):
        return [DLIB] if name == DLIB else []
    path, digest = existing(name), hashlib.sha256()
    files = [*path.glob("saved_model.pb"), *sorted(path.glob("variables/*.*"))]
    for file in files if path.is_dir() else [path]:
        digest.update(file.read_bytes())
    return [f"sha256:{digest.hexdigest()[:16]}"]


def _from_saved_model(folder: Path) -> Expert:
    """Each output is a layer, scaled: an embedding of unit length would count for nothing."""
    recogniser = SavedRecogniser(folder)

    def features(faces: tf.Tensor) -> list[tf.Tensor]:
        outputs = recogniser(tensors.enlarge(faces, recogniser.side))
        return [outputs[name] for name in sorted(outputs, key=lambda name: name == "embedding")]

    face = tensors.to_signed(alignment.centre(portrait.crop())[None])
    sizes = [max(float(tf.reduce_mean(tf.abs(x))), 1e-6) for x in features(face)]
    return lambda faces: [
        x * (_TYPICAL_ACTIVATION / size) for x, size in zip(features(faces), sizes, strict=True)
    ]

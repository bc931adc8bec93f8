"""Light CNN-29 (Wu et al. 2018), versions 1 and 2: the FI-GAN paper's expert and judge."""

import zipfile
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from face_core.nn.layers import maxout
from face_core.recognisers import torch_file
from face_core.recognisers.recogniser import Recogniser, of_keras
from face_data.base import weight_files
from face_data.base.errors import UserError
from face_data.faces.alignment import FACE_SIDE

_STAGES = (1, 96, True), (2, 192, True), (3, 128, False), (4, 128, True)  # Blocks, width, pooled.
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_EMBEDDING = 256
# Layers are named as in the authors' checkpoints. This one's name tells the version.
_LAST_LAYERS = {1: "fc.filter", 2: "fc"}


def network(version: int) -> keras.Model:
    """(n, 128, 128, 3) RGB in [-1, 1] -> pool4 (n, 8, 8, 128) and the embedding (n, 256)."""

    def mfm(x: tf.Tensor, name: str, channels: int, kernel: int = 3) -> tf.Tensor:
        options = {"padding": "same", "kernel_initializer": "zeros", "name": f"{name}.filter"}
        return maxout(layers.Conv2D(2 * channels, kernel, **options)(x))

    def pool(x: tf.Tensor) -> tf.Tensor:
        largest = layers.MaxPooling2D(2)(x)
        return largest if version == 1 else largest + layers.AveragePooling2D(2)(x)

    faces = keras.Input((FACE_SIDE, FACE_SIDE, 3))
    grey = ops.sum(layers.Rescaling(_LUMA / 2, _LUMA / 2)(faces), -1, keepdims=True)
    x = pool(mfm(grey, "conv1", 48, 5))
    for stage, (blocks, channels, pooled) in enumerate(_STAGES, 1):
        width = x.shape[-1]
        for block in (f"block{stage}.{number}" for number in range(blocks)):
            x += mfm(mfm(x, f"{block}.conv1", width), f"{block}.conv2", width)
        x = mfm(mfm(x, f"group{stage}.conv_a", width, 1), f"group{stage}.conv", channels)
        x = pool(x) if pooled else x
    flat = layers.Flatten()(layers.Permute((3, 1, 2))(x))  # PyTorch's order.
    units = 2 * _EMBEDDING if version == 1 else _EMBEDDING
    last = layers.Dense(units, kernel_initializer="zeros", name=_LAST_LAYERS[version])(flat)
    embedding = maxout(last) if version == 1 else last
    return keras.Model(faces, [x, embedding], name=f"light_cnn_v{version}", trainable=False)


def load(path: Path) -> Recogniser:
    """The network with the weights that `convert` wrote."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except zipfile.BadZipFile:
        names = []
    for version, layer in _LAST_LAYERS.items():
        if f"{layer}/kernel.npy" in names:
            model = network(version)
            weight_files.load(path, weight_files.by_path(model))
            return of_keras(model, FACE_SIDE, "light_cnn", (1, 1))
    raise UserError(
        f"{path} is not Light CNN's converted weights; python -m face_core.convert_light_cnn "
        "makes them from the authors' checkpoint"
    )


def convert(checkpoint: Path, output: Path) -> int:
    """Write the weights of an authors' checkpoint, less the classifier. Returns the version."""
    if output.exists():
        raise UserError(f"{output} exists; choose a new file")
    state = {key.removeprefix("module."): x for key, x in torch_file.read(checkpoint).items()}
    version = 1 if f"{_LAST_LAYERS[1]}.weight" in state else 2
    variables = weight_files.by_path(network(version))
    for path, variable in variables.items():
        key = path.replace("/kernel", ".weight").replace("/", ".")
        array = state.get(key, np.empty(0))
        array = array.transpose(2, 3, 1, 0) if array.ndim == 4 else array.T
        if array.shape != tuple(variable.shape):
            cause = "has another shape" if key in state else "is missing"
            raise UserError(f"{checkpoint} is not a Light CNN-29: {key} {cause}")
        variable.assign(array.astype(np.float32))
    weight_files.save(output, variables)
    return version

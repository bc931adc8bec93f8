"""Face experts: recognisers whose features tell a generator's loss who a face is."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import tensorflow as tf

from face_core.recognisers import registry
from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.media import image_ops

# (n, 128, 128, 3) aligned faces in [-1, 1] -> the features of its last layers. The loss weights
# were set for Light CNN's large activations, so different people should differ by about 10 in each.
Expert = Callable[[tf.Tensor], Sequence[tf.Tensor]]

NONE = "none"
_TYPICAL_ACTIVATION = 10


def load(name: str, feature_maps: bool = False) -> Expert | None:
    """`none`, or a name that `registry.load` takes."""
    if name == NONE:
        return None
    recogniser = registry.load(name, feature_maps=feature_maps)
    if (network := recogniser.features) is None:
        raise UserError(f"{name} can only be a judge; an expert has to be differentiable")

    def features(faces: tf.Tensor) -> Sequence[tf.Tensor]:
        same = faces.shape[1] == recogniser.side
        return network(faces if same else image_ops.enlarge(faces, recogniser.side))

    scales = recogniser.scales or _measured_scales(features)
    return lambda faces: [x * scale for x, scale in zip(features(faces), scales, strict=True)]


def fingerprints(name: str) -> list[str]:
    return [] if name == NONE else [registry.fingerprint(name)]


def _measured_scales(features: Expert) -> list[float]:
    """Unscaled, an embedding of unit length would count for nothing."""
    face = image_ops.to_signed(alignment.centre(sample_portrait.crop())[None])
    sizes = (float(tf.reduce_mean(tf.abs(x))) for x in features(face))
    return [_TYPICAL_ACTIVATION / max(size, 1e-6) for size in sizes]

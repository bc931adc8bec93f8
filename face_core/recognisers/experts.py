"""Face experts: recognisers whose features tell a generator's loss who a face is."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import tensorflow as tf

from face_core.recognisers import registry
from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.base.precisions import AUTO
from face_data.faces import alignment
from face_data.faces.alignment import EYE_TO_MOUTH, FACE_EYES, FACE_SIDE
from face_data.faces.framings import FRAMINGS, PIXEL_RANGES, RANGES, Framing
from face_data.media import image_ops

# (n, 128, 128, 3) aligned faces in [-1, 1] -> the features of its last layers. The loss weights
# were set for Light CNN's large activations, so different people should differ by about 10 in each.
Expert = Callable[[tf.Tensor], Sequence[tf.Tensor]]

NONE = "none"
_TYPICAL_ACTIVATION = 10
_QUARTER = np.array([[0, 1], [-1, 0]], np.float32)  # Turns row vectors by a right angle.
_OUR_FACE = FRAMINGS["light_cnn"]


@dataclass(frozen=True)
class FramedExpert:
    """A network, with the crop that it was made for. Pictures are in [-1, 1]."""

    network: Expert  # It takes that crop, and gives its embedding last.
    framing: Framing = _OUR_FACE
    side: int = FACE_SIDE

    def crop_frontal(
        self, pictures: tf.Tensor, eyes: tuple[float, float], eye_to_mouth: float
    ) -> tf.Tensor:
        """From upright pictures whose eyes have this midpoint. It is black beyond them."""
        (x, y), (_, mouth_y) = self.framing.midpoints(self.side).tolist()
        step = eye_to_mouth / (mouth_y - y)
        left, top = eyes[0] - step * x, eyes[1] - step * y
        if (self.side, step, left, top) == (pictures.shape[1], 1, 0, 0):
            return pictures
        places = np.array([left, top]) + step * image_ops.pixel_grid(self.side)
        inside = ((places > -1) & (places < pictures.shape[1])).all(-1, keepdims=True)
        return tf.where(inside, image_ops.rescale(pictures, self.side, step, left, top), -1.0)

    def crop_at(self, pictures: tf.Tensor, points: tf.Tensor) -> tf.Tensor:
        """From pictures whose faces, turned or not, have these (n, 5, 2) points."""
        mix, template = self.framing.anchors(self.side)
        given, wanted = tf.einsum("kp,npc->nkc", mix, points), template - template.mean(0)
        middle = tf.reduce_mean(given, 1, keepdims=True)
        # The inverse of the similarity that takes the anchors nearest to the template.
        a, b = (tf.reduce_sum((given - middle) * x, (1, 2)) for x in (wanted, wanted @ _QUARTER))
        size = tf.reduce_sum((given - middle) ** 2, (1, 2)) / (a * a + b * b)
        a, b = ((size * x)[:, None, None, None] for x in (a, b))
        grid = image_ops.pixel_grid(self.side) - template.mean(0)
        return image_ops.sample(pictures, a * grid + b * (grid @ _QUARTER) + middle[:, None])


class Experts(tuple[FramedExpert, ...]):
    """Any number. Together they are an `Expert` with the layers of them all."""

    def __call__(self, faces: tf.Tensor) -> list[tf.Tensor]:
        crops = (expert.crop_frontal(faces, FACE_EYES, EYE_TO_MOUTH) for expert in self)
        return [x for expert, crop in zip(self, crops, strict=True) for x in expert.network(crop)]


def load(names: str, feature_maps: bool = False, pixels: str = AUTO) -> Experts:
    """`none`, or names that `registry.load` takes, with commas between.

    `pixels` is the range of those whose files do not say.
    """
    return Experts(_load(name, feature_maps, pixels) for name in _each(names))


def fingerprints(names: str) -> list[str]:
    return [registry.fingerprint(name) for name in _each(names)]


def _each(names: str) -> list[str]:
    listed = [names] if os.path.exists(names) else [name.strip() for name in names.split(",")]
    return [name for name in dict.fromkeys(listed) if name != NONE]


def _load(name: str, feature_maps: bool, pixels: str) -> FramedExpert:
    recogniser = registry.load(name, differentiable=True, feature_maps=feature_maps)
    features, framing = recogniser.features, FRAMINGS.get(recogniser.crop or "", _OUR_FACE)
    assert features
    known = recogniser.likeliest_pixels(framing) if pixels == AUTO else recogniser.pixels or pixels
    known = known or ("-1..1" if os.path.isdir(name) else None)  # As a SavedModel should take.
    if not known:
        raise UserError(f"{name}: say which pixel range it takes, with --expert_pixels={RANGES}")
    low, high = PIXEL_RANGES[known]

    def network(crops: tf.Tensor) -> Sequence[tf.Tensor]:
        return features(crops * ((high - low) / 2) + (high + low) / 2)

    expert = FramedExpert(network, framing, recogniser.side)
    scales = recogniser.scales or _measured_scales(expert)
    return replace(
        expert, network=lambda x: [y * k for y, k in zip(network(x), scales, strict=True)]
    )


def _measured_scales(expert: FramedExpert) -> list[float]:
    """Unscaled, an embedding of unit length would count for nothing."""
    face = image_ops.to_signed(alignment.centre(sample_portrait.crop())[None])
    sizes = (float(tf.reduce_mean(tf.abs(tf.cast(x, "float32")))) for x in Experts([expert])(face))
    return [_TYPICAL_ACTIVATION / max(size, 1e-6) for size in sizes]

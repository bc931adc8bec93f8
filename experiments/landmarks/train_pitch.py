"""Fit the pitch head to the trained landmark network's features. Takes a minute on the CPU.

python experiments/landmarks/train_pitch.py --pointing04=prepared/pointing04 \\
    --london=prepared/london --photos=prepared/lfw --output=data/face_data/faces/weights/pitch.npz

Pointing'04 gives real tilts and London level heads. Frontal photos, taken to be level, are turned
and tilted synthetically, for faces and light that the studios lack.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from absl import flags

from face_data.base import cli, weight_files
from face_data.faces import alignment, landmark_network, landmarks
from face_data.media import image_ops
from face_data.media.pyramid import Pyramid
from face_data.prepared import PreparedSets
from face_data.sampling import synthetic_turn

Example = tuple[np.ndarray, float, float]  # A crop, its yaw and its pitch.
_VIEWS, _PHOTOS, _BATCH = 4, 2400, 40

for _name in ("pointing04", "london", "photos"):
    flags.DEFINE_string(_name, None, "A prepared set.", required=True)
flags.DEFINE_string("output", None, "The weights file to write.", required=True)
FLAGS = flags.FLAGS


def _studio(corpus: PreparedSets) -> Iterator[Example]:
    for index, row in enumerate(corpus.rows):
        match = re.fullmatch(r"tilt(.+)_pan(.+)", row.view)
        tilt, pan = np.radians([float(x) for x in match.groups()]) if match else (0, 0)
        pitch = math.degrees(math.asin(math.sin(tilt) * math.cos(pan)))
        yield corpus.crops([index])[0], row.yaw_degrees, pitch


def _synthetic(corpus: PreparedSets, random: np.random.Generator) -> Iterator[Example]:
    frontal = [i for i, row in enumerate(corpus.rows) if abs(row.yaw_degrees) < 8]
    for _ in range(_PHOTOS // _BATCH):
        crops = corpus.crops(random.choice(frontal, _BATCH).tolist())
        changed = random.random(_BATCH) < 0.7
        yaws, pitches = changed * [60 * random.random(_BATCH) ** 2, random.uniform(-32, 32, _BATCH)]
        traits = random.uniform(-1, 1, (_BATCH, synthetic_turn.HEAD_TRAITS))
        depth = synthetic_turn.generic_depth(tf.cast(traits, tf.float32))
        view = synthetic_turn.view(*(tf.cast(x, tf.float32) for x in (yaws, depth, pitches)))
        turned = image_ops.to_pixels(synthetic_turn.paint(crops, view.sources, crops[::-1])).numpy()
        yield from zip(turned, yaws, pitches, strict=True)


def _patch(crop: np.ndarray, yaw_degrees: float, random: np.random.Generator) -> np.ndarray:
    """A view like the network's last: of the crop, or of the 128 px that a model's output has."""
    points = alignment.FRONTAL_POINTS + random.normal(0, 1.2, (5, 2))
    points[:, 0] += alignment.eye_shift(yaw_degrees)
    crop, points = (
        (crop, points + alignment.MARGIN)
        if random.random() < 0.6
        else (alignment.centre(crop), points)
    )
    patch = Pyramid(crop).patch(landmarks.frame_of_points(points), landmarks.SIDE)
    lit = (
        255 * (patch / 255) ** np.exp(random.uniform(-0.4, 0.7)) * np.exp(random.normal(0, 0.1, 3))
    )
    return np.clip(lit[:, :: random.choice([1, -1])], 0, 255).astype(np.uint8)


def main(_: list[str]) -> None:
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    pointing04, london, photos = (
        PreparedSets([cli.path(x)]) for x in (FLAGS.pointing04, FLAGS.london, FLAGS.photos)
    )
    examples = [*_studio(pointing04), *_studio(london), *_synthetic(photos, random)] * _VIEWS
    patches = np.stack([_patch(crop, yaw, random) for crop, yaw, _ in examples])
    features = landmark_network.with_features().predict(patches, 256, verbose=0)[-1]
    head = landmark_network.build_pitch_head()
    model = keras.Sequential([keras.layers.Dropout(0.2), head])
    rate = keras.optimizers.schedules.CosineDecay(1e-3, 12 * len(examples) // 128)
    model.compile(keras.optimizers.AdamW(rate, weight_decay=0.1), "mae")
    model.fit(features, np.array([pitch for *_, pitch in examples]), 128, 12, verbose=2)
    weight_files.save(Path(FLAGS.output), weight_files.by_path(head), half=True)


if __name__ == "__main__":
    cli.run(main)

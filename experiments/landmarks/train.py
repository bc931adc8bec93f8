"""Train the landmark and yaw network on the CPU, from the output of `label.py`.

python experiments/landmarks/train.py --labels=labels.npz \\
    --output=data/face_data/faces/weights/landmarks.npz
"""

from pathlib import Path

import cv2
import keras
import numpy as np
import tensorflow as tf
from absl import flags

from face_data.base import cli, weight_files
from face_data.faces import alignment, landmark_network, landmarks
from face_data.faces.landmarks import SIDE
from face_data.media.pyramid import Pyramid
from face_data.sampling import batching

BATCH = 64
# Profiles in the wild are the hard and rare case, so LFW counts for less than its size.
SHARES = {"london": 0.15, "pointing04": 0.2, "cfp": 0.45, "lfw": 0.2}

flags.DEFINE_string("labels", None, "The output of label.py.", required=True)
flags.DEFINE_string("output", None, "The weights file to write.", required=True)
flags.DEFINE_integer("steps", 10_000, "Steps of 64 faces.")
FLAGS = flags.FLAGS


def _frame(box: np.ndarray, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A view like one of those that the network gets in use, from patch to picture."""
    rough = random.random() < 0.4
    frame = landmarks.frame_of_box(box) if rough else landmarks.frame_of_points(points)
    degrees, scale, pixels = (16, 0.13, 3.5) if rough else (5, 0.06, 1.5)
    middle = ((SIDE - 1) / 2,) * 2
    jitter: np.ndarray = cv2.getRotationMatrix2D(
        middle, random.normal(0, degrees), np.exp(random.normal(0, scale))
    )
    jitter[:, 2] += random.normal(0, pixels, 2)
    return frame @ np.vstack([jitter, (0, 0, 1)])


def _view(
    picture: np.ndarray, box: np.ndarray, frame: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The patch, often of a picture that ends near or inside the face.

    Only CFP's do by themselves, and the network would take a picture's edge for its profiles.
    """
    margins = random.uniform(-0.12, 0.3, 4) if random.random() < 0.35 else np.full(4, 9.0)
    if random.random() < 0.2:
        margins[random.integers(4)] = random.uniform(-0.25, 0.1)
    edges = box + margins * np.tile(box[2:] - box[:2], 2) * (-1, -1, 1, 1)
    left, top, right, bottom = edges.clip(0, len(picture)).astype(int)
    moved = frame - np.array([[0, 0, left], [0, 0, top]])
    return Pyramid(picture[top:bottom, left:right]).patch(moved, SIDE)


def _degrade(patch: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Other light, skin tones, sharpness and occluders. A high gamma darkens skin but not white."""
    if random.random() < 0.25:
        side = int(random.integers(20, 48))
        small = cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA)
        patch = cv2.resize(small, (SIDE, SIDE))
    if random.random() < 0.1:
        patch = cv2.cvtColor(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if random.random() < 0.2:
        (x, y), (width, height) = random.integers(0, SIDE - 8, 2), random.integers(6, 20, 2)
        patch[y : y + height, x : x + width] = random.integers(0, 256, 3)
    curve = np.linspace(0, 1, 256)[:, None] ** np.exp(random.uniform(-0.6, 1.1))
    curve = curve * np.exp(random.normal(-0.05, 0.2) + random.normal(0, 0.06, 3))
    table = np.clip(255 * (curve + random.uniform(-0.04, 0.1)), 0, 255).astype(np.uint8)
    return cv2.LUT(patch, table[None])


def _batches(labels: dict[str, np.ndarray], steps: int) -> tf.data.Dataset:
    chances = np.where(np.abs(labels["yaw"]) > 25, 3.0, 1.0)
    for dataset, share in SHARES.items():
        members = labels["dataset"] == dataset
        chances[members] *= share / chances[members].sum()

    def draw(random: np.random.Generator) -> dict[str, np.ndarray]:
        rows = []
        for i in random.choice(len(chances), BATCH, p=chances):
            frame = _frame(labels["box"][i], labels["points"][i], random)
            patch = _view(labels["patch"][i], labels["box"][i], frame, random)
            patch, yaw = _degrade(patch, random), labels["yaw"][i]
            points = alignment.transform(cv2.invertAffineTransform(frame), labels["points"][i])
            if random.random() < 0.5:
                patch, points = cv2.flip(patch, 1), alignment.mirror_points(points, SIDE)
                yaw = -yaw
            rows.append({"patch": patch, "points": points, "yaw": yaw})
        return {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}

    batches = batching.by_step(draw, 0, range(steps))
    return batches.map(lambda batch: (batch["patch"], (batch["points"], batch["yaw"])))


def main(_: list[str]) -> None:
    keras.utils.set_random_seed(0)
    network = landmark_network.build_network()
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, FLAGS.steps - 200, warmup_target=2e-3, warmup_steps=200
    )
    network.compile(
        keras.optimizers.AdamW(rate, weight_decay=0.05), ["mae", "mae"], loss_weights=[1, 0.06]
    )
    batches = _batches(dict(np.load(FLAGS.labels)), FLAGS.steps)
    network.fit(batches, epochs=10, steps_per_epoch=FLAGS.steps // 10, shuffle=False, verbose=2)
    weight_files.save(Path(FLAGS.output), weight_files.by_path(network), half=True)


if __name__ == "__main__":
    cli.run(main)

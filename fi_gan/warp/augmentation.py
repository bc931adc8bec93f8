"""Render and disturb a `HeadSampler`'s batch. Compiles under XLA, inside the training step."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from face_data.faces.alignment import HEAD_EYES, HEAD_SIDE
from face_data.heads.labels import GRID
from face_data.media import image_ops
from face_data.sampling import synthetic_turn
from fi_gan.warp.regions import FACE, FAR_EYE_NOSE_AND_MOUTH, FAR_HALF, X, Y

_MIDDLE = np.array([HEAD_EYES[0], HEAD_SIDE / 2], np.float32)
_TIGHT_SHARE, _PLAIN_SHARE, _GREY_SHARE, _NOISY_SHARE = 0.15, 0.25, 0.06, 0.15
_NEW_BACKGROUND_SHARES = 1, 0.6, 0.15  # Of synthetic, studio and unpaired heads.


class Rendered(NamedTuple):
    """Maps are (n, 160, 160, channels), for the whole batch unless noted."""

    heads: tf.Tensor  # The generator's input.
    told_yaw_radians: tf.Tensor  # (n,), about as wrong as an estimate.
    yaw_radians: tf.Tensor  # (n, 1, 1, 1), the true one.
    sharp: tf.Tensor  # (n, 1, 1, 1): 0 where the input was blurred.
    matte: tf.Tensor  # Of the input.
    inside: tf.Tensor  # 1 where the input lies inside its photo.
    flow: tf.Tensor  # From each frontal pixel to its place in the input,
    seen: tf.Tensor  # how well it can be seen there,
    trust: tf.Tensor  # and how far that flow can be trusted.
    # Of the paired heads: the frontal picture, its alpha, and where it lies inside its photo.
    target: tf.Tensor
    alpha: tf.Tensor
    known: tf.Tensor
    depth: tf.Tensor  # Of the synthetic ones.


class StatelessRandom:
    """Random numbers that depend on a batch's seed alone, so that a resumed run repeats them."""

    def __init__(self, seed: tf.Tensor) -> None:
        self._seed, self._draws = tf.cast(seed, tf.int32), 0

    def __call__(self, count: int, channels: int = 1, side: int = 1) -> tf.Tensor:
        """(count, side, side, channels), uniform from -1 to 1."""
        self._draws += 1
        shape = count, side, side, channels
        return tf.random.stateless_uniform(shape, self._seed - self._draws, -1, 1)

    def chance(self, share: float | np.ndarray, count: int) -> tf.Tensor:
        """(count, 1, 1, 1): 1 with this chance, and otherwise 0."""
        return tf.cast(self(count) < 2 * share - 1, tf.float32)


class Similarity(NamedTuple):
    """About the head's middle. Each part is (n, 1, 1, 1 or 2)."""

    radians: tf.Tensor
    zoom: tf.Tensor
    shift: tf.Tensor

    def __call__(self, xy: tf.Tensor | np.ndarray) -> tf.Tensor:
        x, y = tf.split(xy - _MIDDLE, 2, -1)
        cos, sin = self.zoom * tf.cos(self.radians), self.zoom * tf.sin(self.radians)
        return tf.concat([cos * x - sin * y, sin * x + cos * y], -1) + _MIDDLE + self.shift

    def undo(self, xy: tf.Tensor) -> tf.Tensor:
        return Similarity(-self.radians, 1 / self.zoom, 0)(xy - self.shift)


def render(
    batch: Mapping[str, tf.Tensor], random: StatelessRandom, blurred_share: float, tilted: bool
) -> Rendered:
    size, synthetic = batch["yaw_degrees"].shape[0], batch["depth"].shape[0]
    paired = batch["frontal"].shape[0]
    kind = np.searchsorted([synthetic, paired], np.arange(size), "right").reshape(-1, 1, 1, 1)
    estimate = batch["estimated_yaw_degrees"][:, None, None, None] * (math.pi / 180)
    misaligned = _misalignment(random, estimate, kind == 0)
    places = misaligned(GRID)
    frontal = scaled(image_ops.mirror_where(batch["mirrored"], batch["frontal"]))
    target, alpha, known = tf.split(frontal, [3, 1, 1], -1)
    depth = image_ops.mirror_where(batch["mirrored"][:synthetic], batch["depth"][..., None])

    parts = []  # Of each group: its pictures, and its landings, seen and trust.
    if synthetic:
        varied = synthetic_turn.varied_depth(depth[..., 0], random(synthetic, 2)[:, 0, 0])
        angles = batch["yaw_degrees"][:synthetic], batch["pitch_degrees"] if tilted else None
        view = synthetic_turn.view(angles[0], varied, angles[1], synthetic_turn.HEAD)
        sources, far, near = tf.split(
            image_ops.sample(view.sources, places[:synthetic]), [2, 1, 1], -1
        )
        gone = (far + near) * np.array([0, 0, 0, 1, 0], np.float32)  # From the matte.
        turned = image_ops.sample(frontal[:synthetic], sources) * (1 - gone)
        trust = (alpha * known)[:synthetic] * (0.2 + 0.8 * FACE)
        parts.append((turned, view.landings, _clear_of_the_outline(view.seen), trust))
    if synthetic < size:
        flow, seen, trust = tf.split(image_ops.enlarge(batch["flow"], HEAD_SIDE), [2, 1, 1], -1)
        has_flow = batch["has_flow"][:, None, None, None]
        seen = tf.where(has_flow, _clear_of_the_outline(seen), 1 - FAR_HALF)
        posed = image_ops.sample(scaled(batch["posed"]), places[synthetic:])
        parts.append((posed, flow + GRID, seen, tf.where(has_flow, tf.maximum(trust, 0.35), 0.0)))
    pictures, landings, seen, trust = (tf.concat(x, 0) for x in zip(*parts, strict=True))

    rgb, matte, inside = tf.split(pictures, [3, 1, 1], -1)
    in_frame = tf.reduce_all((places > -0.5) & (places < HEAD_SIDE - 0.5), -1, keepdims=True)
    inside = tf.cast((inside > 0.6) & in_frame, tf.float32) * _tight_crop(random, estimate)
    others = tf.roll(tf.concat([batch["frontal"][:synthetic], batch["posed"]], 0), 1, 0)
    replaced = random.chance(np.array(_NEW_BACKGROUND_SHARES, np.float32)[kind], size)
    rgb += replaced * (1 - matte) * (_background(random, others) - rgb)
    relit, blurred = _lighting(random, size), random.chance(blurred_share, size)
    rgb = _degraded(random, relit(rgb), blurred)
    told = estimate * (1 + np.where(kind == 0, 0.25, 0.1) * random(size))
    return Rendered(
        heads=tf.concat([rgb * inside, inside], -1),
        told_yaw_radians=tf.minimum(told[:, 0, 0, 0], math.pi / 2),
        yaw_radians=batch["yaw_degrees"][:, None, None, None] * (math.pi / 180),
        sharp=1 - blurred,
        matte=matte,
        inside=inside,
        flow=misaligned.undo(landings) - GRID,
        seen=seen,
        trust=trust,
        target=relit(target),
        alpha=alpha,
        known=tf.cast(known > 0.9, tf.float32),
        depth=depth,
    )


def scaled(pixels: tf.Tensor) -> tf.Tensor:
    """`Head.pixels` -> RGB in [-1, 1], and the matte and the inside in [0, 1]."""
    return tf.cast(pixels, tf.float32) * ([2 / 255] * 3 + [1 / 255] * 2) - [1, 1, 1, 0, 0]


def jitter(random: StatelessRandom, size: int) -> Callable[[tf.Tensor], tf.Tensor]:
    """A small change for up to `size` pictures. Without it, G fools the expert with speckles."""
    places = Similarity(0.035 * random(size), 1 + 0.04 * random(size), 2 * random(size, 2))(GRID)
    places = tf.where(random(size) > 0, image_ops.mirror(places), places)
    noise = 0.04 * random(size) * random(size, 3, HEAD_SIDE)
    return lambda x: image_ops.sample(x, places[: x.shape[0]]) + noise[: x.shape[0]]


def _misalignment(random: StatelessRandom, yaw: tf.Tensor, synthetic: np.ndarray) -> Similarity:
    """Landmarks err more the further a face is turned, and roll a real profile a little."""

    def error(channels: int = 1) -> tf.Tensor:
        both = random(len(synthetic), channels) + random(len(synthetic), channels)
        return both / 2 * (0.35 + 0.65 * tf.sin(yaw))

    roll = 0.06 * tf.sin(yaw) * synthetic.astype(np.float32)
    return Similarity(0.14 * error() - roll, 1 + 0.1 * error(), 7 * error(2))


def _clear_of_the_outline(seen: tf.Tensor) -> tf.Tensor:
    """Pixels just inside the far outline are dark or half background, so the seam avoids them.

    The far eye stays the photo's own while it can be seen: a mirrored one looks the other way.
    """
    padded = tf.pad(seen, [[0, 0], [0, 0], [4, 10], [0, 0]], "SYMMETRIC")
    clear = tf.nn.avg_pool2d(-tf.nn.max_pool2d(-padded, (1, 7), 1, "VALID"), (1, 9), 1, "VALID")
    return clear + FAR_EYE_NOSE_AND_MOUTH * (seen - clear)


def _tight_crop(random: StatelessRandom, yaw: tf.Tensor) -> tf.Tensor:
    """0 outside a photo that ends near the face, for some of the heads."""
    size, middle = yaw.shape[0], HEAD_EYES[0] + 13 * tf.sin(yaw)
    outside = (22 + 22 * random(size) > Y) | (150 + 16 * random(size) < Y)
    outside |= (middle - 66 + 18 * random(size) > X) | (middle + 68 + 16 * random(size) < X)
    return 1 - random.chance(_TIGHT_SHARE, size) * tf.cast(outside, tf.float32)


def _background(random: StatelessRandom, others: tf.Tensor) -> tf.Tensor:
    """An enlarged side of each of the other pictures, or a plain colour."""
    size = others.shape[0]
    middle = _MIDDLE + tf.concat([66 * tf.sign(random(size)), 50 * random(size)], -1)
    places = (0.3 + 0.15 * random(size)) * (GRID - _MIDDLE) + middle
    behind = image_ops.to_signed(image_ops.sample(others[..., :3], places))
    plain = 0.2 * random(size, 3) + 0.7 * random(size)
    return behind + random.chance(_PLAIN_SHARE, size) * (plain - behind)


def _lighting(random: StatelessRandom, size: int) -> Callable[[tf.Tensor], tf.Tensor]:
    """A gain, tint and gamma for up to `size` pictures. A high gamma darkens skin."""
    gain = tf.exp(0.15 * random(size) + 0.05 * random(size, 3))
    gamma, grey = tf.exp(0.05 + 0.3 * random(size)), random.chance(_GREY_SHARE, size)

    def relit(pictures: tf.Tensor) -> tf.Tensor:
        count, levels = pictures.shape[0], tf.maximum((pictures + 1) / 2, 1e-4)
        x = 2 * tf.minimum(gain[:count] * tf.exp(gamma[:count] * tf.math.log(levels)), 1) - 1
        return x + grey[:count] * (tf.reduce_mean(x, -1, keepdims=True) - x)

    return relit


def _degraded(random: StatelessRandom, pictures: tf.Tensor, blurred: tf.Tensor) -> tf.Tensor:
    """Some with noise, and some as blurred as small faces are once they have been enlarged."""
    size = pictures.shape[0]
    noisy = tf.maximum(blurred, random.chance(_NOISY_SHARE, size))
    pictures += 0.08 * noisy * random(size) * random(size, 1, HEAD_SIDE)
    return image_ops.blur(pictures, 0.01 + blurred * (0.5 + 1.5 * tf.abs(random(size))))

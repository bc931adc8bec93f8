"""The warp preset's losses on the generator's own outputs. docs/warp.md gives their weights.

A batch has its synthetic heads first, then those from a studio, and then the unpaired ones.
"""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from face_core.training.model import Logs
from face_data.faces.alignment import HEAD_SIDE
from face_data.media.image_ops import mirror, shrink
from fi_gan.warp.augmentation import Rendered
from fi_gan.warp.generator import Outputs
from fi_gan.warp.layers import move
from fi_gan.warp.regions import FACE, FAR_HALF, INNER_FACE, NEAR_CHEEK, SOLID

_FACE_WEIGHTS = (1 + 4 * FACE) / (1 + 4 * FACE).mean()
_HEAD_SHARE = 0.3  # Roughly, of the picture: a mean over the head is the picture's over this.

mean, stop = tf.reduce_mean, tf.stop_gradient


class HeadLosses:
    """Each public method is one loss, under the name that it is logged by."""

    def __init__(self, given: Rendered, outputs: Outputs, plain: tf.Tensor, meshed: int) -> None:
        """`plain` has a background colour for each head."""
        self.given, self.outputs, self._meshed = given, outputs, meshed
        self._size, self._paired = given.heads.shape[0], given.target.shape[0]
        self._synthetic = given.depth.shape[0]
        self._unpaired = self._from(self._paired)
        self._alpha = tf.sigmoid(outputs.alpha)
        self.fake = plain + self._alpha * (outputs.rgb - plain)
        self.truth = plain[: self._paired] + given.alpha * (given.target - plain[: self._paired])
        # The input's person and photo, at their frontal places.
        masks = tf.concat([given.matte * given.inside, given.inside], -1)
        self._person, self._present = tf.split(move(masks, outputs.flow, HEAD_SIDE), 2, -1)
        self._hidden = (1 - given.seen) * FAR_HALF
        # 1 up to 46 degrees, where the photo shows enough to be held to, and 0 from 60.
        self._moderate = tf.clip_by_value((1.05 - given.yaw_radians) / 0.25, 0, 1)

    def terms(self) -> Logs:
        losses = [self.pixel, self.alpha, self.matte, self.flow, self.flow_smoothness]
        losses += [self.paint_smoothness, self.hidden, self.keep, self.leak, self.colour]
        losses += [self.depth] if self._synthetic else []
        losses += [self.sym] if self._synthetic < self._size else []
        losses += [self.mirror] if self._meshed else []
        return {loss.__name__: loss() for loss in losses}

    def judged(self) -> tf.Tensor:
        """`fake`, for the experts and D_i. Without a target, they change only the face's inside.

        Left free, they have G paint the turned head's outline on the far side.
        """
        inner = INNER_FACE * (1 - self._moderate * (1 - self.given.seen))
        return stop(self.fake) + (1 - self._unpaired * (1 - inner)) * (self.fake - stop(self.fake))

    def pixel(self) -> tf.Tensor:
        """L_pixel, with the face counting five times. Two cameras' colours may differ."""
        known, error = self.given.known, rows(self.fake, 0, self._paired) - self.truth
        cast = _total(FACE * known * error) / (_total(FACE * known) + 1)
        error -= self._from(self._synthetic)[: self._paired] * self.given.alpha * cast
        return l1(_FACE_WEIGHTS * known * error)

    def alpha(self) -> tf.Tensor:
        """The target's outline, or without one the photo's own, moved and mirrored."""
        given, logits = self.given, self.outputs.alpha
        loss = mean(_entropy(rows(logits, 0, self._paired), given.alpha) * given.known)
        if self._paired < self._size:
            outline, present = (
                stop(x + self._hidden * (mirror(x) - x))[self._paired :]
                for x in (self._person, self._present)
            )
            usual = tf.reduce_sum(given.alpha * given.known, 0) / (
                tf.reduce_sum(given.known, 0) + 1e-3
            )
            wanted = tf.maximum(outline + (1 - present) * usual, SOLID)
            loss += mean(_entropy(rows(logits, self._paired, self._size), wanted))
        return loss + mean(tf.nn.softplus(-logits) * SOLID)

    def matte(self) -> tf.Tensor:
        side = self.outputs.matte.shape[1]
        wanted, inside = shrink(self.given.matte, side), shrink(self.given.inside, side)
        return mean(_entropy(self.outputs.matte, wanted) * inside)

    def depth(self) -> tf.Tensor:
        given, count = self.given, self._synthetic
        weights = (given.alpha * given.known)[:count] * (0.5 + 1.5 * FACE)
        return l1((rows(self.outputs.depth, 0, count) - given.depth) * weights)

    def flow(self) -> tf.Tensor:
        """The error in pixels, mostly where the head can be seen, summed over three sides."""
        given = self.given
        seen = given.seen + (1 - given.seen) * (0.02 + 0.1 * self._moderate)
        weights = given.trust * seen / _HEAD_SHARE
        return sum(
            l1(shrink(weights, x.shape[1]) * (x - shrink(given.flow, x.shape[1])))
            for x in self.outputs.flows
        )

    def flow_smoothness(self) -> tf.Tensor:
        """Second differences across, where a turn stretches evenly, and both kinds down."""
        down, across = (_differences(self.outputs.flows[-1], axis) for axis in (1, 2))
        return l1(_differences(across, 2)) + 0.6 * l1(down) + l1(_differences(down, 1))

    def paint_smoothness(self) -> tf.Tensor:
        """First differences of the paint and of the masks."""
        masks, loss = tf.concat([self.outputs.own, self.outputs.mirrored], -1), 0.0
        for axis in (1, 2):
            paint, mask = _differences(self.outputs.paint, axis), _differences(masks, axis)
            loss += l1(paint) + 2 * mean(paint * paint) + 0.3 * l1(mask) + 4 * mean(mask * mask)
        return loss

    def hidden(self) -> tf.Tensor:
        """What cannot be seen is not taken from the photo."""
        return 4 * mean(self.outputs.own * (self._hidden * stop(self._alpha)))

    def keep(self) -> tf.Tensor:
        """What can be seen stays the photo's own."""
        given, outputs = self.given, self.outputs
        head = tf.minimum(2 * given.trust + self._unpaired * stop(self._person), 1)
        visible = head * given.seen * self._moderate * given.sharp / _HEAD_SHARE
        return mean(visible * (tf.abs(outputs.rgb - outputs.moved) + 0.1 * (1 - outputs.own)))

    def mirror(self) -> tf.Tensor:
        """Without a target, what is hidden is the other side's mirror image."""
        opposite = mirror(stop(self._alpha))
        gap = tf.abs(self.outputs.rgb - stop(mirror(self.outputs.moved))) * opposite
        gap += 0.3 * tf.abs(self._alpha - opposite)
        weights = self._hidden * self._moderate * self._unpaired
        return mean(gap * weights) * 3 * self._size / self._meshed

    def leak(self) -> tf.Tensor:
        """No background is moved into the head."""
        background, outputs = 1 - self._person, self.outputs
        head = stop(self._alpha) * (1 - self._unpaired) + 4 * SOLID
        return mean(head * (outputs.own * background + outputs.mirrored * mirror(background)))

    def sym(self) -> tf.Tensor:
        """L_sym on real photos, as far as one half had to be guessed."""
        real = self._from(self._synthetic)
        guessed = (1 - tf.cos(self.given.yaw_radians)) * (real / real.mean())
        return l1((self.fake - mirror(self.fake)) * guessed)

    def colour(self) -> tf.Tensor:
        """The near cheek keeps its colour, whatever the light in the target."""
        change = self.outputs.rgb - stop(self.outputs.moved)
        return l1(_total(NEAR_CHEEK / NEAR_CHEEK.sum() * change))

    def _from(self, row: int) -> np.ndarray:
        """(n, 1, 1, 1): 1 from this row on."""
        return (np.arange(self._size) >= row).astype(np.float32)[:, None, None, None]


def cosine_distances(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    return 1 - tf.reduce_sum(unit(a) * unit(b), 1)


def perceptual(maps: Sequence[tf.Tensor], truths: Sequence[tf.Tensor]) -> tf.Tensor:
    """The mean absolute difference in each layer, over how much the batch's targets differ."""
    pairs = (
        (tf.cast(x, "float32"), tf.cast(y, "float32")) for x, y in zip(maps, truths, strict=True)
    )
    return mean([l1(x - y) / (l1(y - mean(y, 0)) + 1e-2 * l1(y) + 1e-6) for x, y in pairs])


def critic(reals: Sequence[tf.Tensor], fakes: Sequence[tf.Tensor]) -> tf.Tensor:
    """What D_i minimises: its cross-entropy, with its logits kept from growing."""
    logits = [*fakes, *(-x for x in reals)]
    return 2 * mean([mean(tf.nn.softplus(x) + 2e-3 * x * x) for x in logits])


def unit(vectors: tf.Tensor) -> tf.Tensor:
    return tf.math.l2_normalize(tf.cast(tf.reshape(vectors, (vectors.shape[0], -1)), tf.float32), 1)


def l1(x: tf.Tensor) -> tf.Tensor:
    return mean(tf.abs(x))


def rows(x: tf.Tensor, start: int, end: int) -> tf.Tensor:
    """By `split`, whose gradient is far cheaper on a CPU than a slice's."""
    return tf.split(x, [start, end - start, x.shape[0] - end])[1]


def _differences(x: tf.Tensor, axis: int) -> tf.Tensor:
    return tf.split(x, [1, -1], axis)[1] - tf.split(x, [-1, 1], axis)[0]


def _total(x: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(x, [1, 2], keepdims=True)


def _entropy(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    return tf.nn.softplus(logits) - logits * labels

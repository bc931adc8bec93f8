"""What every kind of recogniser is loaded as."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from face_data import sample_portrait
from face_data.faces import alignment
from face_data.faces.framings import PIXEL_RANGES, Framing

_CLEAR_LEAD, _LEAST_ROBUSTNESS = 1.15, 0.03


@dataclass(frozen=True)
class Recogniser:
    """A frozen network on (n, side, side, 3) float32 RGB. What a file does not say is None."""

    side: int
    embed: Callable[[np.ndarray], np.ndarray]  # May be called from many threads.
    # Differentiable: some of its layers' outputs, the embedding last.
    features: Callable[[tf.Tensor], Sequence[tf.Tensor]] | None
    crop: str | None = None  # A key of FRAMINGS.
    pixels: str | None = None  # A key of PIXEL_RANGES.
    # What brings each of `features` to the size that the paper's loss weights were set for.
    scales: Sequence[float] | None = None

    def embeddings(self, patches: np.ndarray, pixels: str) -> np.ndarray:
        """uint8 pictures, put into a range of PIXEL_RANGES -> (n, d) embeddings of unit length."""
        low, high = PIXEL_RANGES[pixels]
        output = self.embed(patches.astype(np.float32) * ((high - low) / 255) + low)
        return unit(output.reshape(len(patches), -1).astype(np.float32))

    def likeliest_pixels(self, framing: Framing) -> str | None:
        """Files do not record their pixel range. None if a trial cannot tell it.

        In the right range, a network still knows a face's mirror image when that is very dark, very
        bright or faded.
        """
        if self.pixels:
            return self.pixels
        points = alignment.FRONTAL_POINTS + alignment.MARGIN
        face = framing.cut(sample_portrait.crop(), points, self.side)
        faint = [0.15 * face[:, ::-1] + black for black in (0, 107, 216)]

        def robustness(pixels: str) -> float:
            plain, inverted, *others = self.embeddings(np.stack([face, face[::-1], *faint]), pixels)
            return float(np.nan_to_num(np.min((np.array(others) - inverted) @ plain)))

        *_, (second, _), (best, pixels) = sorted((robustness(x), x) for x in PIXEL_RANGES)
        return pixels if best > _CLEAR_LEAD * max(second, _LEAST_ROBUSTNESS) else None


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def of_keras(
    network: Callable[..., Sequence[tf.Tensor]], side: int, crop: str, scales: Sequence[float]
) -> Recogniser:
    """One of ours, which takes pixels in [-1, 1]."""
    spec = tf.TensorSpec((None, side, side, 3))
    embed = tf.function(lambda x: network(x)[-1], input_signature=[spec], autograph=False)
    return Recogniser(side, lambda x: embed(tf.constant(x)).numpy(), network, crop, "-1..1", scales)

"""The warp generator's maps, made ready to be enlarged into a portrait."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import alignment
from face_data.faces.alignment import HEAD_EYES, HEAD_SIDE
from face_data.faces.model import HeadMaps
from face_data.heads.labels import GRID, blurred
from frontalize import backgrounds

_MID_GREY = 127.5  # What the network sees outside the photo.
_LUMA = np.array([[0.299, 0.587, 0.114]], np.float32)
_FULL_COLOUR = 12  # A head whose channels differ by fewer levels gets less colour painted on it.
_OVERPAINTED = 4, 14  # Levels of fine paint over which the photo's detail fades out.
_SEAM_LIGHT, _SEAM_WIDTH = 3, 7  # Of Gaussians, in pixels.
_LEAST_BACKGROUND = 50  # Pixels.
_REPAINTED = 40  # Levels of paint at which a pixel counts as invented.
_ALPHA_STEEPNESS, _ALPHA_INSET = 3.5, 0.1  # In logits.
_ASIDE, _BELOW = np.abs(GRID[..., 0] - HEAD_EYES[0]), GRID[..., 1] - HEAD_EYES[1]
_FEATURES = np.clip(4 - 4 * np.hypot(_ASIDE / 30, (_BELOW - 22) / 32), 0, 1).astype(np.float32)
_CHEEKS = (np.abs(_ASIDE - 18) < 8) & (np.abs(_BELOW - 16) < 8)
# Beyond the ears and the neck.
_BESIDE = np.interp(_BELOW, [-20, 0, 25, 40, 55, 70], [56, 62, 60, 50, 46, 52], 99, 99) < _ASIDE
_SKIN_VARIANCE = 0.012  # Of the logarithms of the channels' ratios.


@dataclass(frozen=True)
class View:
    """The head's square at another size."""

    side: int
    raised: float = 0  # By this many of its own pixels.

    @property
    def zoom(self) -> float:
        return self.side / HEAD_SIDE

    @property
    def from_head(self) -> np.ndarray:
        return alignment.scaling(self.zoom) - [[0, 0, 0], [0, 0, self.raised]]

    def sharp(self, maps: np.ndarray) -> np.ndarray:
        return self._resized(maps, cv2.INTER_CUBIC)

    def smooth(self, maps: np.ndarray) -> np.ndarray:
        return self._resized(maps, cv2.INTER_LINEAR)

    def weighted(self, detail: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A 16-bit picture of this size, times (160, 160) weights from 0 to 1."""
        levels = cv2.cvtColor(cv2.convertScaleAbs(weights, alpha=255), cv2.COLOR_GRAY2RGB)
        return cv2.multiply(detail, self.smooth(levels).astype(np.int16), scale=1 / 255)

    def _resized(self, maps: np.ndarray, how: int) -> np.ndarray:
        size = self.side, self.side
        if not self.raised:
            return cv2.resize(maps, size, interpolation=how)
        return cv2.warpAffine(maps, self.from_head, size, None, how, cv2.BORDER_REPLICATE)


@dataclass(frozen=True)
class Layers:
    """Of the frontal head, at 160 px."""

    rgb: np.ndarray  # Near the outline, without the old background's colours.
    flow: np.ndarray
    alpha_logits: np.ndarray
    own_detail: np.ndarray  # How much of the photo's detail goes to each pixel,
    mirrored_detail: np.ndarray  # and how much of its mirror pixel's.
    seen: np.ndarray  # The share of each pixel that is the photo's own,
    mirrored: np.ndarray  # and the share that is mirrored.
    free: np.ndarray  # 1 where the photo's background can be used.
    impersonal: np.ndarray  # The same, up to the person's outline.

    @classmethod
    def of(cls, head: np.ndarray, maps: HeadMaps, strength: float) -> Layers:
        """At a `strength` of 0, they give back the head as it is."""
        inside = (head[..., 3] > 0).astype(np.float32)
        small, matte = head[..., :3].astype(np.float32), maps.matte[..., 0] * inside
        given = (small - _MID_GREY) * inside[..., None]
        paint = maps.rgb - _MID_GREY - _carried(given, maps.flow, maps.own, maps.mirrored)
        paint = strength * _no_more_colourful(paint, small, matte)
        flow, mirrored = strength * maps.flow, strength * maps.mirrored
        own = 1 + strength * (maps.own - 1)
        rgb = _MID_GREY + paint + _carried(given, flow, own, mirrored, cv2.INTER_CUBIC)
        alpha = strength * maps.alpha[..., 0] + (1 - strength) * matte
        logits = _ALPHA_STEEPNESS * (_logit(alpha) - _ALPHA_INSET)

        rgb += _seam_light(_moved(small, flow), own[..., 0], mirrored[..., 0], alpha)
        core = blurred(cv2.erode(_above(logits, 0), _disc(1)), 0.7) ** 2
        present = _moved(cv2.erode(inside, _disc(2)), flow)
        core *= np.maximum(blurred(np.maximum(present, present[:, ::-1]), 1.5) ** 2, _FEATURES)
        rgb = backgrounds.filled(rgb, np.maximum(core, 1 - strength))
        # Where the network has painted over something, its fine lines must not come back.
        fine = blurred(cv2.transform(np.abs(paint - blurred(paint, 2)), _LUMA), 1.5)
        wanted = 1 - _ramp(fine, *_OVERPAINTED)
        unpainted = 1 - _ramp(blurred(cv2.transform(np.abs(paint), _LUMA), 2), 0, 2 * _REPAINTED)
        own, mirrored = own[..., 0] * present, mirrored[..., 0] * present[:, ::-1]
        # Two sides' detail at half strength each would be a double exposure.
        lead = (own + mirrored) * own**2 / (own**2 + mirrored**2 + 1e-6)
        hole = strength * blurred(cv2.dilate(_above(matte, 0.18), _disc(4)), 1.5)
        free = (1 - np.minimum(2 * hole, 1)) * blurred(cv2.erode(inside, _disc(2)), 0.7) * inside
        impersonal = inside * (1 - matte) ** 8
        details = lead * wanted, (own + mirrored - lead) * wanted
        return cls(
            rgb, flow, logits, *details, own * unpainted, mirrored * unpainted, free, impersonal
        )

    def background(self, head: np.ndarray) -> np.ndarray:
        """The head's own, filled in. In a tight crop, the least like the person stands in."""
        known = self.free if self.free.sum() > _LEAST_BACKGROUND else self.impersonal
        return backgrounds.filled(head[..., :3].astype(np.float32), known)

    def alpha_at(self, view: View) -> np.ndarray:
        return 1 / (1 + cv2.exp(view.sharp(-self.alpha_logits)))

    def mirrored_skin(self) -> float:
        """How many mirrored pixels beside the head have its cheeks' colour, as a hand would."""
        red, green, blue = np.moveaxis(np.log(self.rgb.clip(0, 255) + 12), -1, 0)
        hues = np.dstack([red - green, green - blue, green / 4])
        gaps = np.square(hues[_BESIDE] - np.median(hues[_CHEEKS], 0)).sum(-1)
        mirrored = (self.mirrored * self.alpha_at(View(HEAD_SIDE)))[_BESIDE]
        return float(mirrored @ np.exp(-gaps / _SKIN_VARIANCE))

    def shares(self) -> np.ndarray:
        """(160, 160, 3): how much of each pixel is seen, mirrored and invented."""
        alpha = self.alpha_at(View(HEAD_SIDE))
        seen, mirrored = alpha * self.seen + (1 - alpha) * self.free, alpha * self.mirrored
        return np.dstack([seen, mirrored, 1 - seen - mirrored])


def _moved(maps: np.ndarray, flow: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
    return cv2.remap(maps, GRID + flow, None, how, borderMode=cv2.BORDER_REPLICATE)


def _carried(
    rgb: np.ndarray,
    flow: np.ndarray,
    own: np.ndarray,
    mirrored: np.ndarray,
    how: int = cv2.INTER_LINEAR,
) -> np.ndarray:
    """What the generator's output is, less its paint."""
    moved = _moved(rgb, flow, how)
    return own * moved + mirrored * moved[:, ::-1]


def _seam_light(
    moved: np.ndarray, own: np.ndarray, mirrored: np.ndarray, alpha: np.ndarray
) -> np.ndarray:
    """What spreads the step in light, where the photo's own side meets the mirrored one."""
    both_seen = own * own[:, ::-1] * alpha
    step = blurred((moved - moved[:, ::-1]) * both_seen[..., None], _SEAM_LIGHT)
    step /= blurred(both_seen, _SEAM_LIGHT)[..., None] + 1e-4
    spread = blurred(mirrored * alpha, _SEAM_WIDTH) / (blurred(alpha, _SEAM_WIDTH) + 1e-3)
    return (mirrored - spread)[..., None] * step


def _no_more_colourful(paint: np.ndarray, photo: np.ndarray, matte: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.mean(photo, (matte > 0.5).view(np.uint8))[:3]
    colour = min(np.ptp([red, green, blue]) / _FULL_COLOUR, 1)
    grey = cv2.transform(paint, _LUMA)[..., None]
    return grey + np.float32(colour) * (paint - grey)


def _logit(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(0.005, 0.995)
    return np.log(chances / (1 - chances))


def _above(maps: np.ndarray, level: float) -> np.ndarray:
    return (maps > level).astype(np.float32)


def _ramp(maps: np.ndarray, low: float, high: float) -> np.ndarray:
    return ((maps - low) / (high - low)).clip(0, 1)


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)

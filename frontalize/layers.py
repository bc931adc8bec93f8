"""The warp generator's maps, made ready to be enlarged into a portrait."""

from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces.alignment import HEAD_EYES, HEAD_SIDE
from face_data.faces.model import HeadMaps
from face_data.heads.labels import GRID, blurred
from frontalize import backgrounds
from frontalize.view import View

_MID_GREY = 127.5  # What the network sees outside the photo.
_LUMA = np.array([[0.299, 0.587, 0.114]], np.float32)
_FULL_COLOUR = 12  # A head whose channels differ by fewer levels gets less colour painted on it.
_OVERPAINTED = 4, 14  # Levels of fine paint over which the photo's detail fades out.
_SEAM_LIGHT, _SEAM_WIDTH = 3, 7  # Of Gaussians, in pixels.
_LEAST_BACKDROP = 50  # Pixels. With fewer, as in a tight crop, those next to the person count too.
_MIRRORED_BODY = 0.15, 0.35  # Shares of a half, over which all of it comes to be mirrored.
_REPAINTED = 40  # Levels of paint at which a pixel counts as invented.
_ALPHA_STEEPNESS, _ALPHA_INSET = 3.5, 0.1  # In logits.
_ASIDE, _BELOW = np.abs(GRID[..., 0] - HEAD_EYES[0]), GRID[..., 1] - HEAD_EYES[1]
_FEATURES = np.clip(4 - 4 * np.hypot(_ASIDE / 30, (_BELOW - 24) / 36), 0, 1).astype(np.float32)
# The matte often misses the gap under a turned chin, so there the background's colour counts too.
_THROAT = np.clip(4 - 4 * np.hypot(_ASIDE / 26, (_BELOW - 72) / 22), 0, 1).astype(np.float32)
_BODY = np.clip((_BELOW - 56) / 12, 0, 1)  # From the chin down.
_ABOVE_BODY = 1 - _BODY[..., None]
_CHEEKS = (np.abs(_ASIDE - 18) < 8) & (np.abs(_BELOW - 16) < 8)
# Beyond the ears and the neck.
_BESIDE = np.interp(_BELOW, [-20, 0, 25, 40, 55, 70], [56, 62, 60, 50, 46, 52], 99, 99) < _ASIDE
_SKIN_VARIANCE = 0.012  # Of the logarithms of the channels' ratios.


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
    free: np.ndarray  # 1 where the photo can stay as it is, behind the frontal head.
    background: np.ndarray  # The photo's, filled in where the person was.

    @classmethod
    def of(cls, head: np.ndarray, maps: HeadMaps, strength: float) -> Layers:
        """At a `strength` of 0, they give back the head as it is."""
        inside = (head[..., 3] > 0).astype(np.float32)
        small, matte = head[..., :3].astype(np.float32), maps.matte[..., 0] * inside
        given, within = (small - _MID_GREY) * inside[..., None], cv2.erode(inside, _disc(2))
        own, mirrored = maps.own[..., 0], maps.mirrored[..., 0]
        paint = maps.rgb - _MID_GREY - _mixed(_moved(given, maps.flow), own, mirrored)
        paint = strength * _no_more_colourful(paint, small, matte)
        flow, own, mirrored = strength * maps.flow, 1 + strength * (own - 1), strength * mirrored
        alpha = strength * maps.alpha[..., 0] + (1 - strength) * matte

        # What lies outside the photo is taken from the other side, if that lies inside.
        present = _moved(within, flow)
        swapped = np.minimum(2 * blurred((1 - present) * present[:, ::-1], 2), 1)
        swapped = np.maximum(swapped, _far_collar(mirrored)) * present[:, ::-1]
        taken = (own + mirrored)[:, ::-1]
        own, mirrored = own - swapped * own, mirrored + swapped * (taken - mirrored)
        alpha, paint = _mixed(alpha, 1 - swapped, swapped), _mixed(paint, 1 - swapped, swapped)

        moved = _moved(given, flow, cv2.INTER_CUBIC)
        rgb = _MID_GREY + paint + _mixed(moved, own, mirrored)
        rgb += _ABOVE_BODY * _seam_light(moved, own * present * (1 - _BODY), mirrored, alpha)
        logits = _ALPHA_STEEPNESS * (_logit(alpha) - _ALPHA_INSET)
        # Colours are filled in near the outline, and where the flow found background or nothing.
        hole = np.minimum(2 * blurred(cv2.dilate(_above(matte, 0.18), _disc(4)), 1.5), 1)
        usable = blurred(within, 0.7) * inside
        backdrop = usable * (1 - hole)
        backdrop = backdrop if backdrop.sum() > _LEAST_BACKDROP else inside * (1 - matte) ** 8
        behind = backgrounds.filled(small, backdrop)
        alike = 1 - _ramp(cv2.transform(cv2.absdiff(small, behind), _LUMA), 10, 30)
        gap = _THROAT * _moved(alike * (1 - cv2.erode(matte, _disc(6))), flow)
        strayed = 1 - _ramp(_moved(matte, flow) - gap, 0.3, 0.7)
        strayed = blurred(cv2.dilate(_mixed(strayed, own, mirrored), _disc(1)), 0.8).clip(0, 1)
        core = blurred(cv2.erode(_above(logits, 0), _disc(1)), 0.7) ** 2 * (1 - strayed) ** 2
        core = (
            np.maximum(core, 1 - strength) * blurred(np.maximum(present, present[:, ::-1]), 3) ** 6
        )
        core = np.maximum(core, _FEATURES)

        kept = 1 - strength * strayed * (1 - _FEATURES)
        own, mirrored = kept * own * present, kept * mirrored * present[:, ::-1]
        unpainted = 1 - _ramp(blurred(cv2.transform(np.abs(paint), _LUMA), 2), 0, 2 * _REPAINTED)
        free = usable * (1 - strength * hole)
        return cls(
            backgrounds.filled(rgb, core),
            flow,
            logits,
            *_detail_weights(paint, own, mirrored),
            own * unpainted,
            mirrored * unpainted,
            free,
            cv2.blendLinear(small, behind, free, 1 - free),
        )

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


def _mixed(maps: np.ndarray, own: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    shape = own.shape + (1,) * (maps.ndim - 2)
    return own.reshape(shape) * maps + mirrored.reshape(shape) * cv2.flip(maps, 1)


def _detail_weights(
    paint: np.ndarray, own: np.ndarray, mirrored: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """No ghosts: not of lines that were painted over, nor of two sides at half strength each."""
    fine = blurred(cv2.transform(np.abs(paint - blurred(paint, 2)), _LUMA), 1.5)
    total = (own + mirrored) * (1 - _ramp(fine, *_OVERPAINTED))
    lead = own**2 / (own**2 + mirrored**2 + 1e-6)
    return total * lead, total * (1 - lead)


def _far_collar(mirrored: np.ndarray) -> np.ndarray:
    """Where the far shoulder is mirrored, 1 on all of that half of the body.

    The body turns less than the head, so clothes match across a seam only in the very middle.
    """
    left, right = (x.sum() / (_BODY.sum() / 2) for x in np.hsplit(mirrored * _BODY, 2))
    across = (GRID[..., 0] - HEAD_EYES[0]) * np.sign(right - left)
    return _BODY * _ramp(across, -1, 2) * _ramp(np.abs(right - left), *_MIRRORED_BODY)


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

"""Make one portrait from several views of a person, so that less of it is invented."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from face_data.heads.labels import blurred
from frontalize.layers import Layers
from frontalize.portrait import Portrait
from frontalize.quality import Evidence
from frontalize.requests import Sighting
from frontalize.results import Result
from frontalize.view import View

_KEPT = 3  # Views of each side.
_FRONTAL_DEGREES = 15  # A view that is turned less has seen both sides.
_LEAST_QUALITY = 0.8  # Of a second view, beside the best. A worse one does more harm than good.
_FACE, _MOUTH = np.s_[56:128, 48:112], np.s_[102:124, 60:100]
_LEAST_FACE_AGREEMENT, _LEAST_MOUTH_AGREEMENT, _MAX_SKIN_GAP = 0.81, 0.74, 0.35


class Views:
    """The best few sightings from each side. Memory does not grow with how many are added."""

    def __init__(self) -> None:
        self._ranked: list[tuple[float, Sighting]] = []

    def add(self, sighting: Sighting, weight: float = 1) -> None:
        self._keep([(weight * Evidence.of(sighting).quality, sighting)])

    def join(self, other: Views) -> None:
        self._keep(other._ranked)

    @property
    def best(self) -> Sighting:
        return self._ranked[0][1]

    def fused(self, frontalize: Callable[[Sighting], Result | None]) -> Result | None:
        """The best view, with its hidden side from a view that saw that side and agrees with it."""
        results = ((quality, frontalize(sighting)) for quality, sighting in self._ranked)
        quality, best = next(((x, result) for x, result in results if result), (0, None))
        if not (best and best.head) or abs(best.yaw_degrees) <= _FRONTAL_DEGREES:
            return best
        for its_quality, sighting in self._ranked:
            wanted = sighting.yaw_degrees * best.yaw_degrees < 0
            other = (
                frontalize(sighting) if wanted and its_quality >= _LEAST_QUALITY * quality else None
            )
            if other and other.head and agree(best.head.layers, other.head.layers):
                head = FusedPortrait.of(best.head, other.head, its_quality / quality)
                return replace(best, frontal=head.face(), head=head, used=best.used + other.used)
        return best

    def _keep(self, more: list[tuple[float, Sighting]]) -> None:
        ranked = sorted(self._ranked + more, key=lambda pair: -pair[0])
        left, right = ([x for x in ranked if (x[1].yaw_degrees < 0) == side] for side in (1, 0))
        self._ranked = sorted(left[:_KEPT] + right[:_KEPT], key=lambda pair: -pair[0])


@dataclass(frozen=True)
class FusedPortrait(Portrait):
    unfused: Layers
    other: Portrait
    share: np.ndarray  # (160, 160): how much of each pixel is the other's.
    tint: tuple[float, ...]  # What brings the other's colours to this one's.

    @classmethod
    def of(cls, best: Portrait, other: Portrait, weight: float) -> FusedPortrait:
        mine, theirs = (blurred(x.layers.seen, 3) + 0.05 for x in (best, other))
        share = weight**2 * theirs / (mine + weight**2 * theirs)
        tint = (best.layers.rgb - other.layers.rgb)[_FACE].mean((0, 1)).tolist()
        own = best.surroundings, best.yaw_degrees, best.head, best.maps, best.strength, best.levels
        return cls(*own, best.layers, other, share, (*tint, 0))

    @functools.cached_property
    def layers(self) -> Layers:
        mine, theirs = self.unfused, self.other.layers
        mixed = {
            name: getattr(mine, name) + self.share * (getattr(theirs, name) - getattr(mine, name))
            for name in ("alpha_logits", "seen", "mirrored")
        }
        return replace(mine, **mixed)

    def person(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        mine, detail = super().person(view)
        theirs = cv2.add(self.other.person(view)[0], self.tint)
        return mine + view.weighted(theirs - mine, self.share), detail


def agree(a: Layers, b: Layers) -> bool:
    """Whether two frontal heads could be laid over each other without a ghost."""
    face, mouth, skin = agreement(a, b)
    return (
        face >= _LEAST_FACE_AGREEMENT and mouth >= _LEAST_MOUTH_AGREEMENT and skin <= _MAX_SKIN_GAP
    )


def agreement(a: Layers, b: Layers) -> tuple[float, float, float]:
    """The correlations of their faces and of their mouths, and the gap between their skins."""
    levels = [np.log(x.rgb.clip(0, 255).mean(-1) + 12) for x in (a, b)]
    one, other = (blurred(x, 1.2) - blurred(x, 5) for x in levels)
    face, mouth = (np.corrcoef(one[x].ravel(), other[x].ravel())[0, 1] for x in (_FACE, _MOUTH))
    return face, mouth, abs(float(np.median((levels[0] - levels[1])[_FACE])))

"""Make a portrait of any size from the warp generator's maps.

The network always sees 160 px. What that size loses of the photo is moved by the same flow and
added back, so that eyelashes, pores and single hairs are the photo's own.
"""

import enum
import functools
from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import alignment
from face_data.faces.alignment import FACE_EYES, FACE_SIDE, FACE_ZOOM, HEAD_EYES, HEAD_SIDE
from face_data.faces.model import HeadMaps
from face_data.faces.surroundings import Surroundings
from frontalize.backgrounds import PHOTO, TRANSPARENT, Background
from frontalize.layers import Layers
from frontalize.view import View

OWN_SIDES = 256, 1024  # The range of sizes that a portrait takes by itself.
# Up to the first, a face is left as it is. From the second, it is wholly the model's.
_FRONTAL_DEGREES = 4, 9
_PITCH_WEIGHT = 0.4  # A tilt is read less exactly than a turn, and shows less.


class Source(enum.IntEnum):
    """Where a portrait's pixel comes from."""

    SEEN = 0
    MIRRORED = 1
    INVENTED = 2


def strength(yaw_degrees: float, pitch_degrees: float) -> float:
    """How much of the model's change a face gets, from 0 to 1."""
    degrees = max(abs(yaw_degrees), _PITCH_WEIGHT * abs(pitch_degrees))
    return float(np.interp(degrees, _FRONTAL_DEGREES, (0, 1)))


@dataclass(frozen=True)
class Portrait:
    surroundings: Surroundings
    yaw_degrees: float  # That the head was cut for.
    head: np.ndarray  # The model's input.
    maps: HeadMaps
    strength: float
    levels: np.ndarray  # The colour matrix from the photo to `head`.

    @property
    def own_side(self) -> int:
        return int(np.clip(round(self.surroundings.own_side), *OWN_SIDES))

    def from_photo(self, view: View) -> np.ndarray:
        """The (2, 3) similarity from the photo's pixels to the view's, before the turn."""
        to_head = alignment.to_head(self.surroundings.points, self.yaw_degrees)
        return alignment.chained(to_head, view.from_head)

    def picture(self, side: int, background: Background = PHOTO) -> np.ndarray:
        """(side, side, 3) uint8, or 4 channels with a transparent background."""
        picture = self.composed(View(max(side, HEAD_SIDE)), background)
        return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)

    def face(self) -> np.ndarray:
        """The frontal 128 px face."""
        return face_of(self.composed(FACE_VIEW, PHOTO))

    def mask(self, side: int) -> np.ndarray:
        """(side, side) uint8: each pixel's `Source`."""
        return View(side).smooth(self.layers.shares()).argmax(-1).astype(np.uint8)

    @functools.cached_property
    def layers(self) -> Layers:
        return Layers.of(self.head, self.maps, self.strength)

    def composed(self, view: View, background: Background) -> np.ndarray:
        person, detail = self.person(view)
        return self.before(background, person, self.layers.alpha_at(view), view, detail)

    def person(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """The frontal head's colours, and the photo's detail. Both are 16-bit."""
        layers, large = self.layers, self.surroundings.cut(self.from_photo(view), view.side)
        large = cv2.transform(large, self.levels)
        detail = cv2.subtract(
            large, view.sharp(self.head[..., :3].astype(np.int16)), dtype=cv2.CV_16S
        )
        flow = view.smooth(layers.flow * view.zoom)
        flags = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP
        moved = cv2.remap(detail, flow, None, flags, borderMode=cv2.BORDER_REPLICATE)
        person = view.sharp(np.rint(layers.rgb).astype(np.int16))
        person += view.weighted(moved, layers.own_detail)
        person += view.weighted(cv2.flip(moved, 1), layers.mirrored_detail)
        return person, detail

    def before(
        self,
        background: Background,
        person: np.ndarray,
        alpha: np.ndarray,
        view: View,
        detail: np.ndarray,
    ) -> np.ndarray:
        if background == TRANSPARENT:
            return np.dstack([_bytes(person), cv2.convertScaleAbs(alpha, alpha=255)])
        if isinstance(background, tuple):
            behind = np.full(person.shape, background, np.uint8)
        else:
            free = self.layers.free
            filled = np.rint(self.layers.background).astype(np.int16)
            behind = _bytes(view.sharp(filled) + view.weighted(detail, free))
        return cv2.blendLinear(_bytes(person), behind, alpha, 1 - alpha)


# The head at the face's scale, moved so that the face lies at whole pixels in it.
_LEFT, _TOP = alignment.rescaled(np.array(HEAD_EYES), FACE_ZOOM) - FACE_EYES
FACE_VIEW = View(round(FACE_ZOOM * HEAD_SIDE), raised=True)


def face_of(picture: np.ndarray) -> np.ndarray:
    """The 128 px face in a picture of `FACE_VIEW`."""
    return picture[int(_TOP) :, round(_LEFT) :][:FACE_SIDE, :FACE_SIDE].copy()


def _bytes(pixels: np.ndarray) -> np.ndarray:
    return cv2.add(pixels, (0, 0, 0, 0), dtype=cv2.CV_8U)  # It rounds and clips.

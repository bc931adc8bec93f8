"""Follow faces from frame to frame, by where they are heading and by their colours."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from frontalize.fusion import Views
from frontalize.requests import Sighting

Box = tuple[int, int, int, int]

_MAX_GAP_SECONDS, _MAX_HIDDEN_SECONDS = 2, 6  # The second is for someone behind another face.
_HIDING = 1.5  # Within so many of its heights, a face can hide another.
# A face may be this many of its heights from where it was expected, and more for each second.
_REACH, _REACH_PER_SECOND = 0.7, 1.0
_SIZE_TOLERANCE, _COLOUR_TOLERANCE = 0.3, 0.45  # A ratio's logarithm, and a Hellinger distance.
_MAX_COST = 2.5
_CROWDED, _CROWDED_WEIGHT = 1.1, 0.6  # A face so many heights from another may be partly hidden.
_CUT_LEVELS, _CUT_SHARE, _CUT_COLOURS = 12, 0.5, 0.3


@dataclass(eq=False)
class Tracklet:
    """One unbroken appearance of a person."""

    colours: np.ndarray
    times: list[float] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    views: Views = field(default_factory=Views)
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    hidden_at: float = 0  # When another face last stood where this one should be.

    def survives(self, frame: Frame) -> bool:
        gap = frame.seconds - self.times[-1]
        expected = _place(self.boxes[-1])[0] + gap * self.velocity
        others = (_place(x.face.box) for x in frame.sightings)
        if any(np.linalg.norm(middle - expected) < _HIDING * height for middle, height in others):
            self.hidden_at = frame.seconds
        unexplained = frame.seconds - max(self.times[-1], self.hidden_at)
        return unexplained <= _MAX_GAP_SECONDS and gap <= _MAX_HIDDEN_SECONDS

    def cost(self, box: Box, colours: np.ndarray, seconds: float) -> float:
        (then, height), (now, new_height) = _place(self.boxes[-1]), _place(box)
        gap = seconds - self.times[-1]
        off = np.linalg.norm(now - then - gap * self.velocity) / height
        terms = (
            off / (_REACH + _REACH_PER_SECOND * gap),
            np.log(new_height / height) / (_SIZE_TOLERANCE * (1 + gap)),
            _distance(colours, self.colours) / _COLOUR_TOLERANCE,
        )
        return float(np.square(terms).sum())

    def extend(self, sighting: Sighting, colours: np.ndarray, seconds: float, alone: bool) -> None:
        if self.boxes:
            step = _place(sighting.face.box)[0] - _place(self.boxes[-1])[0]
            pull = 0.4 if len(self.boxes) > 1 else 1
            self.velocity += pull * (step / max(seconds - self.times[-1], 1e-3) - self.velocity)
        if alone:
            self.colours = 0.7 * self.colours + 0.3 * colours
        self.times.append(seconds)
        self.boxes.append(sighting.face.box)
        self.views.add(sighting, 1 if alone else _CROWDED_WEIGHT)


@dataclass(frozen=True)
class Frame:
    seconds: float
    thumbnail: np.ndarray
    sightings: list[Sighting]


def thumbnail(pixels: np.ndarray) -> np.ndarray:
    step = max(len(pixels) // 108, 1)
    return cv2.resize(pixels[::step, ::step], (48, 27), interpolation=cv2.INTER_AREA)


def tracklets(frames: Iterable[Frame]) -> Iterator[Tracklet]:
    """Each one as soon as it has ended."""
    alive, before = list[Tracklet](), None
    for frame in frames:
        cut = before is not None and _is_cut(before.thumbnail, frame.thumbnail)
        ended = [x for x in alive if cut or not x.survives(frame)]
        yield from ended
        alive, before = _matched([x for x in alive if x not in ended], frame), frame
    yield from alive


def _matched(alive: list[Tracklet], frame: Frame) -> list[Tracklet]:
    """With the frame's faces added to them, and a new one for each face that fits none."""
    boxes, colours = [x.face.box for x in frame.sightings], [*map(_colours, frame.sightings)]
    costs = np.full((len(boxes), len(alive)), float(_MAX_COST))
    for face, track in np.ndindex(costs.shape):
        costs[face, track] = min(
            alive[track].cost(boxes[face], colours[face], frame.seconds), _MAX_COST
        )
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    owners = {face: alive[track] for face, track in pairs if costs[face, track] < _MAX_COST}
    for face, sighting in enumerate(frame.sightings):
        if face not in owners:
            owners[face] = Tracklet(colours[face])
            alive.append(owners[face])
        middle, height = _place(boxes[face])
        near = sum(np.linalg.norm(_place(x)[0] - middle) < _CROWDED * height for x in boxes)
        owners[face].extend(sighting, colours[face], frame.seconds, near == 1)
    return alive


def _place(box: Box) -> tuple[np.ndarray, float]:
    return np.reshape(box, (2, 2)).mean(0), max(box[3] - box[1], 1)


def _colours(sighting: Sighting) -> np.ndarray:
    """A histogram of the skin and the hair, from the head's middle wherever the face points."""
    middle = round(80 - 22 * np.sin(np.radians(sighting.yaw_degrees)))
    return _histogram(sighting.face.crop[:130, middle - 36 : middle + 36])


def _histogram(pixels: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)
    counts = cv2.calcHist(
        [lab.clip((0, 96, 96), (255, 175, 175)).astype(np.uint8)],
        [0, 1, 2],
        None,
        [8, 10, 10],
        [0, 256, 96, 176, 96, 176],
    )
    return counts.ravel() / counts.sum()


def _distance(a: np.ndarray, b: np.ndarray) -> float:
    return float(cv2.compareHist(a, b, cv2.HISTCMP_HELLINGER))


def _is_cut(before: np.ndarray, after: np.ndarray) -> bool:
    """Most of the picture has changed, and not as in a pan, which keeps its colours."""
    changed = np.mean(cv2.absdiff(before, after).max(-1) > _CUT_LEVELS)
    return bool(
        changed > _CUT_SHARE and _distance(*map(_histogram, (before, after))) > _CUT_COLOURS
    )

"""Find faces with the three MTCNN networks (Zhang et al. 2016), largest faces first.

The `mtcnn` package supplies their weights. Its own driver runs eagerly, searches
every size every time and turns errors into "no faces", so the cascade is driven from here.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from face_data.faces import mtcnn_networks
from face_data.faces.alignment import transform
from face_data.media.pyramid import Pyramid

MIN_FACE_PIXELS = 20

_WINDOW, _STRIDE, _PAD = 12, 2, 4  # P-Net's window and step; the border added to each size.
_SIZE_STEP = 0.709
_MIN_FACE_SHARE = 1 / 100  # Of the longer side: it bounds the work on a very large picture.
_FIRST_SIZES, _LATER_SIZES = 6, 3
_THRESHOLDS = 0.5, 0.3, 0.4  # Lower than MTCNN's usual ones, which lose profiles.
_ROLLS_DEGREES, _ROLLED_SIDE, _ROLLED_THRESHOLD = (0, 30, -30), 200, 0.99
_MAX_PROPOSALS, _MAX_FACES, _CROWD = 512, 64, 32


@dataclass(frozen=True)
class Detection:
    box: np.ndarray  # Left, top, right, bottom, in pixels from the picture's corner.
    confidence: float
    points: np.ndarray  # (5, 2). On a profile they may face the wrong way.
    quarter_turns: int = 0  # Anticlockwise, that would make the face upright.

    @property
    def height(self) -> float:
        return float((self.box[2:] - self.box[:2])[1 - self.quarter_turns % 2])

    def moved(self, back: np.ndarray, turns: int = 0) -> Detection:
        """From a view that was rolled, shrunk or given quarter `turns`, to the picture."""
        middle = transform(back, (self.box[:2] + self.box[2:]) / 2 - 0.5) + 0.5
        half = np.roll(self.box[2:] - self.box[:2], turns) / 2 * np.hypot(*back[0, :2])
        box = np.concatenate([middle - half, middle + half])
        return Detection(box, self.confidence, transform(back, self.points), turns)


class Detector:
    def __init__(self) -> None:
        self._pnet, self._rnet, self._onet = map(mtcnn_networks.load, mtcnn_networks.NAMES)

    def search(self, pyramid: Pyramid, crowd: bool = False) -> Iterator[list[Detection]]:
        """Yield the faces in ever smaller bands of size. Each band costs more than the last.

        Only the likeliest candidates in a band are followed up; in a `crowd`, far more of them.
        """
        smallest = max(MIN_FACE_PIXELS, _MIN_FACE_SHARE * max(pyramid.width, pyramid.height))
        sizes, size = [], 1.1 * min(pyramid.width, pyramid.height)
        while size >= smallest:
            sizes.append(size)
            size *= _SIZE_STEP
        large, small = sizes[:_FIRST_SIZES], sizes[_FIRST_SIZES:]
        # P-Net can miss a profile at one size and see it at the next, so look in between as well.
        bands = [large, [size * _SIZE_STEP**0.5 for size in large]] if sizes else []
        bands += [small[i : i + _LATER_SIZES] for i in range(0, len(small), _LATER_SIZES)]
        for band in bands:
            yield self._cascade(pyramid, band, _CROWD if crowd else 1)
        for degrees in _ROLLS_DEGREES if sizes else ():
            yield self._search_rolled(pyramid, degrees)

    def sideways(self, pyramid: Pyramid) -> tuple[float, int]:
        """The best confidence in a face on its side or upside down, and its `quarter_turns`.

        It sees faces down to an eighth of the picture's shorter side.
        """
        small = _shrunk(pyramid)
        sizes = 1.1 * min(small.shape[:2]) * _SIZE_STEP ** np.arange(7)
        sizes, best = sizes[sizes >= MIN_FACE_PIXELS].tolist(), (0.0, 0)
        for turns in (1, 2, 3) if sizes else ():
            faces = self._cascade(Pyramid(small).turned(turns), sizes, 1)
            best = max([best, *((face.confidence, turns) for face in faces)])
        return best

    def confidence(self, pyramid: Pyramid, box: np.ndarray) -> float:
        """That there is a face in this box, or in one a little aside or of another size."""
        moves = np.array([[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]]) * (box[3] - box[1]) / 8
        boxes = np.vstack([square(box + np.tile(moves, 2), growth) for growth in (0.85, 1.1)])
        return float(self.scores(pyramid, boxes).max())

    def scores(self, pyramid: Pyramid, boxes: np.ndarray) -> np.ndarray:
        """O-Net's confidence in each of (n, 4) square boxes."""
        return self._onet(_patches(pyramid, boxes, 48))["scores"]

    def _search_rolled(self, pyramid: Pyramid, degrees: float) -> list[Detection]:
        """Large faces in a rolled copy with a margin: MTCNN misses tilted or cut profiles."""
        small, grey = _shrunk(pyramid), (128, 128, 128)
        size, scale = np.array(small.shape[1::-1]), small.shape[1] / pyramid.width
        margin = size.min() // 4
        matrix = cv2.getRotationMatrix2D((size / 2).tolist(), degrees, 1)
        matrix[:, 2] += margin
        view = Pyramid(cv2.warpAffine(small, matrix, size + 2 * margin, borderValue=grey))
        back = cv2.invertAffineTransform(matrix) / scale
        faces = self._cascade(view, list(1.3 * size.min() * 0.8 ** np.arange(8)), 1)
        return [face.moved(back) for face in faces if face.confidence >= _ROLLED_THRESHOLD]

    def _cascade(self, pyramid: Pyramid, sizes: list[float], breadth: int) -> list[Detection]:
        proposals = self._propose(pyramid, sizes)[: _MAX_PROPOSALS * breadth]
        return self._confirm(pyramid, self._refine(pyramid, proposals)[: _MAX_FACES * breadth])

    def _propose(self, pyramid: Pyramid, sizes: list[float]) -> np.ndarray:
        """Slide P-Net over one canvas that holds the picture once for each face size."""
        full = np.array([pyramid.width, pyramid.height])
        shapes = np.array([np.rint(full * _WINDOW / size) for size in sizes], int)
        tops = np.cumsum([0, *((shapes[:, 1] + 2 * _PAD + 1) // 2 * 2)])
        canvas = np.zeros((tops[-1], shapes[-1, 0] + 2 * _PAD, 3), np.uint8)
        for top, (width, height) in zip(tops, shapes, strict=False):
            small = pyramid.shrunk(width, height)
            padded = cv2.copyMakeBorder(small, _PAD, _PAD, _PAD, _PAD, cv2.BORDER_REPLICATE)
            canvas[top : top + padded.shape[0], : padded.shape[1]] = padded
        outputs = self._pnet(canvas[None])
        offsets, scores = outputs["offsets"][0], outputs["scores"][0]

        rows, columns = np.nonzero(scores > _THRESHOLDS[0])
        level = np.searchsorted(tops, rows * _STRIDE, "right") - 1
        corner = np.column_stack([columns * _STRIDE, rows * _STRIDE - tops[level]]) - _PAD
        inside = (corner + _WINDOW <= shapes[level] + _PAD).all(1)
        boxes = np.hstack([corner, corner + _WINDOW]) * np.tile(full / shapes[level], 2)
        boxes = _adjust(boxes, offsets[rows, columns])[inside]
        kept = _suppress(boxes, scores[rows, columns][inside], _THRESHOLDS[0], 0.6)
        return square(boxes[kept])

    def _refine(self, pyramid: Pyramid, boxes: np.ndarray) -> np.ndarray:
        if not len(boxes):
            return boxes
        outputs = self._rnet(_patches(pyramid, boxes, 24))
        kept = _suppress(boxes, outputs["scores"], _THRESHOLDS[1], 0.7)
        return square(_adjust(boxes, outputs["offsets"])[kept])

    def _confirm(self, pyramid: Pyramid, boxes: np.ndarray) -> list[Detection]:
        if not len(boxes):
            return []
        outputs = self._onet(_patches(pyramid, boxes, 48))
        offsets, shares, scores = outputs["offsets"], outputs["points"], outputs["scores"]
        corner, size = boxes[:, None, :2], boxes[:, None, 2:] - boxes[:, None, :2]
        points = corner + size * shares.reshape(-1, 2, 5).transpose(0, 2, 1) - 0.5
        boxes = _adjust(boxes, offsets)
        kept = _suppress(boxes, scores, _THRESHOLDS[2], 0.3)
        return [Detection(boxes[i], float(scores[i]), points[i]) for i in kept]


def square(boxes: np.ndarray, growth: float = 1) -> np.ndarray:
    """(n, 4) boxes -> squares about the same middles, `growth` times their longer sides."""
    middle = (boxes[:, :2] + boxes[:, 2:]) / 2
    half = growth * (boxes[:, 2:] - boxes[:, :2]).max(1, keepdims=True, initial=1) / 2
    return np.hstack([middle - half, middle + half])


def box_to_picture(box: np.ndarray, side: int) -> np.ndarray:
    """The (2, 3) similarity from the pixels of a patch to the square box that it shows."""
    step = (box[2] - box[0]) / side
    return np.array([[step, 0, box[0] + step / 2 - 0.5], [0, step, box[1] + step / 2 - 0.5]])


def quarter_turned(width: int, height: int, turns: int) -> np.ndarray:
    """The (2, 3) similarity from the pixels of `np.rot90(picture, turns)`, which has this size."""
    middle = (np.array([width, height]) - 1) / 2
    matrix = cv2.getRotationMatrix2D(middle.tolist(), -90 * turns, 1)
    matrix[:, 2] += middle[::-1] - middle if turns % 2 else 0
    return matrix


def _shrunk(pyramid: Pyramid) -> np.ndarray:
    scale = min(_ROLLED_SIDE / min(pyramid.width, pyramid.height), 1)
    return pyramid.shrunk(*(max(round(scale * x), 1) for x in (pyramid.width, pyramid.height)))


def _patches(pyramid: Pyramid, boxes: np.ndarray, side: int) -> np.ndarray:
    return np.stack([pyramid.patch(box_to_picture(box, side), side) for box in boxes])


def _adjust(boxes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return boxes + offsets * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def _suppress(boxes: np.ndarray, scores: np.ndarray, floor: float, overlap: float) -> np.ndarray:
    """Indices of the boxes above `floor` that no better box overlaps, best first."""
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return np.asarray(cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), floor, overlap), int)

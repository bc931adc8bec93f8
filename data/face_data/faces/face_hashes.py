"""Know a picture again by its aligned face, even after it was resized or encoded again."""

import base64
from collections.abc import Iterable

import cv2
import numpy as np

_BYTES = 32
# Copies of London's pictures differed in up to 20 bits, and other people's pictures in 37 or more.
_SAME_PICTURE_BITS = 28


def of(crop: np.ndarray) -> str:
    """A perceptual hash of a 160 px crop: the signs of its 16 x 16 lowest frequencies."""
    grey = cv2.cvtColor(crop[28:132, 28:132], cv2.COLOR_RGB2GRAY).astype(np.float32)
    frequencies = cv2.dct(cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA))
    return base64.b64encode(np.packbits(frequencies[:16, :16] > 0).tobytes()).decode()


class Known:
    def __init__(self, hashes: Iterable[str]) -> None:
        self._words = _words(hashes)

    def __len__(self) -> int:
        return len(self._words)

    def __contains__(self, face_hash: str) -> bool:
        differing = np.bitwise_count(self._words ^ _words([face_hash])).sum(1)
        return bool((differing <= _SAME_PICTURE_BITS).any())


def _words(hashes: Iterable[str]) -> np.ndarray:
    joined = b"".join(map(base64.b64decode, hashes))
    return np.frombuffer(joined, np.uint64).reshape(-1, _BYTES // 8)

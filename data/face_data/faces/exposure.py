"""Make a dark, faded or colourless picture look like those that the networks learned from."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

_THUMBNAIL = 96
_PERCENTILES = 0.5, 99.5
_LEAST_RANGE, _MAX_GAIN = 150, 16  # A picture whose levels span less is stretched.
_LEAST_HEAD_RANGE = 100
_ONE_HUE = 3  # Levels by which colours may depart from one ramp, in a grey or sepia picture.
_SKIN = np.array([[1.2], [0.85], [0.68]])
_LUMA = np.array([0.299, 0.587, 0.114])


def for_detection(picture: np.ndarray) -> np.ndarray:
    """The picture itself, if it needs nothing. No output takes its pixels from this copy."""
    size = _THUMBNAIL, _THUMBNAIL
    colours = cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    grey = colours @ _LUMA
    gain, low = _stretch(grey, _LEAST_RANGE)
    ramp = np.vander(grey / 255, 4)
    off_ramp = np.abs(colours - ramp @ np.linalg.lstsq(ramp, colours)[0]).max(1)
    one_hue = gain * np.percentile(off_ramp, 95) < _ONE_HUE
    if gain == 1 and not one_hue:
        return picture
    matrix = gain * np.column_stack([np.eye(3), np.full(3, -low)])
    return cv2.transform(picture, _SKIN * (_LUMA @ matrix) if one_hue else matrix)


def for_generator(head: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """A (160, 160, 4) head with its levels stretched if they need it, and what undoes that."""
    sample = head[::2, ::2]
    gain, low = _stretch(sample[sample[..., 3] > 0, :3] @ _LUMA, _LEAST_HEAD_RANGE)
    matrix = np.column_stack([np.diag([gain, gain, gain, 1]), [-gain * low] * 3 + [0]])
    return cv2.transform(head, matrix), lambda rgb: rgb / gain + low


def _stretch(grey: np.ndarray, least_range: float) -> tuple[float, float]:
    """A gain, and the level that becomes black."""
    low, high = np.percentile(grey, _PERCENTILES).tolist() if grey.size else (0, 255)
    return (min(255 / max(high - low, 1), _MAX_GAIN), low) if high - low < least_range else (1, 0)

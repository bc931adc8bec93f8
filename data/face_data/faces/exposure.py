"""Make a dark, faded or colourless picture look like those that the networks learned from."""

from collections.abc import Iterator

import cv2
import numpy as np

_THUMBNAIL = 64
_PERCENTILES = 0.5, 99.5
_LEAST_RANGE, _MAX_GAIN = 150, 16  # A picture whose levels span less is stretched.
_LEAST_HEAD_RANGE = 110
_ONE_HUE = 3  # Levels by which colours may depart from one ramp, in a grey or sepia picture.
_GREYS = np.linspace(0, 1, 256)[:, None]
# Two ways to make grey look like skin. Each shows MTCNN some profiles that the other does not.
_TINTS = _GREYS * (1.2, 0.85, 0.68), _GREYS * (1 + (1 - _GREYS) * (0.8, -0.15, -0.6))
_LUMA = np.array([0.299, 0.587, 0.114])


def for_detection(picture: np.ndarray) -> Iterator[np.ndarray]:
    """Copies to search in turn, or the picture itself. No output takes its pixels from them."""
    size = _THUMBNAIL, _THUMBNAIL
    colours = cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    grey = colours @ _LUMA
    low, high = np.percentile(grey, _PERCENTILES)
    gain, low = (
        (min(255 / max(high - low, 1), _MAX_GAIN), low) if high - low < _LEAST_RANGE else (1, 0)
    )
    ramp = np.vander(grey / 255, 4)
    fit = np.linalg.lstsq(ramp.T @ ramp, ramp.T @ colours)[0]
    one_hue = np.mean(gain * np.abs(colours.T - fit.T @ ramp.T).max(0) < _ONE_HUE) > 0.95
    matrix = gain * np.column_stack([np.eye(3), np.full(3, -low)])
    if one_hue:
        levels = cv2.transform(picture, np.tile(_LUMA @ matrix, (3, 1)))
        yield from (cv2.LUT(levels, cv2.convertScaleAbs(x[:, None], alpha=255)) for x in _TINTS)
    else:
        yield picture if gain == 1 else cv2.transform(picture, matrix)


def for_portrait(head: np.ndarray) -> np.ndarray:
    """The (3, 4) colour matrix that lifts a faint head until it can be seen. Others stay."""
    sample = head[::2, ::2]
    grey = sample[sample[..., 3] > 0, :3] @ _LUMA
    low, high = np.percentile(grey, _PERCENTILES) if grey.size else (0, 255)
    gain = np.clip(_LEAST_HEAD_RANGE / max(high - low, 1), 1, _MAX_GAIN)
    black = np.clip((low + high - gain * (high - low)) / 2, 0, 255 - gain * (high - low))
    return np.column_stack([gain * np.eye(3), np.full(3, black - gain * low)])

"""Sample the frames of a video, one at a time."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from face_data.base.errors import PictureError, UserError
from face_data.media import images

SUFFIXES = frozenset({".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts"})
SUFFIXES |= {".webm", ".wmv"}
# Not FFmpeg's playlist formats, by which a file could name other files or a server.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf"}


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not os.path.isdir(path)


def require_interval(seconds: float) -> None:
    if not 0 <= seconds < math.inf:
        raise UserError(f"every_seconds is {seconds}; it must be 0, for every frame, or more")


def frames(path: Path, every_seconds: float) -> Iterator[tuple[float, np.ndarray]]:
    """The first frame in each interval, upright, with its time in seconds from the start."""
    import av

    require_interval(every_seconds)
    interval, due = Fraction(str(every_seconds)), Fraction(0)
    try:
        with path.open("rb") as file, av.open(file, "r", container_options=_CONTAINERS) as video:
            stream = video.streams.best("video")
            if not isinstance(stream, av.VideoStream):
                raise PictureError("unreadable", "this file has sound, but no pictures")
            for time, frame in _timed(video, stream):
                if time >= due:
                    due = (time // interval + 1) * interval if interval else time
                    # Camcorders and DVDs store pixels that are not square.
                    width = round(frame.width * (stream.sample_aspect_ratio or 1))
                    images.require_size(width, frame.height)
                    pixels = frame.to_ndarray(format="rgb24", width=width)
                    yield float(time), np.rot90(pixels, round(frame.rotation / 90))
    except FileNotFoundError:
        raise PictureError("missing", "no such file or folder") from None
    except (av.FFmpegError, OSError) as error:
        raise PictureError("unreadable", f"cannot be read as a video: {error.strerror}") from None


def _timed(video: Any, stream: Any) -> Iterator[tuple[Fraction, Any]]:
    decoder = stream.codec_context
    images.require_size(decoder.width, decoder.height)
    decoder.thread_type = "AUTO"
    start, time, end = None, Fraction(0), Fraction(0)
    for frame in video.decode(stream):
        if frame.pts is not None:
            start = frame.pts if start is None else start
            time = (frame.pts - start) * stream.time_base
        end = time + (frame.duration or 0) * stream.time_base
        yield time, frame
    if start is None and not end:
        raise PictureError("unreadable", "none of this video's frames can be decoded")
    # FFmpeg takes the end of a truncated file for the end of the video.
    if (missing := _declared_seconds(video, stream) - end) > 1 + 0.05 * end:
        cause = (
            f"the file is cut short: about {missing:.0f} s are missing after {float(time):.1f} s"
        )
        raise PictureError("unreadable", cause)


def _declared_seconds(video: Any, stream: Any) -> float:
    if stream.duration:
        return float(stream.duration * stream.time_base)
    return (video.duration or 0) / 1e6 if len(video.streams) == 1 else 0

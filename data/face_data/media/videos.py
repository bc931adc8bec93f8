"""Sample the frames of a video, one at a time."""

import contextlib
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
# By their numbers in ITU-T H.273: PQ and HLG; BT.2020 and the two kinds of P3.
_HDR_TRANSFERS, _WIDE_PRIMARIES = (16, 18), (9, 11, 12)
_TO_SRGB = "out_transfer=iec61966-2-1:out_primaries=bt709:intent=relative_colorimetric"
_UNTURNED = np.eye(3, dtype=np.int32).tobytes()


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not os.path.isdir(path)


def require_interval(seconds: float) -> None:
    if not 0 <= seconds < math.inf:
        raise UserError(f"every_seconds is {seconds}; it must be 0, for every frame, or more")


def frames(path: Path, every_seconds: float) -> Iterator[tuple[float, np.ndarray]]:
    """The first frame in each interval, upright, with its time in seconds from the start."""
    require_interval(every_seconds)
    interval, due = Fraction(str(every_seconds)), Fraction(0)
    with _opened(path) as (video, stream):
        to_pixels = _Converter(stream)
        for time, frame in _timed(video, stream):
            if time >= due:
                due = (time // interval + 1) * interval if interval else time
                yield float(time), to_pixels(frame)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    """The file and its video stream. Whatever goes wrong in here is this file's fault alone."""
    import av

    try:
        with path.open("rb") as file, av.open(file, "r", container_options=_CONTAINERS) as video:
            stream = video.streams.best("video")
            if not isinstance(stream, av.VideoStream):
                raise PictureError("unreadable", "this file has sound, but no pictures")
            if not stream.codec_context:
                raise PictureError("unreadable", "its video is in a format that has no decoder")
            yield video, stream
    except FileNotFoundError:
        raise PictureError("missing", "no such file or folder") from None
    except PictureError:
        raise
    except Exception as error:  # Besides FFmpeg's own, PyAV raises many of Python's kinds.
        cause = getattr(error, "strerror", None) or error
        raise PictureError("unreadable", f"cannot be read as a video: {cause}") from None


class _Converter:
    """A stream's frames -> upright sRGB pixels."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._graphs = stream, dict[tuple[Any, ...], Any]()

    def __call__(self, frame: Any) -> np.ndarray:
        # Camcorders and DVDs store pixels that are not square.
        width = round(frame.width * (self._stream.sample_aspect_ratio or 1))
        images.require_size(width, frame.height)
        matrix = np.frombuffer(frame.side_data.get("DISPLAYMATRIX") or _UNTURNED, np.int32)
        if frame.color_trc in _HDR_TRANSFERS or frame.color_primaries in _WIDE_PRIMARIES:
            frame = self._in_srgb(frame)
        pixels = frame.to_ndarray(format="rgb24", width=width)
        # The matrix shows (x, y) at (a x + c y, b x + d y), and may mirror as well as turn.
        a, b, _, c, d = matrix[:5].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]

    def _in_srgb(self, frame: Any) -> Any:
        import av.filter

        if (kind := (frame.width, frame.height, frame.format.name)) not in self._graphs:
            graph = self._graphs[kind] = av.filter.Graph()
            source = graph.add_buffer(None, *kind, time_base=self._stream.time_base)
            filters = graph.add("scale", _TO_SRGB), graph.add("format", "rgb24")
            graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
        self._graphs[kind].push(frame)
        return self._graphs[kind].pull()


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

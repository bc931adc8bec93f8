"""Draw the way from a face to its mirror image: as the paper's Figure 2, and as an animation."""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import tensorflow as tf
from PIL import Image, ImageDraw
from tqdm import tqdm

from began_slerp.inversion import slerp
from began_slerp.inversion.pipeline import Pipeline
from face_core import exports
from face_core.nn import devices
from face_data.faces.alignment import FACE_SIDE
from face_data.sampling.unpaired import Faces
from frontalize.batch import Job, Style
from frontalize.pipeline import Frontalizer
from frontalize.records import Record
from frontalize.results import Result

YAW_RANGE_DEGREES = 20, 60

_CAPTION = 16
_STRIPS_PER_FIGURE = 10
_FRAME_MILLISECONDS = 120


def interpolator(pipeline: Pipeline, frames: int = slerp.FRAMES) -> Frontalizer:
    """A frontalizer whose results hold every frame: `frontal` is (frames, 128, 128, 3)."""
    times = slerp.frame_times(frames)
    model = exports.live(lambda *faces: pipeline.frames(Faces(*faces), tf.constant(times)))
    return Frontalizer(model, batch_size=devices.inference_batch_size())


def draw(paths: Iterable[Path], output_dir: Path, interpolator: Frontalizer) -> list[Record]:
    """Write NAME.png and NAME.gif for each photo, and all strips together as figure_2.png."""
    job, strips = Job(paths, output_dir), list[np.ndarray]()
    low, high = YAW_RANGE_DEGREES

    def watch(photo: Path, target: Path, result: Result) -> None:
        if not low <= (yaw := round(abs(result.yaw_degrees))) <= high:
            text = f"turned by {yaw} degrees; the method is meant for {low} to {high}"
            tqdm.write(f"warning: {photo}: {text}", sys.stderr)
        strips.append(_strip(result))
        there_and_back = [*result.frontal, *result.frontal[-2:0:-1]]
        animation = job.folder.claim(target.relative_to(output_dir).with_suffix(""), ".gif")
        job.folder.animate(animation, there_and_back, _FRAME_MILLISECONDS)
        if len(strips) == _STRIPS_PER_FIGURE:
            _write_figure(job, strips)

    with job.started(interpolator, Style("strip", None, _strip, watch)) as run:
        records = list(run)
        _write_figure(job, strips)
    return records


def _strip(result: Result) -> np.ndarray:
    """The face, the frames with their nominal angles, and the mirrored face."""
    tiles = [result.aligned, *result.frontal, result.aligned[:, ::-1]]
    degrees = slerp.frame_degrees(result.yaw_degrees, len(result.frontal))
    strip = Image.new("RGB", (len(tiles) * FACE_SIDE, FACE_SIDE + _CAPTION), "white")
    strip.paste(Image.fromarray(np.hstack(tiles)))
    pen = ImageDraw.Draw(strip)
    for index, caption in enumerate(["photo", *(f"{x:+.0f}°" for x in degrees), "mirrored"]):
        pen.text(((index + 0.5) * FACE_SIDE, FACE_SIDE + 3), caption, "black", anchor="mt")
    return np.asarray(strip)


def _write_figure(job: Job, strips: list[np.ndarray]) -> None:
    if strips:
        job.folder.write(job.folder.claim(Path("figure_2")), np.vstack(strips))
        strips.clear()

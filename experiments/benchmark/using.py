"""The Python calls that take photos. Each imports what it needs, so that the suite stays small."""

import dataclasses
import functools
import tempfile
from pathlib import Path

import numpy as np

import frontalize
from face_data.faces import alignment
from face_data.media import images
from frontalize import models, outputs
from frontalize.picture_options import PictureOptions

from .measure import Figures, seconds


def frontalizing(folder: Path, crop: str) -> Figures:
    photos, frontalizer = list(images.find(folder)), frontalize.load()
    found = zip(photos[:40], frontalizer.many(photos[:40]), strict=True)
    usable = [photo for photo, result in found if not isinstance(result, Exception)]
    render = PictureOptions(crop).render

    def in_a_folder() -> None:
        with tempfile.TemporaryDirectory() as output:  # A rerun into one folder would skip all.
            frontalize.run(folder, output, frontalizer=frontalizer, crop=crop)

    picture = render(frontalizer(usable[0]))
    return {
        "ms in a folder": 1000 * seconds(in_a_folder, 2) / len(photos),
        "ms a call": 1000 * seconds(lambda: [render(frontalizer(x)) for x in usable]) / len(usable),
        "ms to encode": 1000 * seconds(lambda: outputs.encode(picture), 3),
        "px": len(picture),
    }


def stock(folder: Path) -> Figures:
    """Detection alone, of decoded pictures, by the `mtcnn` package's own driver."""
    from mtcnn import MTCNN

    pictures, detector = [*map(images.read, images.find(folder))], MTCNN()
    time = seconds(lambda: [*map(detector.detect_faces, pictures)], 3)
    return {"ms a photo": 1000 * time / len(pictures)}


def preparing(folder: Path, output: Path) -> Figures:
    from face_data.prepared.build import prepare

    return {"s": seconds(lambda: prepare("folder", folder, output, labeller=models.labeller()))}


def fitting(folder: Path, fit: str, precision: str) -> Figures:
    """Every pixel counts alike here, so that the fits' errors can be compared."""
    import tensorflow as tf

    from began_slerp import loading
    from began_slerp.inversion.pipeline import Pipeline
    from began_slerp.settings import FITS
    from face_core.nn import devices
    from face_data.faces import FaceFinder
    from face_data.sampling.unpaired import Faces

    found = list(map(FaceFinder(), images.find(folder)))
    pixels = alignment.centre(np.stack([face.crop for face in found]))
    faces = Faces(tf.constant(pixels), tf.constant([face.yaw_degrees for face in found]))
    how = dataclasses.replace(FITS[fit], background_weight=1.0)
    pipeline = Pipeline(loading.load(None, precision)[0], how)
    run = functools.cache(
        functools.partial(devices.compiled(pipeline.fit).get_concrete_function(faces), faces)
    )
    time = seconds(lambda: run().errors.numpy()) / len(found)
    return {
        "s a face": time,
        "steps": float(np.mean(run().steps)),
        "error": float(np.mean(run().errors)),
    }


def evaluating(london: Path, output: Path, judge: str) -> Figures:
    from face_eval.evaluation import evaluate
    from face_eval.options import Options

    options = Options("london", london, judge, cache=output / "cache")
    return {
        name: seconds(functools.partial(evaluate, options, "shipped", output / name))
        for name in ("s", "s with the cache")
    }

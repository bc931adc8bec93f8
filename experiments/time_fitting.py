"""Time BEGAN's fast fit against the paper's, with the shipped weights, on one batch of photos.

python experiments/time_fitting.py PHOTO...

All count every pixel alike here, so that their errors can be compared.
"""

from __future__ import annotations

import dataclasses
import time

import numpy as np
import tensorflow as tf

from began_slerp import trained
from began_slerp.pipeline import Pipeline
from began_slerp.settings import FITS
from face_core import compute
from face_data import alignment, cli, pictures
from face_data.faces import FaceFinder
from face_data.singles import Faces


def main(photos: list[str]) -> None:
    finder, (networks, _) = FaceFinder(), trained.load()
    found = [finder(pictures.read(photo)) for photo in photos]
    pixels = alignment.centre(np.stack([face.crop for face in found]))
    faces = Faces(tf.constant(pixels), tf.constant([face.yaw_degrees for face in found]))
    fits = FITS | {"fast, never stopping early": dataclasses.replace(FITS["fast"], tolerance=0.0)}
    for name, how in fits.items():
        pipeline = Pipeline(networks, dataclasses.replace(how, background_weight=1.0))
        fit = compute.compiled(pipeline.fit).get_concrete_function(faces)
        start = time.perf_counter()
        _, errors, steps = map(np.array, fit(faces))
        seconds = (time.perf_counter() - start) / len(photos)
        print(
            f"{name}: {seconds:.2f} s a face, error {errors.mean():.4f}, {steps.mean():.0f} steps"
        )


if __name__ == "__main__":
    cli.run(main, takes_paths=True)

"""Time a folder of photos, files in to files out, against the stock `mtcnn` package's driver.

python experiments/time_frontalize.py FOLDER

The baseline takes one photo at a time through stock detection and then the same generator.
Loading is timed apart.
"""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import frontalize
from face_data import alignment, cli, pictures


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(folders: list[str]) -> None:
    photos = [photo for folder in folders for photo in pictures.find(Path(folder))]
    start = time.perf_counter()
    frontalizer = frontalize.load()
    frontalizer(photos[0])
    print(f"loading, with the first photo: {time.perf_counter() - start:.1f} s")
    from mtcnn import MTCNN

    stock = MTCNN()
    stock.detect_faces(pictures.read(photos[0]))

    def baseline(output: str) -> None:
        for photo in photos:
            picture = pictures.read(photo)
            for face in stock.detect_faces(picture)[:1]:
                points = np.array(list(face["keypoints"].values()), float)
                crop = alignment.centre(alignment.warp(picture, alignment.to_crop(points, 0)))
                frontal = frontalizer.model(crop[None], np.zeros(1, np.float32))[0]
                Image.fromarray(frontal).save(Path(output, f"{photo.stem}.png"))

    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        ways: dict[str, Callable[[], object]] = {
            "a folder": lambda: frontalize.run(photos, ours, frontalizer=frontalizer),
            "one call a photo": lambda: [frontalizer(photo) for photo in photos],
            "stock mtcnn": lambda: baseline(theirs),
        }
        for name, work in ways.items():
            print(f"{name}: {1000 * _seconds(work) / len(photos):.0f} ms a photo")


if __name__ == "__main__":
    cli.run(main, takes_paths=True)

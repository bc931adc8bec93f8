"""The benchmark's inputs, made from a folder of small photos."""

import itertools
import random
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from face_data.media import images


def links(photos: Path, folder: Path, count: int) -> Path:
    """A folder with a seeded sample of the photos, repeated if there are too few."""
    if not folder.exists():
        folder.mkdir()
        found = list(images.find(photos))
        random.Random(0).shuffle(found)
        for number, path in zip(range(count), itertools.cycle(found)):
            (folder / f"{number:06d}{path.suffix}").symlink_to(path.absolute())
    return folder


def mixed(photos: Path, folder: Path) -> Path:
    """Of each eight photos, one is grey, one on its side, one without a face, and one a crowd."""
    folder.mkdir()
    pictures, random = [*map(images.read, images.find(photos))], np.random.default_rng(0)
    for number, picture in enumerate(pictures):
        size = picture.shape[1::-1]
        match number % 8:
            case 1:
                picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
            case 3:
                picture = np.rot90(picture)
            case 5:  # Its own colours and edges, in tiles that are far smaller than its face.
                tiles = cv2.resize(picture, (480, 480)).reshape(20, 24, 20, 24, 3).swapaxes(1, 2)
                tiles = random.permutation(tiles.reshape(-1, 24, 24, 3)).reshape(tiles.shape)
                picture = tiles.swapaxes(1, 2).reshape(480, 480, 3)
            case 7:
                small = [cv2.resize(pictures[i], (200, 200)) for i in range(number - 9, number)]
                picture = np.vstack([np.hstack(small[i : i + 3]) for i in (0, 3, 6)])
        Image.fromarray(picture).resize(size).save(folder / f"{number:06d}.jpg", quality=92)
    return folder


def like_celeba(photos: Path, folder: Path, count: int) -> Path:
    """Pictures of CelebA's size, which `prepare` crops without detection, and so quickly."""
    folder.mkdir()
    for path in itertools.islice(images.find(photos), 100):
        Image.fromarray(images.read(path)).resize((178, 218)).save(folder / f"{path.stem}.jpg")
    return links(folder, folder.with_name(f"{folder.name}-links"), count)


def phone_photos(photos: Path, folder: Path, side: int, count: int = 24) -> Path:
    """Each photo enlarged to `side` within 12 megapixels, with grain that makes a 3 MB JPEG."""
    folder.mkdir()
    grain = np.random.default_rng(0).normal(0, 5, (3000, 4000, 1)).astype(np.int16)
    for path in itertools.islice(images.find(photos), count):
        across, down = (4000 - side) // 2, (3000 - side) // 2
        large = cv2.resize(images.read(path), (side, side), interpolation=cv2.INTER_CUBIC)
        large = cv2.copyMakeBorder(large, down, down, across, across, cv2.BORDER_REPLICATE)
        pixels = (large + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"{path.stem}.jpg", quality=90)
    return folder


def video(photos: Path, path: Path, seconds: int) -> Path:
    """720p at 25 frames a second, with another photo in each second."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 25, {"preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = 1280, 720
        for _, photo in zip(range(seconds), itertools.cycle(images.find(photos))):
            scene = np.pad(cv2.resize(images.read(photo), (720, 720)), [(0, 0), (0, 560), (0, 0)])
            for step in range(25):
                frame = Image.fromarray(np.roll(scene, 4 * step, 1))
                file.mux(stream.encode(av.VideoFrame.from_image(frame)))
        file.mux(stream.encode())
    return path

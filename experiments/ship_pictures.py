"""Draw the manual's pictures, all from the public-domain sample portrait.

python experiments/ship_pictures.py
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image

import frontalize
from face_data.base import cli, quiet_import
from face_data.media import images
from frontalize import demo

_DOCS, _SIDE = Path(__file__).parents[1] / "docs", 240


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from face_data import sample_portrait

    frontalizer, photo = frontalize.load(), images.read(demo.PHOTO)
    result = frontalizer(photo)
    turned = [sample_portrait.turned(yaw, _SIDE) for yaw in (15, 30, 45, 60)]
    rows = {
        "demo": [[photo, result.portrait(len(photo))]],
        "yaws": [turned, [frontalizer(x).portrait(_SIDE) for x in turned]],
        "backgrounds": [[result.portrait(_SIDE, x) for x in ("photo", "white", "#2e6b4f")]],
    }
    for name, pictures in rows.items():
        Image.fromarray(np.vstack([*map(np.hstack, pictures)])).save(_DOCS / f"{name}.png")


if __name__ == "__main__":
    cli.run(main)

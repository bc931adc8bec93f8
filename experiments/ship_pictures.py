"""Draw the manual's pictures, all from the public-domain sample portrait.

python experiments/ship_pictures.py
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import frontalize
from face_data.base import cli, quiet_import
from face_data.media import images
from frontalize import demo
from frontalize.portrait import Portrait

_DOCS, _SIDE = Path(__file__).parents[1] / "docs", 240
_BOX = {"boxstyle": "round,pad=0.5", "facecolor": "#e8eef7", "edgecolor": "#44546a"}


def draw_generator(portrait: Portrait) -> None:
    """The network's parts, above what it gives for one head."""
    figure = Figure((11, 5))
    axes = figure.add_axes(
        (0, 0, 1, 1), xlim=(0, 11), ylim=(0, 5), frame_on=False, xticks=[], yticks=[]
    )

    def picture(x: float, y: float, pixels: np.ndarray, title: str, colours: str = "gray") -> None:
        axes.imshow(pixels, colours, extent=(x - 0.7, x + 0.7, y - 0.7, y + 0.7))
        axes.text(x, y - 0.8, title, ha="center", va="top")

    def arrow(start: tuple[float, float], end: tuple[float, float], bend: float = 0) -> None:
        style = {"arrowstyle": "->", "color": "#44546a", "connectionstyle": f"arc3,rad={bend}"}
        axes.annotate("", end, start, arrowprops=style)

    maps = portrait.maps
    picture(0.95, 3.7, portrait.head[..., :3], "Head, 160 px")
    parts = "Encoder\n80 to 10 px", "Feature mapping\n(FI-GAN's Eq. 1)", "Decoder\n10 to 80 px"
    for x, part in zip((3, 5.5, 8), parts, strict=True):
        axes.text(x, 3.7, part, ha="center", va="center", bbox=_BOX)
    for start, end in ((1.7, 2.45), (3.55, 4.8), (6.2, 7.45)):
        arrow((start, 3.7), (end, 3.7))
    arrow((3, 4), (8, 4), -0.2)
    axes.text(5.5, 4.6, "Feature maps, moved by the flow, and their mirror images", ha="center")
    outputs = [
        (maps.flow[..., 0], "Flow, sideways", "coolwarm"),
        (maps.own[..., 0] * maps.alpha[..., 0], "Own pixels", "gray"),
        (maps.mirrored[..., 0] * maps.alpha[..., 0], "Mirrored pixels", "gray"),
        (maps.alpha[..., 0], "Alpha", "gray"),
        (maps.depth[..., 0], "Depth", "viridis"),
    ]
    for place, output in enumerate(outputs):
        picture(0.95 + 1.7 * place, 1.25, *output)
        arrow((0.95 + 1.7 * place, 2.4), (0.95 + 1.7 * place, 1.98))
    axes.plot([8, 8, 0.95], [3.4, 2.4, 2.4], color="#44546a", linewidth=1)
    arrow((8.55, 1.25), (9.25, 1.25))
    picture(10, 1.25, portrait.picture(_SIDE), "Portrait, any size")
    axes.set(xlim=(0, 11), ylim=(0, 5))
    figure.savefig(_DOCS / "generator.png", dpi=90)


def draw_strip() -> None:
    from began_slerp import loading
    from began_slerp.inversion import strips
    from began_slerp.inversion.pipeline import Pipeline
    from began_slerp.settings import FITS

    interpolator = strips.interpolator(Pipeline(loading.load()[0], FITS["fast"]))
    with tempfile.TemporaryDirectory() as folder:
        strips.draw([demo.PHOTO], Path(folder), interpolator)
        shutil.copy(Path(folder, "figure_2.png"), _DOCS / "strip.png")


def main(_: list[str]) -> None:
    quiet_import.import_tensorflow()
    from face_data import sample_portrait

    frontalizer, photo = frontalize.load(), images.read(demo.PHOTO)
    result = frontalizer(photo)
    turned = [sample_portrait.turned(yaw, _SIDE) for yaw in (15, 30, 45, 60)]
    views = [sample_portrait.turned(yaw, _SIDE) for yaw in (-45, 45)]
    fused = frontalizer.fuse(views)
    assert len(fused.used) == 2
    rows = {
        "demo": [[photo, result.portrait(len(photo))]],
        "yaws": [turned, [frontalizer(x).portrait(_SIDE) for x in turned]],
        "backgrounds": [[result.portrait(_SIDE, x) for x in ("photo", "white", "#2e6b4f")]],
        "fusion": [[*views, *(x.portrait(_SIDE) for x in (*map(frontalizer, views), fused))]],
    }
    for name, pictures in rows.items():
        Image.fromarray(np.vstack([*map(np.hstack, pictures)])).save(_DOCS / f"{name}.png")
    assert result.head
    draw_generator(result.head)
    draw_strip()


if __name__ == "__main__":
    cli.run(main)

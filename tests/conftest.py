"""Fixtures. Real faces come from FACE_TEST_ASSETS or ../shared; without them those tests skip."""

import os
import subprocess
import sys
import zipfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pi_heif
import pillow_heif
import pytest
from PIL import Image

import frontalize
from face_data.base import quiet_import

quiet_import.import_tensorflow()
pillow_heif.register_heif_opener()  # For its writer,
pi_heif.register_heif_opener()  # while reading stays the product's own.

ROOT = Path(__file__).parent.parent
ASSETS = Path(os.environ.get("FACE_TEST_ASSETS", ROOT.parent / "shared"))


@pytest.fixture(scope="session")
def asset():
    def find(name):
        if not (ASSETS / name).exists():
            pytest.skip(f"needs {name}, which is not distributed; see WORKSPACE.md")
        return ASSETS / name

    return find


@pytest.fixture(scope="session")
def london(asset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    with zipfile.ZipFile(asset("data/london.zip")) as archive:
        archive.extractall(folder)
    return folder / "london"


@pytest.fixture(scope="session")
def python():
    """Run Python in a new process and check its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def frontalizer():
    return frontalize.load()


@pytest.fixture(scope="session")
def finder(frontalizer):
    return frontalizer.finder


@pytest.fixture(scope="session")
def photo():
    from face_data import sample_portrait

    return sample_portrait.photo()


@pytest.fixture(scope="session")
def crop(finder, photo):
    return finder(photo).crop


@pytest.fixture(scope="session")
def tints():
    from face_data import sample_portrait

    return sample_portrait.TintedCorpus()


@pytest.fixture(scope="session")
def landscape():
    """Sky, hills and rough ground."""
    random = np.random.default_rng(0)
    rows, columns = np.mgrid[:360, :540]
    ground = rows > 170 + 40 * np.sin(columns / 60) + 15 * np.sin(columns / 17)
    rough = np.asarray(Image.fromarray(random.uniform(0, 90, (45, 68))).resize((540, 360)))
    sky = (110, 160, 230) + rows[..., None] / 4
    pixels = np.where(ground[..., None], (50, 90, 30) + rough[..., None], sky)
    return pixels.clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def save():
    def write(path, pixels, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path, **options)
        return path

    return write


@pytest.fixture(scope="session")
def film():
    def write(path, frames, milliseconds=None, rotation=0, codec="libx264", stretch=1):
        """Ten frames a second, unless each has its own time."""
        options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
        with av.open(str(path), "w", options=options) as video:
            quality = {"crf": "15"} if codec.startswith("lib") else {}
            stream = video.add_stream(codec, 25, quality | {"b": "2M"})
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            stream.codec_context.sample_aspect_ratio = Fraction(stretch)
            if codec == "libx264":
                stream.codec_context.time_base = Fraction(1, 1000)
            if rotation:
                stream.set_display_rotation(rotation)
            for number, pixels in enumerate(frames):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))
                frame.pts = milliseconds[number] if milliseconds else 100 * number
                frame.time_base = Fraction(1, 1000)
                video.mux(stream.encode(frame))
            video.mux(stream.encode())
        return path

    return write


@pytest.fixture(scope="session")
def board_tags():
    """What a run has logged: each tag, with its steps and scalar values."""
    from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
    from tensorboard.util.tensor_util import make_ndarray

    def read(workdir):
        log = EventAccumulator(str(workdir / "tensorboard")).Reload()
        return {
            tag: {event.step: make_ndarray(event.tensor_proto) for event in log.Tensors(tag)}
            for tag in log.Tags()["tensors"]
        }

    return read


_PLAIN_TENSORFLOW = """
import sys
sys.modules.update(dict.fromkeys(["face_data", "face_core", "fi_gan", "began_slerp", "frontalize"]))
import numpy as np, tensorflow as tf
model, given = tf.saved_model.load(sys.argv[1]), np.load("given.npz")
serve = model.signatures["serving_default"]
outputs = [serve(faces=given["faces"][:n], yaw_degrees=given["yaws"][:n]) for n in (1, 3)]
np.savez("got.npz", *(output["frontal"] for output in outputs))
"""


@pytest.fixture
def plain_tensorflow(python, tmp_path):
    """An export's outputs at batch sizes 1 and 3, in a process that cannot import this project."""

    def run(export, faces, yaws):
        np.savez(tmp_path / "given.npz", faces=faces, yaws=yaws)
        python("-c", _PLAIN_TENSORFLOW, export, cwd=tmp_path)
        with np.load(tmp_path / "got.npz") as got:
            return list(got.values())

    return run


@pytest.fixture(scope="session")
def held_out_people():
    """The test people, as a run's record names them."""
    return set((ROOT / "experiments/test_people.csv").read_text().replace(",", "/").split()[1:])

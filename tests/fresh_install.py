"""Try an installation as a user would: python tests/fresh_install.py NEW_FOLDER.

.ci/run calls it with every dependency at its lower bound. A command must print nothing to stderr
but its own progress, and so no traceback and no deprecation.
"""

import json
import os
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import av
import numpy as np
from PIL import Image

PORTRAIT = resources.files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg"
HEIC = Path(__file__).resolve().with_name("portrait.heic")  # That portrait. We only read HEIC.
PROGRESS = "Training on ", "Step ", "No pairs are held out", "Nobody is held out"
OURS = "frontalize", "face_data.media.videos", "face_data.media.images"


def run(*command):
    filters = ",".join(f"default::DeprecationWarning:{module}" for module in OURS)
    environment = os.environ | {"PYTHONWARNINGS": filters}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    noise = [line for line in done.stderr.splitlines() if not line.startswith(PROGRESS)]
    assert (done.returncode, noise) == (0, []), f"{command}\n{done.stderr}"


def write_video(path, image):
    """In BT.709, as phones and cameras record it."""
    with av.open(path, "w") as video:
        stream = video.add_stream("libx264", 25, {"crf": "10"})
        encoder = stream.codec_context
        encoder.width, encoder.height = image.size
        encoder.pix_fmt, encoder.colorspace = "yuv444p", 1
        weights = np.array(
            [[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]]
        )
        yuv = np.asarray(image) / 255 @ weights.T * (219, 224, 224) + (16, 128, 128)
        planes = np.ascontiguousarray(yuv.round().astype(np.uint8).transpose(2, 0, 1))
        video.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv444p")))
        video.mux(stream.encode())


def main():
    Path(sys.argv[1], "faces").mkdir(parents=True)
    os.chdir(sys.argv[1])
    with Image.open(str(PORTRAIT)) as photo:
        for suffix in ("png", "avif"):
            photo.save(f"faces/{suffix}.{suffix}", quality=95)
        shutil.copy(HEIC, "faces/heic.heic")
        write_video("clip.mp4", photo)

    frontalize, module = str(Path(sys.executable).with_name("frontalize")), (sys.executable, "-m")
    run(frontalize, "--demo", "--output_dir=demo")
    run(frontalize, "faces", "clip.mp4", "--output_dir=out")
    records = map(json.loads, Path("out/results.jsonl").read_text().splitlines())
    means = [np.asarray(Image.open(record["output"])).mean((0, 1)) for record in records]
    assert len(means) == 4
    assert np.abs(np.subtract(means, means[2])).max() < 2, f"the colours are not the PNG's: {means}"

    run(*module, "face_data.prepare", "--dataset=folder", "--source=faces", "--output_dir=set")
    run(*module, "fi_gan.train", "--preset=smoke", "--data=set", "--workdir=run")
    run(*module, "fi_gan.export", "--workdir=run", "--output_dir=export")
    run(frontalize, "faces/png.png", "--model=export", "--output_dir=own")
    run(sys.executable, "-c", "import face_eval.scoring.metrics, face_eval.reports.plots")
    print(f"The installation works on Python {sys.version.split()[0]}, NumPy {np.__version__}.")


if __name__ == "__main__":
    main()

"""A warp run as release 0.3.0 stored it."""

import dataclasses
import json
import zlib

import numpy as np
import pytest

from face_core import exports
from face_data.base import weight_files
from face_data.base.errors import UserError
from fi_gan import fine_tuning, loading, training
from fi_gan.model import FiGan
from fi_gan.settings import PRESETS
from fi_gan.warp.format1 import FaceWarpGenerator

SETTINGS = {"generator": "warp", "width": 0.1, "expert": "none", "average_decay": 0.998}
FACES = (
    np.random.default_rng(0).integers(0, 256, (2, 8, 8, 3), np.uint8).repeat(16, 1).repeat(16, 2)
)
# What that release makes of those faces at 30 and -70 degrees: the green of every 32nd pixel.
RELEASED = [99, 124, 110, 123, 150, 127, 121, 125, 128, 61, 81, 60, 71, 86, 120, 85]
RELEASED += [82, 92, 92, 89, 110, 147, 107, 144, 99, 96, 106, 91, 98, 80, 105, 82]


def weights(network):
    def drawn(path, shape):
        values = np.random.default_rng(zlib.crc32(path.encode())).uniform(-1, 1, shape)
        return (
            1 + values / 4
            if path.endswith(("gamma", "variance"))
            else values / np.prod(shape[:-1]) ** 0.5 / 2
        )

    return {x.path: drawn(x.path, tuple(x.shape)).astype(np.float32) for x in network.variables}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("old") / "run").mkdir()
    manifest = {"id": "0" * 32, "method": "fi_gan", "settings": SETTINGS, "data": []}
    manifest |= {"format_version": 1, "people": ["folder/old"], "experts": []}
    (folder / "run.json").write_text(json.dumps(manifest))
    (folder / "checkpoints").mkdir()
    arrays = {f"average/{path}": x for path, x in weights(FaceWarpGenerator(0.1)).items()}
    np.savez(folder / "checkpoints/step-00000007.npz", **arrays)
    return folder


def test_it_exports_the_outputs_that_it_had(run, tmp_path):
    assert loading.export(run, tmp_path) == 7
    model = exports.load(tmp_path)
    assert model.heads is None
    assert np.abs(model(FACES, [30, -70])[:, ::32, ::32, 1].ravel() - RELEASED).max() <= 1


def test_it_starts_a_new_run_and_resuming_names_that_command(run, tints, tmp_path):
    settings = dataclasses.replace(PRESETS["warp"], width=0.1, expert="none")
    with pytest.raises(UserError, match=rf"--preset=warp --init_from={run} --width=0\.1"):
        training.train(settings, tints, run)
    settings = dataclasses.replace(settings, init_from=str(run))
    model = FiGan(fine_tuning.fitted_to_parent(settings, tmp_path))
    assert (settings.anchored, model.generator.head.keeps_statistics) == (True, False)
    assert fine_tuning.inherit(model, tmp_path)["people"] == ["folder/old"]
    old, new = weights(FaceWarpGenerator(0.1)), weight_files.by_path(model.generator)
    kernel = "warp/level{}/fuse/entry/conv/kernel"
    assert np.array_equal(new[kernel.format(80)].numpy(), old[kernel.format(64)])

import dataclasses
import hashlib
from pathlib import Path

import numpy as np
import pytest

from began_slerp import loading, training
from began_slerp.inversion.pipeline import Pipeline
from began_slerp.settings import PRESETS, Fit
from face_core import exports
from face_data.base import weight_files
from face_data.base.errors import UserError
from face_data.faces import alignment
from fi_gan import loading as fi_gan

SETTINGS = dataclasses.replace(PRESETS["smoke"], steps=6, learning_rate=0.002)


@pytest.fixture(scope="module")
def workdir(tmp_path_factory, tints):
    folder = tmp_path_factory.mktemp("run")
    training.train(SETTINGS, tints, folder)
    return folder


def test_half_a_run_and_a_new_process_equal_the_whole(workdir, tmp_path, tints, python):
    training.train(dataclasses.replace(SETTINGS, steps=3), tints, tmp_path)
    flags = "--preset=smoke", "--steps=6", "--learning_rate=0.002", f"--workdir={tmp_path}"
    assert "from step 3" in python("-m", "began_slerp.train", *flags).stderr
    whole, halves = (np.load(d / "checkpoints/step-00000006.npz") for d in (workdir, tmp_path))
    assert np.load(tmp_path / "checkpoints/step-00000003.npz")["k"] > 0
    assert [name for name in whole if not np.array_equal(whole[name], halves[name])] == []


def test_checkpoints_keep_the_names_and_shapes_of_format_1(workdir):
    """If this fails, stored runs no longer open: raise the format's version and migrate them."""
    with np.load(workdir / "checkpoints/step-00000006.npz") as arrays:
        layout = [(name, arrays[name].shape) for name in arrays]
    rates = {name.replace("iteration", "learning_rate") for name, _ in layout if "iter" in name}
    layout = sorted([*layout, *((name, ()) for name in rates)])  # Format 1 held these too.
    assert hashlib.sha256(repr(layout).encode()).hexdigest()[:12] == "5c34601fd1f2"


def test_tensorboard_shows_the_balance_and_the_pictures(workdir, board_tags):
    wanted = {"balance/k_t", "balance/m_global", "diversity/outputs", "samples", "reconstructions"}
    assert wanted <= set(board_tags(workdir))


def test_plain_tensorflow_runs_the_whole_pipeline(
    workdir, tints, tmp_path, python, plain_tensorflow
):
    flags = f"--workdir={workdir}", f"--output_dir={tmp_path / 'export'}", "--fit_steps=10"
    assert python("-m", "began_slerp.export", *flags).stderr == ""
    faces, yaws = alignment.centre(tints.crops([0, 3, 5])), np.float32([-40, 0, 40])
    pipeline = Pipeline(loading.load(workdir)[0], Fit(fit_steps=10))
    live = exports.live(pipeline.frontalize)(faces, yaws).astype(int)
    one, three = plain_tensorflow(tmp_path / "export", faces, yaws)
    assert np.abs(live[0] - live[1]).max() > 5
    assert np.abs(one - live[:1]).max() <= 1
    assert np.abs(three - live).max() <= 1


def test_a_run_can_take_the_shipped_files_place(workdir, tmp_path, python, monkeypatch):
    script = Path(__file__).parents[2] / "experiments/ship_began.py"
    python(script, f"--workdir={workdir}", f"--output={tmp_path / 'began.npz'}")
    monkeypatch.setattr(loading, "WEIGHTS", tmp_path / "began.npz")
    (shipped, record), (trained, provenance) = loading.load(), loading.load(workdir)
    assert record == provenance
    for path, variable in weight_files.by_path(*trained).items():
        stored = weight_files.by_path(*shipped)[path].numpy()
        np.testing.assert_allclose(stored, variable.numpy(), rtol=1e-3, atol=1e-7)


def test_the_other_methods_run_and_the_wrong_crop_are_refused(workdir, tints, tmp_path):
    with pytest.raises(UserError, match="a run of began_slerp"):
        fi_gan.load(workdir)
    with pytest.raises(UserError, match="both to prepare and to train"):
        training.train(dataclasses.replace(SETTINGS, crop="celeba"), tints, tmp_path)

import dataclasses
import hashlib
import json
import resource
from types import SimpleNamespace

import numpy as np
import pytest

import frontalize
from face_core import exports
from face_core.training.runs import Run
from face_data.base import weight_files
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.prepared.corpus import Row
from fi_gan import loading, training
from fi_gan.model import FiGan
from fi_gan.settings import PRESETS, Settings

SETTINGS = dataclasses.replace(PRESETS["smoke"], steps=6, seed=3, learning_rate=0.02, log_every=3)


@pytest.fixture(scope="module")
def workdir(tmp_path_factory, tints):
    folder = tmp_path_factory.mktemp("run")
    training.train(SETTINGS, tints, folder)
    return folder


@pytest.fixture(scope="module")
def export(workdir, tmp_path_factory, python):
    folder = tmp_path_factory.mktemp("export")
    done = python("-m", "fi_gan.export", f"--workdir={workdir}", f"--output_dir={folder}")
    assert done.stderr == ""
    return folder


def test_half_a_run_and_a_new_process_equal_the_whole(workdir, tmp_path, tints, python):
    training.train(dataclasses.replace(SETTINGS, steps=3), tints, tmp_path)
    flags = (
        "--preset=smoke",
        "--steps=6",
        "--seed=3",
        "--learning_rate=0.02",
        f"--workdir={tmp_path}",
    )
    assert "from step 3" in python("-m", "fi_gan.train", *flags).stderr
    whole, halves = (np.load(d / "checkpoints/step-00000006.npz") for d in (workdir, tmp_path))
    assert whole["g_adam/iteration"] == whole["d_f_adam/iteration"] == 6
    assert [name for name in whole if not np.array_equal(whole[name], halves[name])] == []


def test_tensorboard_shows_everything(workdir, board_tags):
    tags = board_tags(workdir)
    losses = {f"loss/{name}" for name in ("pixel", "sym", "adv1", "adv2", "feature", "total")}
    norms = {f"gradient_norm/{name}" for name in ("g", "d_i", "d_f")}
    for tag in losses | norms | {"speed/images_per_second"}:
        assert list(tags[tag]) == [3, 6]
    for tag in ("validation/synthetic_pixel", "diversity/outputs", "synthetic/input_output_truth"):
        assert list(tags[tag]) == list(range(7))


def test_the_run_and_its_export_record_settings_and_people(workdir, export):
    for path in (workdir / "run.json", export / "export.json"):
        manifest = json.loads(path.read_text())
        assert manifest["format_version"] == (2 if path.name == "run.json" else 1)
        assert manifest["settings"] == dataclasses.asdict(SETTINGS)
        assert len(manifest["people"]) == 5  # The sixth is held out.


def test_checkpoints_keep_the_names_and_shapes_of_format_1(workdir):
    """If this fails, stored runs no longer open: raise the format's version and migrate them."""
    with np.load(workdir / "checkpoints/step-00000006.npz") as arrays:
        layout = [(name, arrays[name].shape) for name in arrays]
    rates = {name.replace("iteration", "learning_rate") for name, _ in layout if "iter" in name}
    layout = sorted([*layout, *((name, ()) for name in rates)])  # Format 1 held these too.
    assert hashlib.sha256(repr(layout).encode()).hexdigest()[:12] == "092c21dd9e6c"


def test_plain_tensorflow_runs_the_export_as_the_live_model(
    workdir, export, tints, plain_tensorflow
):
    model = FiGan(SETTINGS)
    Run(workdir, "fi_gan", Settings).restore(weight_files.by_path(model.generator))
    faces, yaws = alignment.centre(tints.crops([0, 1, 2])), np.float32([-70, 0, 40])
    live = model((faces, yaws)).numpy().astype(int)
    one, three = plain_tensorflow(export, faces, yaws)
    assert np.ptp(live) > 10
    assert np.abs(one - live[:1]).max() <= 1
    assert np.abs(three - live).max() <= 1


def test_frontalize_takes_an_export(export, frontalizer, photo, tmp_path):
    loading.export(None, tmp_path)
    default = frontalizer(photo).frontal.astype(int)
    assert np.abs(frontalize.load(tmp_path)(photo).frontal - default).max() <= 1
    quick, exact = (frontalize.load(export, precision=x)(photo) for x in ("int8", "float32"))
    assert np.abs(quick.frontal.astype(int) - exact.frontal).mean() < 2
    faces, yaws = frontalizer(photo).aligned[None], np.float32([30])
    wide, narrow = (exports.load(tmp_path, x)(faces, yaws) for x in ("float32", "mixed_bfloat16"))
    assert 0 < np.abs(wide.astype(int) - narrow).mean() < 1
    assert np.abs(frontalize.load(export)(photo).frontal - default).mean() > 10


def test_an_export_replaces_only_its_own_runs(workdir, export, tmp_path):
    assert loading.export(workdir, export) == 6
    with pytest.raises(UserError, match=r"another run: fi_gan run \w+ at step 6, not fi_gan"):
        loading.export(None, export)
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(UserError, match="something other than an export"):
        loading.export(workdir, tmp_path)


def test_a_full_disk_leaves_the_earlier_export_whole(workdir, export):
    before = {path: path.read_bytes() for path in export.rglob("*") if path.is_file()}
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, room[1]))
    try:
        with pytest.raises(OSError, match="cannot be written"):
            loading.export(workdir, export)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, room)
    assert before == {path: path.read_bytes() for path in export.rglob("*") if path.is_file()}


def test_data_without_pairs_is_explained(tmp_path):
    profiles = SimpleNamespace(rows=[Row("folder/a", "", "", 80)])
    with pytest.raises(UserError, match="no training pairs"):
        training.train(SETTINGS, profiles, tmp_path)

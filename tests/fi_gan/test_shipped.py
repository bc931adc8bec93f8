import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import frontalize
from face_core import exports
from face_data import sample_portrait
from face_data.base import precisions
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.media import images
from face_eval import evaluation
from face_eval.options import Options
from fi_gan import loading
from frontalize import models


def test_the_weights_fit_their_budget():
    assert loading.WEIGHTS.stat().st_size <= 15e6


def test_no_test_person_is_among_those_trained_on(held_out_people):
    people = set(json.loads(loading.WEIGHTS.with_suffix(".json").read_text())["people"])
    assert "london/001" in people
    assert not people & held_out_people


def test_london_profiles_are_found_turned_and_recognised(london, asset, finder, tmp_path):
    options = Options("london", london, str(asset("models/mobilefacenet.onnx")))
    results = evaluation.evaluate(options, "shipped", tmp_path).results
    raw, ours = (results["rows"][name]["by"]["yaw"]["90°"] for name in ("raw", "frontalized"))
    assert (results["setup"]["people"], ours["trials"], ours["failed"]) == (20, 80, 0)
    assert ours["residual_yaw_degrees"] <= 6
    assert raw["accuracy"]["value"] < 50 < 90 <= ours["accuracy"]["value"]
    assert ours["psnr"] > raw["psnr"] + 1
    assert ours["ssim"] > raw["ssim"]
    assert (results["advice"]["from_yaw_degrees"], results["advice"]["gain"]["low"] > 10) == (
        75,
        True,
    )
    assert results["shuffled_labels"]["low"] < 5 < results["shuffled_labels"]["high"]
    for person in results["rows"]["raw"]["by_person"]:
        for path in london.glob(f"*_profile/{person}_*"):
            sign = -1 if "left" in path.parent.name else 1
            assert sign * finder(images.read(path)).yaw_degrees > 60


def test_a_weights_file_is_loaded_with_its_own_settings(tmp_path):
    record = loading.record_of(None)
    record["settings"]["gate"] = "shut"
    shutil.copy(loading.WEIGHTS, tmp_path / "a.npz")
    with pytest.raises(UserError, match=r"its settings in a \.json file"):
        loading.load(tmp_path / "a.npz")
    (tmp_path / "a.json").write_text(json.dumps(record))
    features, profile = np.ones((1, 256), np.float32), np.float32([np.pi / 2])
    assert np.array_equal(loading.load(tmp_path / "a.npz")[0].mapping(features, profile), features)
    assert not np.allclose(loading.load()[0].mapping(features, profile), features)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    loading.export(None, folder := tmp_path_factory.mktemp("exports") / "shipped")
    return folder


def test_the_fast_path_gives_what_the_keras_model_does(export):
    turned, frontalizer = sample_portrait.turned(45), frontalize.load(precision="float32")
    results = [frontalizer(picture) for picture in (turned, turned[:, ::-1])]
    heads, yaws = np.stack([x.head.head for x in results]), [x.yaw_degrees for x in results]
    for result, maps in zip(results, exports.load(export).heads(heads, yaws), strict=True):
        gaps = {
            name: np.abs(x - getattr(result.head.maps, name)).max()
            for name, x in maps._asdict().items()
        }
        assert gaps.pop("rgb") < 0.5
        assert max(gaps.values()) < 0.02, gaps
    own = frontalize.load(export, precision="float32")(turned).portrait()
    assert np.abs(own.astype(int) - results[0].portrait()).mean() < 0.1


@pytest.mark.parametrize("yaw_degrees", [25, -60])
def test_int8_is_within_two_levels_of_float32(export, frontalizer, yaw_degrees):
    turned = sample_portrait.turned(abs(yaw_degrees))[:, :: np.sign(yaw_degrees)]
    exact = frontalize.load(precision="float32")(turned)
    for quick in (frontalizer(turned), frontalize.load(export, precision="int8")(turned)):
        assert 0 < np.abs(quick.portrait().astype(int) - exact.portrait()).mean() < 2
        assert np.abs(quick.head.maps.flow - exact.head.maps.flow).mean() < 0.25
        # A flow that was itself rounded to 8 bits would fray the edges of a large portrait.
        assert np.abs(np.diff(quick.head.maps.flow - exact.head.maps.flow, axis=1)).mean() < 0.02


def test_an_export_needs_tensorflow_only_on_a_gpu_or_without_its_int8_file(
    export, python, save, photo, tmp_path, monkeypatch
):
    program = (
        "import sys; sys.modules['tensorflow'] = None; import frontalize.__main__ as m; m.main()"
    )
    flags = f"--model={export}", "--precision=int8"
    python("-c", program, save(tmp_path / "a.png", photo), *flags, cwd=tmp_path)
    assert (tmp_path / "out/a.png").is_file()
    for gpu in (True, False):
        monkeypatch.setattr(precisions, "has_nvidia_gpu", lambda gpu=gpu: gpu)
        assert models.needs_tensorflow(export, "auto") == gpu
    shutil.copy(export / "export.json", tmp_path)
    assert models.needs_tensorflow(tmp_path, "auto")
    with pytest.raises(UserError, match="has no model_int8"):
        frontalize.load(tmp_path, precision="int8")
    (tmp_path / "model_int8.tflite").write_bytes((export / "model_int8.tflite").read_bytes()[:9999])
    with pytest.raises(UserError, match="is damaged; export it again"):
        frontalize.load(tmp_path)


def test_the_default_signature_turns_a_128_px_face(export, crop):
    face, truth = (
        alignment.centre(sample_portrait.turned_crop(45)),
        alignment.centre(crop).astype(int),
    )
    frontal = exports.load(export)(np.stack([face, face[:, ::-1]]), [45, -45])
    before, after = (np.abs(x - truth)[25:110, 30:98].mean() for x in (face, frontal[0]))
    assert after < 0.6 * before
    assert np.abs(frontal[1, :, ::-1].astype(int) - frontal[0]).max() <= 1


def test_the_manuals_examples_run_without_this_package(export, frontalizer, python, save):
    folder, result = export.parent, frontalizer(sample_portrait.turned(45))
    shutil.copytree(export, folder / "exports/a")
    save(folder / "photo.jpg", sample_portrait.turned(45), quality=98)
    manual = (Path(__file__).parents[2] / "docs/export.md").read_text()
    program = "".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    given = f"points, yaw_degrees = {result.points.tolist()}, {result.yaw_degrees}"
    program = re.sub(r"(?m)^points, yaw_degrees = .*", given, program)
    blocked = "import sys; sys.modules.update(frontalize=None, face_data=None)\n"
    python("-c", blocked + program, cwd=folder)
    portrait = images.read(folder / "portrait.png").astype(int)
    assert np.abs(portrait - result.portrait(160, "white"))[50:130, 50:110].mean() < 8

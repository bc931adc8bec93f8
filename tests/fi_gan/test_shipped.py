import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import frontalize
from face_core import exports
from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.media import images
from face_eval import evaluation
from face_eval.options import Options
from fi_gan import loading


def test_the_weights_fit_their_budget():
    assert loading.WEIGHTS.stat().st_size <= 15e6


def test_no_test_person_is_among_those_trained_on(asset):
    people = set(json.loads(loading.WEIGHTS.with_suffix(".json").read_text())["people"])
    rows = csv.reader(asset("data/test_people.csv").read_text().splitlines())
    assert "london/001" in people
    assert not people & {"/".join(row) for row in rows}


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


def test_the_fast_path_gives_what_the_keras_model_does(export, frontalizer):
    turned = sample_portrait.turned(45)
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

import csv
import json
import shutil

import numpy as np
import pytest

from face_data.base.errors import UserError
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

import csv
import json

from face_data import pictures
from face_eval import evaluation
from face_eval.options import Options
from fi_gan import trained


def test_the_weights_fit_their_budget():
    assert trained.WEIGHTS.stat().st_size <= 15e6


def test_no_test_person_is_among_those_trained_on(asset):
    people = set(json.loads(trained.WEIGHTS.with_suffix(".json").read_text())["people"])
    rows = csv.reader(asset("data/test_people.csv").read_text().splitlines())
    assert "london/001" in people
    assert not people & {"/".join(row) for row in rows}


def test_london_profiles_are_found_turned_and_recognised(london, asset, finder, tmp_path):
    options = Options("london", london, str(asset("models/mobilefacenet.onnx")))
    results = evaluation.evaluate(options, "shipped", tmp_path).results
    raw, ours = (results["rows"][name]["by"]["yaw"]["90°"] for name in ("raw", "frontalized"))
    assert (results["question"]["people"], ours["trials"], ours["failed"]) == (20, 80, 0)
    assert ours["yaw_left_degrees"] <= 6
    assert raw["accuracy"]["value"] < 50 < 90 <= ours["accuracy"]["value"]
    assert results["shuffled_labels"]["low"] < 5 < results["shuffled_labels"]["high"]
    for person in results["rows"]["raw"]["by_person"]:
        for path in london.glob(f"*_profile/{person}_*"):
            sign = -1 if "left" in path.parent.name else 1
            assert sign * finder(pictures.read(path)).yaw_degrees > 60

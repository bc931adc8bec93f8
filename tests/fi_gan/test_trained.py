import csv
import json
from pathlib import Path

from fi_gan import trained

SCORE = Path(__file__).parents[2] / "experiments/score_london.py"


def test_the_weights_fit_their_budget():
    assert trained.WEIGHTS.stat().st_size <= 15e6


def test_no_test_person_is_among_those_trained_on(asset):
    people = set(json.loads(trained.WEIGHTS.with_suffix(".json").read_text())["people"])
    rows = csv.reader(asset("data/test_people.csv").read_text().splitlines())
    assert "london/001" in people
    assert not people & {"/".join(row) for row in rows}


def test_london_profiles_are_found_turned_and_recognised(london, asset, python):
    people, judge = asset("data/test_people.csv"), asset("models/mobilefacenet.onnx")
    done = python(SCORE, f"--source={london}", f"--people={people}", f"--judge={judge}")
    scores = json.loads(done.stdout)
    assert scores["people"] == 20
    assert scores["probes"] == scores["found"] == scores["right_way"] == 80
    assert scores["smallest_yaw_degrees"] > 60
    assert scores["median_yaw_left_degrees"] <= 6
    assert scores["rank_1_frontalized"] >= 85

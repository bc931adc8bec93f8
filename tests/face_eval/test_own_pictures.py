import io
import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from face_data.base.errors import UserError
from face_data.faces import face_hashes
from face_data.prepared.seen import SHARED_PEOPLE, Seen
from face_eval import evaluation
from face_eval.options import Options
from face_eval.protocols import registry
from face_eval.protocols.selection import Selection
from face_eval.scoring import advice
from face_eval.trained_models import TrainedModel

PEOPLE = {"Ann": "003", "Bo": "008", "Zoë, Jr": "013"}  # Test people of the London Set.
VIEWS = {"a": "neutral_left_profile", "b": "neutral_front", "c": "smiling_right_3quarter"}


@pytest.fixture(scope="module")
def folder(london, tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    for name, number in PEOPLE.items():
        (root / name).mkdir()
        for stem, view in VIEWS.items():
            shutil.copy(next(london.glob(f"{view}/{number}_*")), root / name / f"{stem}.jpg")
    return root


def test_without_roles_the_least_turned_picture_is_the_gallery(folder):
    protocol = registry.read("folder", folder)
    assert ([path.name for path in protocol.gallery], len(protocol.trials)) == (["b.jpg"] * 3, 6)


def test_a_spreadsheets_list_gives_the_roles(folder, asset, tmp_path):
    roles = {"a": "Probe", "b": "GALLERY ", "c": "gallery"}
    lines = [
        f'"{name}\\{stem}.jpg";"{name}";{role}' for name in PEOPLE for stem, role in roles.items()
    ]
    (listed := folder / "list.csv").write_text(
        "\r\n".join(["Path;Person;Role", *lines]), "utf-8-sig"
    )
    options = Options("csv", listed, str(asset("models/mbf.onnx")))
    results = evaluation.evaluate(options, "none", tmp_path).results
    assert (results["setup"]["trials"], results["rows"]["raw"]["accuracy"]["value"]) == (3, 100)
    listed.write_text(listed.read_text().replace("Probe", "query"))
    with pytest.raises(UserError, match="has the role 'query'"):
        registry.read("csv", listed)


def test_several_models_share_one_report(folder, asset, tmp_path):
    for name in list(PEOPLE)[:2]:  # An oracle, which lacks one person's outputs.
        (tmp_path / "oracle" / name).mkdir(parents=True)
        for stem in VIEWS:
            Image.open(folder / name / "b.jpg").save(tmp_path / "oracle" / name / f"{stem}.png")
    options = Options("folder", folder, str(asset("models/mobilefacenet.onnx")))
    evaluation.evaluate(options, ["shipped", str(tmp_path / "oracle")], tmp_path / "report")
    results = json.loads((tmp_path / "report/report.json").read_text())
    (oracle,), ours = results["other_models"], results["rows"]["probes_frontalized"]
    theirs = oracle["rows"]["probes_frontalized"]
    assert (theirs["failed"], ours["failed"]) == (2, 0)
    assert theirs["likeness"] > 0.85 > ours["likeness"]
    gain = oracle["gain_over_first"]["probes_frontalized"]["value"]
    assert gain == pytest.approx(theirs["accuracy"]["value"] - ours["accuracy"]["value"], abs=0.01)
    assert (
        (tmp_path / "report/report.md").read_text().split("\n\n")[1].startswith("For mobilefacenet")
    )


def test_a_trained_on_picture_is_known_under_another_name_and_size(folder, finder):
    Image.open(folder / "Bo/a.jpg").resize((220, 220)).save(
        copy := io.BytesIO(), "JPEG", quality=60
    )
    record = {"people": ["folder/someone"], "pictures": [face_hashes.of(finder(copy).crop)]}
    selection = Selection(registry.read("folder", folder), None, strangers=True, finder=finder)
    protocol, left_out = selection.unseen([TrainedModel("", None, record)])
    assert (protocol.people, left_out) == ({"Ann", "Zoë, Jr"}, 1)


def test_someone_trained_on_in_lfw_is_no_test_person_in_cfp():
    cfp, lfw, _ = SHARED_PEOPLE.read_text().splitlines()[1].split(",")
    assert Seen({"people": [f"lfw/{lfw}"]}).by_name("cfp", [cfp, "999"]) == {cfp}


def rule_for(raw, frontalized, turns):
    rows = {"raw": raw, "frontalized": frontalized, "fused": raw}
    outcomes = {name: SimpleNamespace(correct=np.array(x, bool)) for name, x in rows.items()}
    everyone = {"headline": np.ones(len(raw), bool), "people": np.arange(len(raw)) // 2}
    return advice.of(SimpleNamespace(outcomes=outcomes, turns=lambda: np.array(turns), **everyone))


def test_the_advice_names_the_yaw_from_which_it_helps():
    rule = rule_for([1, 0] * 20, [0, 1] * 20, [50, 70] * 20)
    assert (rule["row"], rule["from_yaw_degrees"], rule["gain"]["value"]) == ("frontalized", 60, 50)


def test_a_gain_that_rests_on_one_person_is_not_reported():
    rule = rule_for([0, 0] + [1] * 18, [1] * 20, [80] * 20)
    assert (rule["row"], rule["gain"]["value"]) == ("frontalized", 0)

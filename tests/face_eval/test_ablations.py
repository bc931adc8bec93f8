import copy
import dataclasses

import pytest

from face_data.base.errors import UserError
from face_eval.ablations import study, table8
from face_eval.evaluation import Evaluator
from face_eval.options import Options
from face_eval.trained_models import TrainedModel
from fi_gan.settings import PRESETS


def test_each_flag_file_changes_its_one_setting():
    paper = dataclasses.asdict(PRESETS["paper"])
    changes = {
        title: dict(
            dataclasses.asdict(study.variant(PRESETS["paper"], name)).items() - paper.items()
        )
        for name, title in study.VARIANTS.items()
    }
    assert changes == {
        "w/o L_sym": {"symmetry_weight": 0},
        "w/o L_ip": {"identity_weight": 0},
        "w/o D_i": {"image_adversarial_weight": 0},
        "w/o L_feature": {"feature_weight": 0},
        "w/o G_fm": {"gate": "shut"},
        "w/o D_f": {"feature_adversarial_weight": 0},
        "FI-GAN (DB)": {"gate": "dream"},
        "FI-GAN": {},
    }


def test_a_study_resumes_and_draws_its_table(multipie, colour_judge, tints, tmp_path, monkeypatch):
    monkeypatch.setattr(study, "VARIANTS", {"no_mapping": "w/o G_fm", "full": "FI-GAN"})
    settings = dataclasses.replace(PRESETS["smoke"], steps=1)
    options = Options("multipie_setting2", multipie, str(colour_judge), judge_pixels="-1..1")
    page = study.study(settings, tints, tmp_path, options, 1)
    table = page.with_suffix(".md").read_text()
    assert "| Variant | 60° | 45° | 0° |" in table
    assert "| unknown |" in table
    assert page.with_name("figure8.png").is_file()

    times = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*-seed0/*/*.json")}
    study.study(settings, tints, tmp_path, options, 1)
    assert len(times) == 6
    assert times == {path: path.stat().st_mtime_ns for path in times}
    (tmp_path / "hair.csv").write_text("dataset,person,hair\nmultipie,201,red\n")
    study.study(
        settings, tints, tmp_path, dataclasses.replace(options, conditions=tmp_path / "hair.csv"), 1
    )
    assert "listed hair" in (tmp_path / "full-seed0/multipie_setting2/report.json").read_text()
    with pytest.raises(UserError, match=r"width was 0\.02"):
        study.study(dataclasses.replace(settings, width=0.03), tints, tmp_path, options, 1)


def test_a_residual_yaw_that_could_not_be_measured_is_not_zero(multipie, colour_judge):
    evaluator = Evaluator(
        Options("multipie_setting2", multipie, str(colour_judge), judge_pixels="-1..1")
    )
    seen = evaluator(TrainedModel("copy", lambda faces, _: faces, {})).results
    unseen = copy.deepcopy(seen)
    unseen["rows"]["frontalized"]["residual_yaw_degrees"] = None
    runs = {"FI-GAN": [seen, seen], "other": [seen, unseen]}
    _, full, other = table8.page(runs, "FI-GAN", PRESETS["smoke"]).parts[0].rows
    assert float(full[-1].rstrip("°")) > 20
    assert other[-1] == "unknown"


def test_cosines_are_to_the_raw_gallery_and_their_gaps_are_paired_by_person():
    def report(*cosines):
        def row(values):
            return {"by_person": {i: {"trials": 2, "cosine": x} for i, x in enumerate(values)}}

        return {"rows": {"raw": row([10, 50]), "probes_frontalized": row(cosines)}}

    runs = {"other": [report(20, 60), report(20.2, 60.2)], "FI-GAN": [report(25, 65)] * 2}
    raw, other, full = table8.gaps(runs, "FI-GAN", "cosine").rows
    assert (raw[1], full[1]) == ("30.0", "45.0")
    assert other[1:] == ["40.1", "40.0, 40.2", "-4.9 (-4.9 to -4.9)", "yes"]

import dataclasses

import pytest

from face_data.errors import UserError
from face_eval import ablation
from face_eval.options import Options
from fi_gan.settings import PRESETS


def test_each_flag_file_changes_its_one_setting():
    paper = dataclasses.asdict(PRESETS["paper"])
    changes = {
        title: dict(
            dataclasses.asdict(ablation.variant(PRESETS["paper"], name)).items() - paper.items()
        )
        for name, title in ablation.VARIANTS.items()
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
    monkeypatch.setattr(ablation, "VARIANTS", {"no_mapping": "w/o G_fm", "full": "FI-GAN"})
    settings = dataclasses.replace(PRESETS["smoke"], steps=1)
    options = Options("multipie_setting2", multipie, str(colour_judge))
    page = ablation.study(settings, tints, tmp_path, options, 1)
    table = page.with_suffix(".md").read_text()
    assert "| Variant | 60° | 45° | 0° |" in table
    assert "| unknown |" in table
    assert page.with_name("figure8.png").is_file()

    times = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*-seed0/*/*.json")}
    ablation.study(settings, tints, tmp_path, options, 1)
    assert len(times) == 6
    assert times == {path: path.stat().st_mtime_ns for path in times}
    (tmp_path / "hair.csv").write_text("dataset,person,hair\nmultipie,201,red\n")
    ablation.study(
        settings, tints, tmp_path, dataclasses.replace(options, conditions=tmp_path / "hair.csv"), 1
    )
    assert "listed hair" in (tmp_path / "full-seed0/multipie_setting2/report.json").read_text()
    with pytest.raises(UserError, match=r"width was 0\.02"):
        ablation.study(dataclasses.replace(settings, width=0.03), tints, tmp_path, options, 1)

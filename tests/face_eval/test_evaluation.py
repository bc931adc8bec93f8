import dataclasses
import json
import re
import shutil
from collections import Counter
from html.parser import HTMLParser

import numpy as np
import pytest

import frontalize
from face_core.recognisers import judges
from face_data.base.errors import PictureError, UserError
from face_data.faces import FaceFinder
from face_data.faces.pose import Pose
from face_data.prepared import PreparedSets, build
from face_eval import evaluation, trained_models
from face_eval.cache import Cache, CachingFinder
from face_eval.evaluation import Evaluator
from face_eval.options import Options
from face_eval.reports.face_grids import FaceGrids
from face_eval.reports.report import FORMAT
from face_eval.trained_models import TrainedModel
from fi_gan import loading, training
from fi_gan.settings import PRESETS

MARKUP = "<img src=x onerror=alert(1)> *a* | [b](c)"


@pytest.fixture(scope="module")
def options(multipie, colour_judge):
    return Options("multipie_setting2", multipie, str(colour_judge), judge_pixels="-1..1")


@pytest.fixture(scope="module")
def shipped():
    return trained_models.load("shipped")


def test_both_settings_run_from_prepare_to_the_table(options, tmp_path, python, board_tags):
    manifests = [
        build.prepare("multipie", options.source, tmp_path / f"set{n}", setting=n) for n in (1, 2)
    ]
    assert [x["people"] for x in manifests] == [["001", "002"], ["001", "002", "151"]]
    settings = dataclasses.replace(PRESETS["smoke"], steps=2, expert=options.judge)
    corpus = PreparedSets([tmp_path / "set1"])
    assert len(training.samplers(settings, corpus)[0].real) == 8
    training.train(settings, corpus, tmp_path / "run")
    assert board_tags(tmp_path / "run")["loss/ip"][2] > 1
    loading.export(tmp_path / "run", tmp_path / "export")

    flags = f"--source={options.source}", f"--judge={options.judge}", "--model=export"
    flags += ("--judge_pixels=-1..1",)
    first = "--protocol=multipie_setting1", "--output_dir=table4"
    done = python("-m", "face_eval.evaluate", *flags, *first, cwd=tmp_path)
    assert (done.stderr, "also the training expert" in done.stdout) == ("", True)
    evaluation.evaluate(options, str(tmp_path / "export"), tmp_path / "table5")
    for number, figure in ((4, "81.17"), (5, "77.03")):
        results = json.loads((tmp_path / f"table{number}/report.json").read_text())
        by_yaw = results["rows"]["raw"]["by"]["yaw"]
        assert {yaw: x["trials"] for yaw, x in by_yaw.items()} == {"60°": 4, "45°": 8, "0°": 2}
        assert results["rows"]["raw"]["accuracy"]["value"] == 100
        sections = (tmp_path / f"table{number}/report.md").read_text().split("## ")
        (quoted,) = (section for section in sections if f"| {figure} |" in section)
        assert quoted.startswith(f"Published, not measured here: Table {number}")
    with pytest.raises(UserError, match="a report with another model"):
        evaluation.evaluate(options, "none", tmp_path / "table5")


def test_a_model_that_copies_its_input_keeps_its_yaw(options, shipped):
    evaluator = Evaluator(options)
    copied, turned = (
        evaluator(model).results["rows"]["frontalized"]["residual_yaw_degrees"]
        for model in (TrainedModel("copy", lambda faces, _: faces, {}), shipped)
    )
    assert turned < 10 < 30 < copied


def test_labels_can_be_the_yaw_that_a_model_is_given(options):
    given = set()
    spy = TrainedModel("", lambda faces, yaws: given.update(yaws) or faces, {})
    Evaluator(dataclasses.replace(options, pose=Pose("labels")))(spy)
    assert given == {0, 45, -45, 60}


def test_failures_are_errors_and_names_stay_text(options, shipped, tmp_path, save):
    shutil.copytree(options.source, tmp_path / "source" / MARKUP)
    save(next(tmp_path.rglob("201_01_01_200_07.png")), np.zeros((160, 160, 3), np.uint8))
    (tmp_path / "people.csv").write_text(
        f"dataset,person,file,hat\nmultipie,202,20_0\\202_02_01_200_06.PNG,no\nmultipie,202,,{MARKUP}\n"
    )
    changes = {"source": tmp_path / "source", "conditions": tmp_path / "people.csv"}
    report = Evaluator(dataclasses.replace(options, **changes))(
        dataclasses.replace(shipped, name=MARKUP)
    )
    assert list(report.results["failures"].values()) == ["no_face"]
    for row in report.results["rows"].values():
        assert (row["failed"], row["by"]["yaw"]["60°"]["accuracy"]["value"]) == (1, 75)
        assert {k: x["trials"] for k, x in row["by"]["listed hat"].items()} == {MARKUP: 5, "no": 1}

    report.write(tmp_path / "out")
    images, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, values: images.extend(v for k, v in values if k == "src")
    parser.handle_data = texts.append
    parser.feed((tmp_path / "out/report.html").read_text())
    assert len(images) == 6
    assert all(source.startswith("data:image/png") for source in images)
    assert sum(MARKUP in text for text in texts) == 8
    assert not re.search(r"(?<!\\)[<*\[]", (tmp_path / "out/report.md").read_text())


def test_a_figure_shows_input_output_and_truth(options):
    grey = TrainedModel("$grey_$", lambda faces, _: np.full_like(faces, 77), {})
    figure = FaceGrids(Evaluator(options).whole, [grey], options, 0)
    assert np.all(figure.draw(5) == 77, -1).sum() == pytest.approx(4 * 128 * 128, abs=200)
    with pytest.raises(UserError, match="Figure 6 needs lfw"):
        figure.draw(6)


@pytest.mark.parametrize(
    ("provenance", "experts"),
    [
        ({"method": "fi_gan", "settings": {"expert": "dlib", "identity_weight": 0.003}}, ["dlib"]),
        ({"method": "fi_gan", "settings": {"expert": "dlib", "identity_weight": 0}}, []),
        ({"method": "fi_gan", "settings": {"generator": "warp"}}, ["dlib"]),
        ({"method": "began_slerp", "settings": {}}, []),
    ],
)
def test_an_export_without_a_list_of_experts_is_still_judged_fairly(provenance, experts):
    assert TrainedModel("", None, provenance).experts == experts


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.onnx", "OpenCV cannot run"),
        ("a.npz", "convert_light_cnn"),
        ("", "no SavedModel"),
        ("b", "no such"),
    ],
)
def test_a_wrong_judge_is_explained(tmp_path, name, cause):
    for file in ("a.onnx", "a.npz"):
        (tmp_path / file).write_text("not a model")
    with pytest.raises(UserError, match=cause):
        judges.load(str(tmp_path / name))


def test_evaluation_scores_what_frontalize_gives(options, shipped):
    evaluator = Evaluator(options)
    example = evaluator(shipped).examples["best"][0]
    result = frontalize.load(precision="float32")(options.source / example.file)
    assert np.abs(example.faces[:, 128:256].astype(int) - result.frontal).max() <= 1


def test_a_report_of_format_1_opens_whole(options, shipped, tmp_path):
    results = Evaluator(options)(shipped).results
    text = json.dumps({"format_version": 1, **results}).replace('"setup"', '"question"')
    (tmp_path / "report.json").write_text(re.sub(r"residual_(yaw|pitch)", r"\1_left", text))
    assert FORMAT.read(tmp_path) == results


def test_no_picture_is_found_or_embedded_twice(options, tmp_path, monkeypatch):
    options, calls = dataclasses.replace(options, cache=tmp_path / "cache"), Counter()

    def count(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.update([name]) or method(*given))

    count(FaceFinder, "locate")
    count(judges.Judge, "embedding")
    copy = TrainedModel("copy", lambda faces, _: faces, {})
    first = Evaluator(options)(copy).results
    assert calls["embedding"] == first["pictures"]
    calls.clear()
    assert Evaluator(options)(copy).results == first
    assert not calls
    Evaluator(dataclasses.replace(options, judge_pixels="0..1"))(copy)
    assert calls == {"embedding": first["pictures"]}


def test_the_cache_goes_by_content_and_replaces_no_other_file(photo, landscape, save, tmp_path):
    finder, path = CachingFinder(Cache()), tmp_path / "a.png"
    for _ in range(2):
        with pytest.raises(PictureError, match="no face"):
            finder(save(path, landscape))
        assert np.array_equal(finder(save(path, photo)).crop, FaceFinder()(photo).crop)
    before = path.read_bytes()
    with pytest.raises(UserError, match="cannot be the cache"):
        Cache(path)
    assert path.read_bytes() == before


def test_an_examples_reference_is_shown_raw_and_spared_the_model(multipie, colour_judge):
    counts = []

    def white(faces, _):
        counts.append(len(faces))
        return np.full_like(faces, 255)

    options = Options("multipie_setting2", multipie, str(colour_judge), judge_pixels="-1..1")
    report = Evaluator(options)(TrainedModel("white", white, {}))
    examples = [*report.examples["best"], *report.examples["worst"]]
    assert examples
    assert sum(counts) == report.results["pictures"] + len(examples)
    _, output, reference = np.hsplit(examples[0].faces, 3)
    assert output.min() == 255
    assert reference.std() > 10

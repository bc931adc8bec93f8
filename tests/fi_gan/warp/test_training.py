import dataclasses
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from face_data.base import weight_files
from face_data.base.errors import UserError
from face_data.media import images
from face_data.prepared.corpus import Row
from fi_gan import fine_tuning, loading, training
from fi_gan.model import FiGan, generator_rate
from fi_gan.settings import PRESETS
from fi_gan.warp.recipe import WarpRecipe

TINY = {"width": 0.05, "batch_size": 4, "warmup_steps": 2, "log_every": 10, "expert": "none"}
SETTINGS = dataclasses.replace(
    PRESETS["warp"], steps=80, learning_rate=0.005, precision="float32", **TINY
)


@pytest.fixture(scope="module")
def run(tmp_path_factory, tints):
    folder = tmp_path_factory.mktemp("warp")
    return folder, training.train(SETTINGS, tints, folder)


def test_frontal_photos_alone_teach_it_to_turn_an_unseen_face(run, tints, board_tags):
    untrained = training.Validator(*training.samplers(SETTINGS, tints), 1)(
        loading.live(WarpRecipe.build_generator(SETTINGS))
    )
    assert run[1].scores["synthetic_pixel"] < 0.85 * untrained.scores["synthetic_pixel"]
    flow = board_tags(run[0])["loss/flow"]
    assert np.mean([flow[step] for step in (70, 80)]) < 0.7 * flow[10]


def test_the_average_is_what_is_exported(run):
    with np.load(run[0] / "checkpoints/step-00000080.npz") as saved:
        last, average = (saved[f"{prefix}warp/paint/kernel"] for prefix in ("", "average/"))
    assert not np.array_equal(last, average)
    assert np.array_equal(loading.load(run[0])[0].paint.kernel, average)


def test_fine_tuning_takes_its_parents_weights_and_people(run, tints, tmp_path):
    parent = shutil.copytree(run[0], tmp_path / "parent")
    settings = dataclasses.replace(
        SETTINGS, steps=0, seed=1, validation_share=0, init_from=str(parent)
    )
    others = SimpleNamespace(
        rows=[Row("folder/new", "", "", 0), Row("folder/turned", "", "", 40)],
        crops=tints.crops,
        fingerprints=[],
        crop="aligned",
    )
    training.train(settings, others, tmp_path / "child")
    shutil.rmtree(parent)
    training.train(settings, others, tmp_path / "child")  # It resumes without its parent.
    (child, record), (original, earlier) = loading.load(tmp_path / "child"), loading.load(run[0])
    assert record["people"] == ["folder/new", "folder/turned", *earlier["people"]]
    assert all(map(np.array_equal, child.get_weights(), original.get_weights(), strict=True))


def test_fine_tuning_keeps_the_batch_statistics_and_its_average_stays_near(run, tints, tmp_path):
    changes = {"steps": 2, "checkpoint_every": 1, "init_from": str(run[0])}
    training.train(dataclasses.replace(SETTINGS, **changes), tints, tmp_path)
    # Keras starts its average at the weights after the first step.
    first, second = (np.load(tmp_path / f"checkpoints/step-0000000{n}.npz") for n in (1, 2))
    statistics = loading.load(run[0])[0].head.norm.moving_mean
    assert np.array_equal(second["warp/head/norm/moving_mean"], statistics)
    moved, averaged = (
        np.abs(second[name] - first[name]).mean()
        for name in ("warp/head/conv/kernel", "average/warp/head/conv/kernel")
    )
    assert moved > 1e-4
    assert averaged / moved == pytest.approx(1 - SETTINGS.average_decay, rel=0.05)


def test_the_shipped_weights_start_a_run_of_their_own_shape_only(tmp_path):
    settings = dataclasses.replace(PRESETS["warp"], init_from="shipped", expert="none")
    model = FiGan(settings)
    assert "london/001" in fine_tuning.inherit(model, tmp_path)["people"]
    with np.load(loading.WEIGHTS) as shipped:
        for path, variable in weight_files.by_path(model.generator).items():
            assert np.array_equal(variable.numpy(), shipped[path])
    with pytest.raises(UserError, match=r"needs --width=1\.0"):
        fine_tuning.inherit(FiGan(dataclasses.replace(settings, width=0.05)), tmp_path)


def test_all_four_kinds_and_every_loss_run_in_one_xla_step(four_kinds):
    weights = {"feature_weight": 0.02, "feature_adversarial_weight": 0.001, "max_pitch_degrees": 20}
    settings = dataclasses.replace(SETTINGS, batch_size=6, validation_share=0, **weights)
    model = FiGan(settings, lambda faces: [faces[:, ::16, ::16], faces[:, 64, ::8]])
    model.compile(jit_compile=True)
    batches = training.batches(settings, four_kinds, training.samplers(settings, four_kinds)[0])
    history = model.fit(batches(range(2)), shuffle=False, verbose=0).history
    assert {x for x in settings.loss_weights if not 0 < abs(history[f"loss/{x}"][0]) < 100} == set()
    assert float(model.g_optimizer.learning_rate) == pytest.approx(78 / 80 * SETTINGS.learning_rate)


def test_an_album_of_different_people_gives_no_loose_pairs(london, finder):
    paths = [
        next(london.glob(f"{x}_front/{who}_*"))
        for who in ("001", "004")
        for x in ("neutral", "smiling")
    ]
    crops = np.stack([finder(images.read(path)).crop for path in paths])

    def loose_pairs(fronts):
        rows = [Row("folder/a", "", "", yaw) for yaw in (0, 0, 60)]
        corpus = SimpleNamespace(rows=rows, crops=lambda indices: crops[[*fronts, 0]][indices])
        batches = training.batches(SETTINGS, corpus, training.samplers(SETTINGS, corpus)[0])
        return batches(range(1)).element_spec["loose"].shape[0]

    assert (loose_pairs([0, 1]), loose_pairs([0, 2])) == (1, 0)


def test_a_warp_setting_is_refused_for_the_papers_generator():
    with pytest.raises(UserError, match="flow_weight is a setting of --preset=warp"):
        dataclasses.replace(PRESETS["paper"], flow_weight=1.0)


def test_the_rate_rises_and_then_falls_to_zero():
    rate = generator_rate(
        dataclasses.replace(SETTINGS, steps=100, warmup_steps=10, decay_share=0.5)
    )
    shares = [float(rate(step)) / SETTINGS.learning_rate for step in (0, 4, 30, 50, 75, 100)]
    assert shares == pytest.approx([0.1, 0.5, 1, 1, 0.5, 0])


def test_a_fine_tune_is_not_validated_on_its_parents_people(run, tints, tmp_path, capsys):
    """They have other names here, and are known by their pictures."""
    rows = [dataclasses.replace(row, person=f"folder/{i}") for i, row in enumerate(tints.rows)]
    renamed = SimpleNamespace(
        rows=rows, crop="aligned", crops=tints.crops, heads=tints.heads, fingerprints=[]
    )
    training.train(dataclasses.replace(SETTINGS, steps=0, init_from=str(run[0])), renamed, tmp_path)
    assert "The parent has seen every validation person" in capsys.readouterr().err

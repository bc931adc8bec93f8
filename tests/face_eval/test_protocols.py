import pytest

from face_data.base.errors import UserError
from face_eval.protocols import registry, selection
from face_eval.trained_models import TrainedModel

PAIRS = "3\t1\nA_a\t1\t2\nA_a\t1\tB\t1\nC\t1\t2\nC\t2\tD\t1\nE\t1\t2\nE\t1\tF\t1\n"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.fixture
def lfw(tmp_path):
    touch(tmp_path, *(f"lfw/{x}/{x}_000{n}.jpg" for x in ("A_a", *"BCDEF") for n in (1, 2)))

    def read(text=PAIRS, source=tmp_path):
        (tmp_path / "pairs.txt").write_bytes(text.encode())
        return registry.read("lfw", source)

    return read


@pytest.mark.parametrize(
    "text", [PAIRS, "\ufeff" + PAIRS.replace("\n", "\r\n\r\n").replace("\t", "  ").lower()]
)
def test_lfw_pairs_come_in_folds(lfw, text, tmp_path):
    trials = lfw(text, tmp_path / "lfw").trials
    assert [(x.reference.stem, x.probe.stem, x.same, x.fold) for x in trials[:4]] == [
        ("A_a_0001", "A_a_0002", True, 1),
        ("A_a_0001", "B_0001", False, 1),
        ("C_0001", "C_0002", True, 2),
        ("C_0002", "D_0001", False, 2),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (PAIRS[4:], "line 1: expected the numbers of folds"),
        (PAIRS[:-8], "announces 6 pairs and has 5"),
        (PAIRS.replace("C\t1\t2", "C\t1\tx"), "line 4: expected 'name i j'"),
        (PAIRS.replace("F\t1", "F\t3"), "line 7: .* lacks picture 3 of F"),
    ],
)
def test_a_broken_pair_file_is_explained(lfw, text, cause):
    with pytest.raises(UserError, match=cause):
        lfw(text)


def test_cfp_pairs_index_their_own_lists(tmp_path):
    for view in ("frontal", "profile"):
        names = [f"Data/Images/00{person}/{view}/0{n}.jpg" for person in (1, 2) for n in (1, 2)]
        touch(tmp_path, *names)
        with pytest.raises(UserError, match=r"expected Protocol/Pair_list_F\.txt"):
            registry.read("cfp_fp", tmp_path)
        touch(tmp_path, file := f"Protocol/Pair_list_{view[0].upper()}.txt")
        (tmp_path / file).write_text("".join(f"{i} ../{x}\n" for i, x in enumerate(names, 1)))
    for fold in (f"Protocol/Split/{kind}/{n:02}" for kind in ("FF", "FP") for n in range(1, 11)):
        for name, text in (("same", "1,2\n"), ("diff", "2,3\n")):
            touch(tmp_path, f"{fold}/{name}.txt")
            (tmp_path / fold / f"{name}.txt").write_text(text)
    for name, view in (("cfp_fp", "profile"), ("cfp_ff", "frontal")):
        last = registry.read(name, tmp_path).trials[-1]
        images = tmp_path / "Data/Images"
        assert last == (images / f"002/{view}/01.jpg", images / "001/frontal/02.jpg", False, 10)


@pytest.mark.parametrize(
    ("people", "strangers", "folds"),
    [
        (["lfw/B", "cfp/C"], False, {2, 3}),
        (["folder/a a"], False, {2, 3}),
        (["folder/a a"], True, {1, 2, 3}),
    ],
)
def test_people_that_a_model_trained_on_are_not_scored(lfw, finder, people, strangers, folds):
    model = TrainedModel("", None, {"people": people})
    part, seen = selection.Selection(lfw(), None, strangers, finder).unseen([model])
    assert ({trial.fold for trial in part.trials}, seen) == (folds, 3 - len(folds))


def test_a_model_that_saw_nearly_everyone_is_refused(finder, lfw):
    model = TrainedModel("", None, {"people": ["lfw/B", "lfw/C"]})
    with pytest.raises(UserError, match=r"needs two folds.*trained on 2"):
        selection.Selection(lfw(), None, False, finder).unseen([model])


def test_real_multipie_names_make_both_settings(asset, tmp_path):
    names = asset("data/multipie_names.txt").read_text().split()
    shots = [(150, 1), (151, 1), (201, 1), (201, 3), (346, 4)]
    touch(tmp_path, *(f"{who}_0{session}{name[6:]}" for who, session in shots for name in names))
    first, second = (registry.read(f"multipie_setting{n}", tmp_path) for n in (1, 2))
    assert [path.name[:16] for path in first.gallery] == ["151_01_01_051_06", "201_01_01_051_06"]
    assert [path.name[:16] for path in second.gallery] == ["201_01_01_051_06", "346_04_01_051_06"]
    assert (len(first.trials), len(second.trials)) == (2 * 259, 3 * 260 - 2)
    assert {x.yaw_degrees for x in first.labels.values()} == set(range(-90, 91, 15))
    touch(tmp_path, "masks/151_01_01_051_06.png")
    with pytest.raises(UserError, match="one copy"):
        registry.read("multipie_setting1", tmp_path)

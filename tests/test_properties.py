"""Seeded property tests."""

import contextlib
import csv
import io

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from began_slerp import loading as began
from began_slerp.inversion.pipeline import Pipeline
from began_slerp.settings import Fit
from face_core import exports
from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.datasets import csv_list, people
from face_data.faces import alignment
from face_eval.protocols import registry
from fi_gan import loading

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def numbers(low, high):
    return st.floats(low, high)


@seeded
@given(
    numbers(-180, 180), numbers(0.05, 40), numbers(-1e4, 1e4), numbers(-1e4, 1e4), numbers(-90, 90)
)
def test_alignment_undoes_any_similarity_of_the_points(degrees, scale, x, y, yaw):
    points = np.array([[40.0, 42], [85, 39], [70, 66], [47, 88], [80, 91]])
    moved = alignment.transform(cv2.getRotationMatrix2D((0, 0), degrees, scale), points) + (x, y)  # noqa: RUF005
    before, after = (alignment.transform(alignment.to_crop(p, yaw), p) for p in (points, moved))
    assert np.allclose(before, after, atol=1e-6)


@settings(seeded, max_examples=25)
@given(numbers(-180, 180), numbers(0.6, 2), numbers(-40, 40), numbers(-40, 40))
def test_alignment_undoes_any_similarity_of_the_picture(photo, degrees, scale, x, y):
    points = np.array([[222.0, 190], [310, 190], [266, 240], [232, 280], [300, 280]])
    matrix = cv2.getRotationMatrix2D((266, 235), degrees, scale)
    matrix[:, 2] += (334 + x, 365 + y)
    moved = cv2.warpAffine(photo, matrix, (1200, 1200), flags=cv2.INTER_CUBIC)
    crop = alignment.warp(moved, alignment.to_crop(alignment.transform(matrix, points), 0))
    assert np.abs(crop.astype(int) - alignment.warp(photo, alignment.to_crop(points, 0))).mean() < 3


@pytest.fixture(scope="module", params=["fi_gan", "began_slerp"])
def model(request):
    if request.param == "fi_gan":
        return loading.live(loading.load()[0])
    return exports.live(Pipeline(began.load()[0], Fit(fit_steps=2)).frontalize)


@settings(seeded, max_examples=8)
@given(numbers(1, 90), st.integers(0, 99))
def test_mirroring_a_face_and_negating_its_yaw_mirrors_the_output(model, crop, yaw, seed):
    noise = np.random.default_rng(seed).integers(0, 8, (1, 128, 128, 3), np.uint8)
    face = alignment.centre(sample_portrait.turned_crop(round(yaw))) ^ noise
    mirrored = model(face[:, :, ::-1], np.float32([-yaw]))
    assert np.array_equal(mirrored[:, :, ::-1], model(face, np.float32([yaw])))


def damaged(text):
    """The text with a few of its bytes replaced by what editors, slips and other files bring."""
    pieces = [*(bytes([x]) for x in b'",;\t\n\r #-.0/\\~\0\xff'), b"", b"9" * 5000, b"..", b"nan"]
    pieces += [x.encode() for x in ("²", "٣", "\ufeff", "C:\\", "~nobody/", "1e99", "\u2028")]
    edit = st.tuples(st.integers(0, len(text)), st.integers(0, 6), st.sampled_from(pieces))

    def apply(edits):
        data = text.encode()
        for start, length, piece in edits:
            data = data[:start] + piece + data[start + length :]
        return data

    return st.lists(edit, max_size=4).map(apply)


@contextlib.contextmanager
def a_result_or_an_error_that_names(folder):
    try:
        yield
    except UserError as error:
        message = str(error)
    else:
        return
    assert str(folder) in message


@settings(seeded, max_examples=600)
@given(
    damaged(
        "path,person,yaw,x1,y1,x2,y2,x3,y3,x4,y4,x5,y5\na.jpg,Ann,-30,1,2,3,4,5,6,7,8,9,10\nb.jpg,7\n"
    )
)
def test_a_list_of_pictures_parses_or_is_refused(tmp_path, data):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "list.csv").write_bytes(data)
    for parse in (csv_list.read, csv_list.poses):
        with a_result_or_an_error_that_names(tmp_path):
            for label in parse(tmp_path / "list.csv").values():
                assert len(label.points) in (0, 10)
                assert not abs(label.yaw_degrees) > 180


@settings(seeded, max_examples=400)
@given(damaged("dataset,person\nlondon,003\nlfw,Ann_Lee\nlondon,8\n"))
def test_a_list_of_people_parses_or_is_refused(tmp_path, data):
    (tmp_path / "list.csv").write_bytes(data)
    with a_result_or_an_error_that_names(tmp_path):
        assert (
            set() < people.listed(tmp_path / "list.csv", "london", ["003", "008"]) <= {"003", "008"}
        )


@settings(seeded, max_examples=400)
@given(damaged("2\t1\nAnn\t1\t2\nAnn\t1\tBo\t1\nBo\t1\t2\nBo\t2\tAnn\t2\n"))
def test_lfws_pairs_parse_or_are_refused(tmp_path, data):
    for name in ("Ann/Ann_0001", "Ann/Ann_0002", "Bo/Bo_0001", "Bo/Bo_0002"):
        (path := tmp_path / f"{name}.jpg").parent.mkdir(exist_ok=True)
        path.touch()
    (tmp_path / "pairs.txt").write_bytes(data)
    with a_result_or_an_error_that_names(tmp_path):
        trials = registry.read("lfw", tmp_path).trials
        assert 2 * sum(trial.same for trial in trials) == len(trials) > 0


def write_cfp(folder, pictures, pairs):
    files = {f"Data/Images/00{n}/frontal/01.jpg": b"" for n in (1, 2)} | {
        "Pair_list_F.txt": pictures
    }
    files |= {f"Split/FF/{n:02}/{x}.txt": pairs for n in range(1, 11) for x in ("same", "diff")}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@settings(seeded, max_examples=150)
@given(
    damaged("1 ../Data/Images/001/frontal/01.jpg\n2 ../Data/Images/002/frontal/01.jpg\n"),
    damaged("1,2\n"),
)
def test_cfps_pairs_parse_or_are_refused(tmp_path, pictures, pairs):
    write_cfp(tmp_path, pictures, pairs)
    with a_result_or_an_error_that_names(tmp_path):
        assert all(trial.probe.is_file() for trial in registry.read("cfp_ff", tmp_path).trials)


# The tests above would pass a parser that refuses everything. These ask for the right values.
names = st.text("abcXYZéЖ旅 _',;", min_size=1, max_size=6).map(lambda x: f"N{x}n")


@st.composite
def saved(draw, rows):
    """A table's bytes, as one program or another saves it."""
    file, order = io.StringIO(), draw(st.permutations(range(len(rows[0]))))
    csv.writer(
        file,
        delimiter=draw(st.sampled_from(",;\t")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\n\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows([row[column] for column in order] for row in rows)
    return file.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))


@seeded
@given(st.data(), st.lists(st.tuples(names, st.integers(-900, 900)), min_size=1, max_size=5))
def test_a_list_of_pictures_gives_what_was_written(tmp_path, data, entries):
    rows = [(f"{n}.jpg", f"{name}{n}", yaw / 10) for n, (name, yaw) in enumerate(entries)]
    (tmp_path / "0.jpg").touch()
    (tmp_path / "list.csv").write_bytes(data.draw(saved([("path", "person", "yaw"), *rows])))
    for parse in (csv_list.read, csv_list.poses):
        labels = parse(tmp_path / "list.csv")
        assert [(path.name, x.person, x.yaw_degrees) for path, x in labels.items()] == rows


@seeded
@given(st.data(), st.lists(names, min_size=2, max_size=5))
def test_a_list_of_people_gives_those_of_its_data_set(tmp_path, data, stems):
    everyone = [f"{name}{n}" for n, name in enumerate(stems)]
    rows = [("dataset", "person"), ("cfp", everyone[0]), *(("lfw", x) for x in everyone[1:])]
    (tmp_path / "list.csv").write_bytes(data.draw(saved(rows)))
    assert people.listed(tmp_path / "list.csv", "lfw", everyone) == set(everyone[1:])


spacing = st.tuples(
    st.sampled_from(["\t", " ", "  ", ","]), st.sampled_from(["\n", "\r\n", "\n\n"])
)
numbered = st.tuples(st.integers(1, 2), st.integers(1, 2))


@seeded
@given(st.lists(st.tuples(numbered, numbered), min_size=1, max_size=4), spacing)
def test_lfws_pairs_give_what_was_written(tmp_path, folds, gaps):
    for name in ("Ann/Ann_0001", "Ann/Ann_0002", "Bo/Bo_0001", "Bo/Bo_0002"):
        (path := tmp_path / f"{name}.jpg").parent.mkdir(exist_ok=True)
        path.touch()
    lines, expected = [(len(folds), 1)], []
    for fold, ((a, b), (c, d)) in enumerate(folds, 1):
        lines += [("Ann", a, b), ("Ann", c, "Bo", d)]
        expected += [(f"Ann_000{a}", f"Ann_000{b}", True, fold)]
        expected += [(f"Ann_000{c}", f"Bo_000{d}", False, fold)]
    text = gaps[1].join(gaps[0].join(map(str, line)) for line in lines)
    (tmp_path / "pairs.txt").write_bytes(text.encode())
    trials = registry.read("lfw", tmp_path).trials
    assert [(x.reference.stem, x.probe.stem, x.same, x.fold) for x in trials] == expected


@settings(seeded, max_examples=40)
@given(st.lists(numbered, min_size=1, max_size=3), spacing)
def test_cfps_pairs_give_what_was_written(tmp_path, pairs, gaps):
    listed = gaps[1].join(f"{n} ../Data/Images/00{n}/frontal/01.jpg" for n in (1, 2))
    write_cfp(
        tmp_path, listed.encode(), gaps[1].join(f"{a}{gaps[0]}{b}" for a, b in pairs).encode()
    )
    trials = registry.read("cfp_ff", tmp_path).trials
    got = [(int(x.reference.parts[-3]), int(x.probe.parts[-3]), x.same, x.fold) for x in trials]
    assert got == [(*x, same, n) for n in range(1, 11) for same in (True, False) for x in pairs]

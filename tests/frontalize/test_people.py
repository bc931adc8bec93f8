import json

import cv2
import numpy as np
import pytest

import frontalize
from face_data import sample_portrait
from face_data.media import images
from frontalize import Source

TINTS = (1, 1, 1), (0.6, 0.5, 0.45), (1, 0.95, 0.7)


@pytest.fixture(scope="module")
def views(london):
    def read(person, session, view):
        return images.read(next(london.glob(f"{session}_{view}/{person}_*")))

    return read


def scene(landscape, heads):
    """Each head is a tint, a yaw, and the x and y of its corner. Later ones stand in front."""
    frame = cv2.resize(landscape, (640, 360))
    for tint, yaw, x, y in heads:
        head = sample_portrait.turned(abs(yaw), 160)[:, :: -1 if yaw < 0 else 1]
        person = (np.abs(head.astype(int) - sample_portrait.turned(0)[0, 0]) > 20).any(-1)
        frame[y : y + 160, x : x + 160][person] = (head * TINTS[tint])[person]
    return frame


def test_two_profiles_make_a_face_that_is_seen_on_both_sides(frontalizer, views):
    left, right = (views("001", "neutral", f"{side}_profile") for side in ("left", "right"))
    fused, single = frontalizer.fuse([left, b"no picture", right]), frontalizer(left)
    assert sorted(fused.used) == [0, 2]
    cheeks = np.s_[95, [58, 102]]
    assert (
        fused.mask(160)[cheeks].tolist() == [Source.SEEN] * 2 != single.mask(160)[cheeks].tolist()
    )
    assert fused.portrait(300).shape == (300, 300, 3)


def test_a_sharp_frontal_view_is_the_answer_and_a_blurred_one_is_not(frontalizer, photo):
    turned = sample_portrait.turned(35)
    fused = frontalizer.fuse([turned, photo, turned[:, ::-1]])
    assert fused.used == (1,)
    assert np.array_equal(fused.portrait(), frontalizer(photo).portrait())
    assert 1 not in frontalizer.fuse([turned, cv2.GaussianBlur(photo, (0, 0), 8)]).used


@pytest.mark.parametrize(("person", "session"), [("004", "neutral"), ("001", "smiling")])
def test_another_person_or_expression_is_left_out(frontalizer, views, person, session):
    photos = views("001", "neutral", "left_3quarter"), views(person, session, "right_3quarter")
    assert len(frontalizer.fuse(photos).used) == 1


def test_fusing_nothing_usable_says_why(frontalizer, landscape):
    with pytest.raises(frontalize.PictureError, match="no face found"):
        frontalizer.fuse([landscape])


def test_same_person_writes_one_portrait(run, views, tmp_path, save):
    left, right = (views("001", "neutral", f"{side}_3quarter") for side in ("left", "right"))
    paths = [save(tmp_path / "a.png", left), tmp_path / "gone.jpg", save(tmp_path / "b.png", right)]
    for _ in range(2):
        failure, fused = run(paths, tmp_path / "out", same_person=True)
    assert (failure["status"], fused["name"]) == ("missing", "a-fused.png")
    assert sorted(fused["inputs_used"]) == [str(paths[0]), str(paths[2])]


def test_tracks_survive_crossing_turning_and_a_gap(run, film, landscape, tmp_path):
    frames = [
        scene(
            landscape,
            [(0, 15 * (i // 8), 10 + 11 * i, 60), (1, -20, 470 - 11 * i, 110)][: 2 - (28 < i < 33)],
        )
        for i in range(41)
    ]
    clip = film(tmp_path / "a.mp4", frames)
    records = run(clip, tmp_path / "out", per_person=True)
    assert [x["name"] for x in records] == ["a/person1.png", "a/person2.png"]
    for record in records:
        steps = np.sign(np.diff([box[0] + box[2] for box in record["boxes"]]))
        assert abs(steps.sum()) == len(steps)  # Nobody turns back, as after a swap.
        assert record["times_seconds"][0] == 0 < 3.5 < record["times_seconds"][-1]
        assert set(record["used_seconds"]) <= set(record["times_seconds"])
    stamp = (tmp_path / "out/a/person1.png").stat().st_mtime_ns
    assert run(clip, tmp_path / "out", per_person=True) == json.loads(json.dumps(records))
    assert (tmp_path / "out/a/person1.png").stat().st_mtime_ns == stamp


def test_a_cut_ends_a_track_and_a_recogniser_joins_one_persons(
    frontalizer, film, views, asset, tmp_path
):
    def shot(person, view, wall):
        frame = np.full((360, 640, 3), wall, np.uint8)
        frame[30:330, 170:470] = cv2.resize(views(person, "neutral", view), (300, 300))
        return [frame] * 6

    frames = shot("001", "front", 20) + shot("004", "front", 140) + shot("001", "left_3quarter", 60)
    clip, options = film(tmp_path / "a.mp4", frames), {"frontalizer": frontalizer}
    assert [x.track.times_seconds[0] for x in frontalize.per_person(clip, **options)] == [
        0,
        0.6,
        1.2,
    ]
    for recogniser in ("dlib", asset("models/mobilefacenet.onnx")):
        joined = frontalize.per_person(clip, recogniser=recogniser, **options)
        assert [len(x.track.boxes) for x in joined] == [6, 3]

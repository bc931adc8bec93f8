import weakref

import numpy as np
import pytest

import frontalize
from face_data import sample_portrait
from face_data.base import parallel
from face_data.media import images, videos


def test_each_sampled_face_has_its_time(film, run, crop, tmp_path):
    right = sample_portrait.turned_crop(45)
    clip = film(tmp_path / "Мой clip.MOV", [right] * 5 + [0 * crop] * 5 + [right[:, ::-1]] * 6)
    records = run(clip, tmp_path / "out", every_seconds=0.5, crop="face", sheet=True)
    assert [x["time_seconds"] for x in records] == [0, 1, 1.5]
    assert [np.sign(x["yaw_degrees"]) for x in records] == [1, -1, -1]
    assert records[2]["output"] == str(tmp_path / "out/Мой clip/00001500ms.png")
    assert images.read(records[2]["output"]).shape == (128, 128, 3)


def test_times_are_the_frames_own_and_do_not_drift(film, tmp_path, crop):
    uneven = film(tmp_path / "a.mkv", [crop] * 6, [0, 100, 350, 620, 2000, 2050])
    assert [t for t, _ in videos.frames(uneven, 0.3)] == [0, 0.35, 0.62, 2]
    even = film(tmp_path / "b.mp4", [crop] * 30)
    assert len(list(videos.frames(even, 0.1))) == len(list(videos.frames(even, 0))) == 30


@pytest.mark.parametrize("degrees", [90, -90, 180])
def test_a_phones_rotation_is_applied(film, tmp_path, crop, degrees):
    clip = film(tmp_path / "a.mp4", [np.rot90(crop, -degrees // 90)], rotation=degrees)
    ((_, frame),) = videos.frames(clip, 1)
    assert np.abs(frame.astype(int) - crop).mean() < 6


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        ("mov", "libx265"),
        ("webm", "libvpx-vp9"),
        ("avi", "mpeg4"),
        ("mts", "libx264"),
        ("mpg", "mpeg2video"),
        ("wmv", "wmv2"),
    ],
)
def test_other_containers_give_the_same_frames(film, tmp_path, crop, suffix, codec):
    clip = film(tmp_path / f"a.{suffix}", [crop] * 60, range(0, 2400, 40), codec=codec)
    times, frames = zip(*videos.frames(clip, 1), strict=True)
    assert times == pytest.approx([0, 1, 2], abs=0.05)
    assert np.abs(np.int32(frames) - crop).mean() < 8


def test_pixels_that_are_not_square_are_made_so(film, tmp_path, crop):
    ((_, frame),) = videos.frames(film(tmp_path / "a.mp4", [crop[:, ::2]], stretch=2), 1)
    assert np.abs(frame.astype(int) - crop).mean() < 10


def test_a_bad_video_fails_alone_and_keeps_what_it_had(film, run, frontalizer, crop, tmp_path):
    noisy = np.random.default_rng(0).normal(crop, 4, (60, 160, 160, 3)).clip(0, 255)
    for suffix in ("mp4", "mkv"):
        whole = film(tmp_path / f"cut.{suffix}", noisy.astype(np.uint8)).read_bytes()
        (tmp_path / f"cut.{suffix}").write_bytes(whole[: len(whole) // 2])
    film(tmp_path / "dark.mp4", [0 * crop] * 3)
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile dark.mp4\n")
    names = "cut.mp4", "cut.mkv", "dark.mp4", "empty.mp4", "list.mp4", "gone.mp4"
    records = run([tmp_path / name for name in names], tmp_path / "out", every_seconds=5)
    expected = ["ok", "unreadable"] * 2 + ["no_face", "unreadable", "unreadable", "missing"]
    assert [record["status"] for record in records] == expected
    with pytest.raises(frontalize.PictureError, match=r"empty\.mp4: cannot be read as a video"):
        list(frontalizer.video(tmp_path / "empty.mp4"))


def test_frames_are_let_go_as_a_video_is_read(film, frontalizer, crop, tmp_path, monkeypatch):
    def watched(*arguments):
        for seconds, frame in decode(*arguments):
            frame = frame.copy()
            frames.append(weakref.ref(frame))
            yield seconds, frame

    decode, frames, alive = videos.frames, [], []
    monkeypatch.setattr(videos, "frames", watched)
    monkeypatch.setattr(parallel, "_THREADS", 2)
    results = []
    for result in frontalizer.video(film(tmp_path / "a.mp4", [crop] * 100), 0):
        results.append(result)  # Nor may a result hold its frame.
        alive.append(sum(frame() is not None for frame in frames))
    assert len(frames) == len(results) == 100
    assert max(alive) <= 12  # What two threads read ahead.
    assert all(frame() is None for frame in frames)

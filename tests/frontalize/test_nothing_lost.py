import json
import os
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import av
import pytest

from face_data import sample_portrait
from face_data.media import images
from frontalize.outputs import OutputFolder


def log(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("*.png")}


def command(*arguments):
    line = [sys.executable, "-m", "frontalize", "--crop=face", *map(str, arguments)]
    return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def test_an_output_belongs_to_its_input(run, crop, tmp_path, save, monkeypatch):
    out, turned = tmp_path / "out", sample_portrait.turned(40)
    first = run(save(tmp_path / "a/x.jpg", crop), out)
    second = run(save(tmp_path / "b/x.jpg", turned), out)
    assert [x["name"] for x in log(out)] == ["x.png", "x-2.png"]
    monkeypatch.chdir(tmp_path / "b")
    assert run("mistyped.jpg", "../out")[0]["status"] == "missing"
    assert log(out)[:2] == first + second
    assert run("x.jpg", "../out", size=64)[0]["name"] == "x-2.png"
    assert [images.read(out / x["name"]).shape[0] for x in log(out)] == [256, 64]
    (out / "x-2.png").unlink()
    run(tmp_path / "a/x.jpg", out)
    assert log(out) == first


def test_the_outputs_and_log_of_release_0_3_are_kept(run, crop, tmp_path, save):
    OutputFolder(tmp_path / "out").write(tmp_path / "out/trip/x.png", crop)
    old = {"input": "in/trip/x.jpg", "status": "ok", "output": "out/trip/x.png", "yaw_degrees": 1}
    (tmp_path / "out/results.jsonl").write_text(json.dumps(old) + "\n")
    save(tmp_path / "new/trip/x.jpg", crop)
    run(tmp_path / "new", tmp_path / "out")
    assert [x["name"] for x in log(tmp_path / "out")] == ["trip/x.png", "trip/x-2.png"]


def test_a_rerun_does_only_what_has_changed(run, frontalizer, crop, tmp_path, save, monkeypatch):
    paths, out = [save(tmp_path / f"in/{x}.bmp", crop) for x in "abc"], tmp_path / "out"
    records, before, found = run(paths, out), stamps(out), []
    find = frontalizer.finder
    spy = Mock(
        wraps=find, side_effect=lambda photo, **how: found.append(photo) or find(photo, **how)
    )
    monkeypatch.setattr(frontalizer, "finder", spy)
    assert run(paths, out) == records == log(out)
    assert (found, stamps(out)) == ([], before)
    status = paths[0].stat()
    os.utime(save(paths[0], crop[:, ::-1]), ns=(status.st_atime_ns, status.st_mtime_ns))
    (out / "b.png").unlink()
    run(paths, out)
    assert sorted(found) == [str(path) for path in paths[:2]]


def test_no_stale_sheet_is_left(run, crop, tmp_path, save):
    path, out = save(tmp_path / "a.png", crop), tmp_path / "out"
    run(path, out, sheet_mask=True)
    (out / "before_after-2.png").write_bytes((out / "before_after.png").read_bytes())
    run(path, out, sheet=True)
    assert set(stamps(out)) == {"a.png", "before_after.png"}
    run(path, out, background="red")
    assert set(stamps(out)) == {"a.png"}


def test_two_calls_at_once_lose_nothing(crop, tmp_path, save):
    for name in "ab":
        for number in range(8):
            save(tmp_path / name / f"{number}.jpg", crop)
    calls = [command(tmp_path / name, f"--output_dir={tmp_path}/out") for name in "ab"]
    assert [call.wait() for call in calls] == [0, 0]
    assert len({x["name"] for x in log(tmp_path / "out")}) == len(stamps(tmp_path / "out")) == 16


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_call_carries_on(crop, tmp_path, save, how):
    for number in range(30):
        save(tmp_path / "in" / f"{number}.jpg", crop)
    out = tmp_path / "out"
    call = command(tmp_path / "in", f"--output_dir={out}")
    while len(stamps(out)) < 3 and call.poll() is None:
        time.sleep(0.01)
    call.send_signal(how)
    call.wait()
    done = {x["name"]: stamps(out)[x["name"]] for x in log(out)}
    assert 2 <= len(done) < 30
    assert all(images.read(out / name).shape == (128, 128, 3) for name in stamps(out))
    with (out / "results.jsonl").open("a") as file:
        file.write('{"input": "cut sh')
    assert command(tmp_path / "in", f"--output_dir={out}").wait() == 0
    assert len(log(out)) == len(stamps(out)) == 30
    assert done.items() <= stamps(out).items()


def test_one_bad_input_never_ends_the_batch(run, film, crop, tmp_path, save, monkeypatch):
    folder = tmp_path / "in"
    save(folder / ("n" * 251 + ".jpg"), crop)
    save(folder / "blocked/a.jpg", crop)
    save(tmp_path / "out/blocked.png", crop).rename(tmp_path / "out/blocked")
    save(folder / "locked/a.jpg", crop)
    whole = film(folder / "good.mp4", [crop] * 3).read_bytes()
    (folder / "codec.mp4").write_bytes(whole.replace(b"avc1", b"zzzz").replace(b"avcC", b"zzzC"))
    with av.open(str(folder / "title.avi"), "w") as video:
        video.metadata["title"] = "Caf\udce9"  # Latin-1.
        stream = video.add_stream("mpeg4", 25, {"b": "2M"}, width=160, height=160)
        video.mux(stream.encode(av.VideoFrame.from_ndarray(crop)) + stream.encode())

    def scandir(path, scan=os.scandir):
        if str(path).endswith("locked") and not str(path).endswith("blocked"):
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    monkeypatch.setattr(os, "scandir", scandir)
    statuses = {
        os.path.relpath(x["input"], folder)[:9]: x["status"] for x in run(folder, tmp_path / "out")
    }
    assert statuses == {
        "codec.mp4": "unreadable",
        "good.mp4": "ok",
        "nnnnnnnnn": "ok",
        "title.avi": "ok",
        "blocked/a": "unwritable",
        "locked": "unreadable",
    }

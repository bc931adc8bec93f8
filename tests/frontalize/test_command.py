import json


def test_each_bad_input_gets_one_line_and_the_rest_are_done(
    python, tmp_path, photo, landscape, save
):
    save(tmp_path / "hills.jpg", landscape)
    save(tmp_path / "me.jpg", photo)
    (tmp_path / "notes.jpg").write_text("not a picture")
    (tmp_path / "empty").mkdir()
    inputs = "gone.jpg", "notes.jpg", "hills.jpg", "empty", "me.jpg"
    done = python("-m", "frontalize", *inputs, "--output_dir=faces", cwd=tmp_path, status=1)
    assert done.stderr.splitlines() == [
        "gone.jpg: no such file or folder",
        "notes.jpg: not a picture in a supported format",
        "hills.jpg: no face found",
        "empty: no pictures in this folder",
    ]
    assert done.stdout == "Frontalized 1 face: faces/me.png\n4 inputs failed\n"
    lines = (tmp_path / "faces/results.jsonl").read_text().splitlines()
    records = [json.loads(line) for line in lines]
    assert [x["status"] for x in records] == [
        "missing",
        "unreadable",
        "no_face",
        "unreadable",
        "ok",
    ]
    assert set(records[4]) == {
        "input",
        "status",
        "output",
        "name",
        "quality",
        "box",
        "yaw_degrees",
        "pitch_degrees",
        "warnings",
    }
    assert set(records[0]) == {*records[4], "error"}


def test_a_wrong_model_is_a_wrong_call(python, tmp_path):
    done = python("-m", "frontalize", "--demo", f"--model={tmp_path}", cwd=tmp_path, status=2)
    assert done.stderr == f"error: {tmp_path} is not an export: it has no export.json\n"

import dataclasses
import json

import numpy as np
import pytest
from PIL import Image

import frontalize
from face_data import sample_portrait
from face_data.faces import alignment
from face_data.media import images
from frontalize import warnings
from frontalize.quality import Evidence
from frontalize.requests import Sighting


@pytest.mark.parametrize("step", [1, -1])
def test_a_turned_face_comes_back_frontal(frontalizer, crop, step):
    result = frontalizer(sample_portrait.turned_crop(45)[:, ::step])
    truth = alignment.centre(sample_portrait.turned_crop(0))[:, ::step].astype(int)
    assert result.yaw_degrees * step == pytest.approx(45, abs=10)
    assert abs(frontalizer.finder(result.frontal).yaw_degrees) < 5
    assert np.abs(result.frontal - truth).mean() < 0.65 * np.abs(result.aligned - truth).mean()


def test_paths_images_and_arrays_give_one_face(frontalizer, crop, tmp_path, save):
    path = save(tmp_path / "a.png", crop)
    frontalizer(path).save(tmp_path / "b.png")
    expected = images.read(tmp_path / "b.png").astype(int)
    for result in frontalizer.many([str(path), Image.fromarray(crop), crop]):
        assert np.abs(result.frontal - expected).max() <= 1


def test_one_photo_raises_with_its_name(frontalizer):
    with pytest.raises(frontalize.PictureError, match=r"gone\.jpg: no such file"):
        frontalizer("gone.jpg")


def test_results_stay_in_order_across_batches(frontalizer, crop):
    turned = sample_portrait.turned_crop(45)
    results = list(frontalizer.many([turned, "gone.jpg", turned[:, ::-1]] * 4))
    assert [np.sign(getattr(result, "yaw_degrees", 0)) for result in results] == [1, 0, -1] * 4


def test_a_folder_is_mirrored_and_names_never_clash(run, crop, tmp_path, save):
    for name in ("a.jpg", "a.png", "A.bmp", "trip/b.c.jpg", "before_after.jpg"):
        save(tmp_path / "in" / name, crop)
    out = tmp_path / "out"
    records = run(tmp_path / "in", out, crop="face", sheet=True)
    names = ["A", "a-2", "a-3", "before_after", "trip/b.c"]
    assert [record["output"] for record in records] == [f"{out / name}.png" for name in names]
    assert {images.read(record["output"]).shape for record in records} == {(128, 128, 3)}
    assert images.read(out / "before_after-2.png").shape[1] > 1024
    assert [json.loads(x) for x in (out / "results.jsonl").read_text().splitlines()] == records


def test_the_users_own_files_are_never_overwritten(run, crop, landscape, tmp_path, save):
    mine = {save(tmp_path / "a.png", crop): crop, save(tmp_path / "a-2.png", landscape): landscape}
    for _ in range(2):
        assert run(tmp_path / "a.png", tmp_path)[0]["output"] == str(tmp_path / "a-3.png")
    assert all(np.array_equal(images.read(path), pixels) for path, pixels in mine.items())
    assert run(tmp_path / "a-3.png", tmp_path)[0]["output"] == str(tmp_path / "a-3-2.png")

    (tmp_path / "results.jsonl").write_text('{"experiment": 1}\n')
    with pytest.raises(frontalize.UserError, match="would be overwritten"):
        run(tmp_path / "a.png", tmp_path)


def test_earlier_outputs_are_not_taken_for_photos(run, crop, tmp_path, save):
    save(tmp_path / "a.jpg", crop)
    assert run(tmp_path, tmp_path / "out", sheet=True) == run(tmp_path, tmp_path / "out")


def test_a_result_says_when_not_to_trust_it(frontalizer, photo, crop):
    small = np.asarray(Image.fromarray(photo).reduce(8))
    results = frontalizer.many([photo, small, sample_portrait.turned_crop(75)])
    plain, tiny, turned = (result.warnings for result in results)
    assert (plain, tiny[:1], turned[:1]) == ((), ("small_face",), ("far_turned",))
    face = frontalizer.finder(photo)
    doubtful = dataclasses.replace(face, pitch_degrees=-28, confidence=0.92)
    assert warnings.warnings_for(Evidence.of(Sighting(doubtful, 0, ""))) == (
        "steep_pitch",
        "weak_detection",
    )

import cv2
import numpy as np
import pytest
from PIL import Image

import frontalize
from face_data import sample_portrait
from face_data.faces import alignment
from face_data.media import images

POINTS = "x1,y1,x2,y2,x3,y3,x4,y4,x5,y5"


def gap(a, b):
    return np.abs(a.astype(int) - b).mean()


def test_a_folder_as_people_have_it_gives_the_clean_files_face(run, frontalizer, crop, tmp_path):
    image = Image.fromarray(sample_portrait.turned_crop(30))
    grey = image.convert("L")
    files = {
        "Мои фото/旅行 2019/IMG_1.HEIC": image,
        "a b.JPG": image.convert("CMYK"),
        "Zoë.webp": image.convert("RGBA"),
        "palette.png": image.quantize(),
        "scan.TIFF": image,
        "old.bmp": image,
        "grey/alpha.png": image.convert("LA"),
        "grey/deep.png": Image.fromarray(np.asarray(grey).astype(np.uint16) * 257),
    }
    for name, picture in files.items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, **({"quality": 95} if name[-4:] in ("HEIC", ".JPG", "webp") else {}))
    for stray in ("Thumbs.db", ".DS_Store", "grey/._alpha.png", "notes.txt", "IMG_1.AAE"):
        (tmp_path / "in" / stray).write_text("stray")
    records = run(tmp_path / "in", tmp_path / "out", crop="face", sheet=True)
    assert [record["status"] for record in records] == ["ok"] * len(files)
    for record in records:
        clean = frontalizer(grey if "grey" in record["input"] else image).frontal
        assert gap(images.read(record["output"]), clean) < 6, record["input"]


def test_all_faces_gives_each_once_and_largest_first(run, crop, landscape, tmp_path, save):
    scene, places = (
        cv2.resize(landscape, (1200, 800)),
        {320: (700, 300), 160: (100, 80), 70: (400, 600)},
    )
    for side, (x, y) in places.items():
        scene[y : y + side, x : x + side] = cv2.resize(crop, (side, side))
    path = save(tmp_path / "us.png", scene)
    records = run(path, tmp_path / "out", all_faces=True)
    names = ["us.png", "us-face2.png", "us-face3.png"]
    assert [record["output"] for record in records] == [str(tmp_path / "out" / x) for x in names]
    for record, (side, corner) in zip(records, places.items(), strict=True):
        middle = np.reshape(record["box"], (2, 2)).mean(0)
        assert middle == pytest.approx(np.add(corner, side / 2), abs=side / 8)
    assert run(path, tmp_path / "out") == records[:1]


def test_a_crowd_loses_nobody(frontalizer, crop):
    crowd = np.tile(cv2.resize(crop, (64, 64), interpolation=cv2.INTER_AREA), (9, 12, 1))
    assert len(frontalizer.all_faces(crowd)) == 108


def test_an_aligned_face_is_taken_as_it_is(frontalizer, crop):
    turned = sample_portrait.turned_crop(45)
    for given in (turned, alignment.centre(turned)):
        result = frontalizer(given, aligned=True)
        assert np.array_equal(result.aligned, alignment.centre(turned))
        assert result.yaw_degrees == pytest.approx(frontalizer(turned).yaw_degrees, abs=5)


def test_what_is_not_an_aligned_face_is_refused(frontalizer, photo, crop, landscape):
    noise = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    cases = [(photo, "not_aligned"), (np.roll(crop, 18, 0), "not_aligned"), (noise, "no_face")]
    for picture, status in [*cases, (landscape[100:228, :128], "no_face")]:
        with pytest.raises(frontalize.PictureError) as refusal:
            frontalizer(picture, aligned=True)
        assert refusal.value.status == status


def test_a_users_landmarks_and_yaws_are_obeyed(run, frontalizer, photo, landscape, tmp_path, save):
    face = frontalizer.finder(photo)
    save(tmp_path / "in/upended.png", photo[::-1, ::-1])
    save(tmp_path / "in/plain.png", photo)
    save(tmp_path / "in/hills.png", landscape)
    points = ",".join(map(str, ((511, 599) - face.picture_points).ravel()))
    lines = [f"path,yaw,{POINTS}", f"in/upended.png,,{points}", "in/plain.png,12"]
    (listed := tmp_path / "points.csv").write_text("\n".join(lines))
    with pytest.raises(frontalize.UserError, match=r"does not list .*hills\.png"):
        run(tmp_path / "in", tmp_path / "out", landmarks=listed)
    listed.write_text("\n".join([*lines, "in/hills.png,,200,150,260,150,230,180,205,215,255,215"]))
    hills, plain, upended = run(tmp_path / "in", tmp_path / "out", crop="face", landmarks=listed)
    assert (hills["status"], plain["yaw_degrees"]) == ("no_face", 12)
    assert gap(images.read(upended["output"]), frontalizer(photo).frontal) < 3


@pytest.mark.parametrize(
    "points", [[1, 2, 3], [np.nan] * 10, np.full((5, 2), 0.5), np.eye(5, 2) * 1e9]
)
def test_impossible_landmarks_are_refused(frontalizer, photo, points):
    with pytest.raises(frontalize.PictureError, match="five points"):
        frontalizer(photo, landmarks=points)

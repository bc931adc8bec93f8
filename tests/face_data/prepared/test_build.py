import dataclasses
import hashlib
import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import tensorflow_datasets as tfds

from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.faces import finder as finder_module
from face_data.media import images
from face_data.pairs import PairSampler
from face_data.prepared import PreparedSets, build, records
from fi_gan import training
from fi_gan.settings import PRESETS
from fi_gan.warp.sampler import HeadSampler
from frontalize import models


@pytest.fixture(autouse=True)
def _one_finder(monkeypatch, finder):
    monkeypatch.setattr(build, "FaceFinder", lambda: finder)


@pytest.fixture(scope="module")
def source(tmp_path_factory, crop, landscape, save):
    folder = tmp_path_factory.mktemp("london")
    for person in ("001", "002"):
        save(folder / f"neutral_front/{person}_03.png", crop)
        save(
            folder / f"neutral_left_3quarter/{person}_02.png",
            sample_portrait.turned_crop(45)[:, ::-1],
        )
    save(folder / "neutral_front/003_03.png", landscape)
    save(folder / "cover.png", crop)
    (folder / "neutral_front/004_03.png").write_text("not a picture")
    (folder / "test.csv").write_text("dataset,person\nlondon,2\n")
    return folder


def test_the_command_records_labels_and_counts_what_it_skipped(source, tmp_path, python, finder):
    done = python(
        *("-m", "face_data.prepare", "--dataset=london", f"--source={source}"),
        *(f"--output_dir={tmp_path}", f"--exclude={source / 'test.csv'}"),
    )
    assert done.stderr == ""
    assert "2 excluded, 1 no_face, 1 not_in_layout, 1 unreadable" in done.stdout
    assert "neutral_front/003_03.png,no_face" in (tmp_path / "skipped.csv").read_text()
    manifest = json.loads((tmp_path / "prepared.json").read_text())
    assert (manifest["format_version"], manifest["people"]) == (2, ["001"])

    record = tfds.builder_from_directory(tmp_path / "aligned_faces/1.0.0").as_data_source("train")[
        1
    ]
    assert (record["person"], record["view"]) == (b"001", b"left_3quarter")
    assert record["label_yaw_degrees"] == -45
    assert record["yaw_degrees"] < -30
    assert record["landmarks"][:2, 1].mean() == pytest.approx(56)
    in_use = finder(images.read(source / "neutral_left_3quarter/001_02.png"))
    assert np.array_equal(record["image"], in_use.crop)
    (head,) = PreparedSets([tmp_path]).heads([1])
    assert np.array_equal(head.pixels[:, ::-1, :3], record["head"][:, ::-1, :3])
    assert np.array_equal(
        head.pixels[:, ::-1, :3], in_use.surroundings.head(in_use.yaw_degrees)[..., :3]
    )


def test_several_sets_read_as_one(source, tmp_path, finder, photo, save):
    save(tmp_path / "mine/Zoë, 1/a.png", photo)
    build.prepare("london", source, tmp_path / "a")
    build.prepare("folder", tmp_path / "mine", tmp_path / "b")
    corpus = PreparedSets([tmp_path / "a", tmp_path / "b"])
    assert [row.person for row in corpus.rows[3:]] == ["london/002", "folder/Zoë, 1"]
    assert np.array_equal(corpus.crops([4, 0])[0], finder(photo).crop)


def test_an_interrupted_call_keeps_its_crops(source, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(records, "write", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            build.prepare("london", source, tmp_path)
    read, again = images.read_reduced, []
    monkeypatch.setattr(images, "read_reduced", lambda p, n: again.append(p.name) or read(p, n))
    assert build.prepare("london", source, tmp_path)["faces"] == 4
    assert again == ["003_03.png"]  # It has no face, so nothing of it was kept.


def test_packing_holds_no_more_than_a_few_faces_at_once(tmp_path):
    def peak(count):
        random = np.random.default_rng(0)
        labels = dict.fromkeys(["file", "person", "view", "sitting"], "a")
        labels |= {"yaw_degrees": 0, "label_yaw_degrees": 0, "landmarks": [0.0] * 10}
        noise = (random.bytes(160 * 160 * 3) for _ in range(count))
        tracemalloc.start()
        records.write(tmp_path / str(count), (labels | {"image": x} for x in noise), False)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(10) + 2e6 > peak(200)  # The 200 are 15 MB.


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path, crop, save):
    save(tmp_path / "in/=1+1/a.png", crop)
    (tmp_path / "in/@SUM(1).png").touch()
    build.prepare("folder", tmp_path / "in", tmp_path / "set")
    assert "\n'=1+1/a.png,'=1+1," in (tmp_path / "set/index.csv").read_text()
    assert "\n'@SUM(1).png,unreadable" in (tmp_path / "set/skipped.csv").read_text()


def test_a_damaged_set_is_named(source, tmp_path):
    build.prepare("london", source, tmp_path)
    (shard,) = tmp_path.rglob("*.array_record-*")
    whole = shard.read_bytes()
    shard.write_bytes(whole[:9000] + bytes(100) + whole[9100:])
    with pytest.raises(UserError, match="is damaged"):
        PreparedSets([tmp_path]).crops([0])
    shard.write_bytes(whole[:9000])
    with pytest.raises(UserError, match="is incomplete"):
        PreparedSets([tmp_path])


def test_a_finished_set_is_never_passed_off_as_one_without_the_test_people(source, tmp_path):
    manifest = build.prepare("london", source, tmp_path)
    assert build.prepare("london", source, tmp_path) == manifest
    with pytest.raises(UserError, match="from other pictures"):
        build.prepare("london", source, tmp_path, source / "test.csv")


def test_a_folder_with_other_content_is_left_alone(source):
    with pytest.raises(UserError, match="something other than a prepared set"):
        build.prepare("london", source, source)


def test_a_folder_of_raw_photos_is_sent_to_prepare(source):
    with pytest.raises(UserError, match=r"python -m face_data\.prepare makes one"):
        PreparedSets([source])


def test_a_list_gives_its_yaws_landmarks_and_real_pairs(tmp_path, crop, finder, save):
    save(tmp_path / "front.png", crop)
    save(tmp_path / "side.png", sample_portrait.turned_crop(50))
    save(tmp_path / "other.png", crop)
    save(tmp_path / "blank.png", np.zeros_like(crop))
    points = ",".join(map(str, finder(crop).picture_points.ravel()))
    rows = ["front.png,a,,1", "side.png,a,47,1", f"other.png,b,5,,{points}", "gone.png,c"]
    rows += [f"blank.png,d,5,,{points}"]
    header = "path,person,yaw,sitting,x1,y1,x2,y2,x3,y3,x4,y4,x5,y5"
    (tmp_path / "list.csv").write_text("\n".join([header, *rows]))
    manifest = build.prepare("csv", tmp_path / "list.csv", tmp_path / "set")
    assert (manifest["skipped"], manifest["yaws_by_network"]) == ({"missing": 1, "no_face": 1}, 1)
    corpus = PreparedSets([tmp_path / "set"])
    assert [row.yaw_degrees for row in corpus.rows][1:] == [47, 5]
    assert PairSampler(corpus, range(3)).real.tolist() == [[0, 0], [1, 0]]
    (tmp_path / "list.csv").write_text("\n".join([header, *rows]).replace(",47,", ",48,"))
    with pytest.raises(UserError, match="other pictures, flags"):
        build.prepare("csv", tmp_path / "list.csv", tmp_path / "set")


def test_a_set_that_tfds_wrote_in_several_shards_opens_in_order(source, tmp_path):
    """Format 1 allows any number of shards, and compressed records."""
    build.prepare("london", source, tmp_path / "set")
    builder = tfds.builder_from_directory(tmp_path / "set/aligned_faces/1.0.0")
    examples = list(builder.as_data_source("train"))
    shutil.rmtree(tmp_path / "set/aligned_faces")
    tfds.dataset_builders.store_as_tfds_dataset(
        *("aligned_faces", "1.0.0", builder.info.features, {"train": enumerate(examples)}),
        data_dir=tmp_path / "set",
        file_format="array_record",
        download_config=tfds.download.DownloadConfig(try_download_gcs=False, num_shards=2),
        disable_shuffling=True,
    )
    assert len(list(tmp_path.rglob("*.array_record-*"))) == 2
    crops = PreparedSets([tmp_path / "set"]).crops(range(4))
    assert np.array_equal(crops, [example["image"] for example in examples])


def test_namesakes_in_two_sets_are_never_paired(tmp_path, crop, save):
    for name, tint in (("a", [0, 1, 2]), ("b", [0, 2, 1])):
        for view, face in (("front", crop), ("side", sample_portrait.turned_crop(60))):
            save(tmp_path / name / f"{view}.png", face[..., tint])
            save(tmp_path / name / f"loose_{view}.png", face[..., tint])
        rows = "front.png,1,x", "side.png,1,x", "loose_front.png,2,", "loose_side.png,2,"
        (tmp_path / name / "list.csv").write_text("\n".join(["path,person,session", *rows]))
        build.prepare(
            "csv",
            tmp_path / name / "list.csv",
            tmp_path / f"set_{name}",
            labeller=models.labeller(),
        )
    corpus = PreparedSets([tmp_path / "set_a", tmp_path / "set_b"])
    pairs = PairSampler(corpus, range(8))
    assert pairs.real.tolist() == [[0, 0], [1, 0], [4, 4], [5, 4]]
    plan = HeadSampler(PRESETS["warp"], corpus, pairs).plan(np.random.default_rng(0))
    assert set(zip(plan["posed"][-12:], plan["reference"][-12:], strict=True)) == {(3, 2), (7, 6)}


def test_changed_content_or_landmark_weights_are_noticed(tmp_path, crop, save, monkeypatch):
    picture, arguments = (
        save(tmp_path / "in/a.bmp", crop),
        ("folder", tmp_path / "in", tmp_path / "set"),
    )
    build.prepare(*arguments)
    save(picture, crop[:, ::-1])
    with pytest.raises(UserError, match="other pictures"):
        build.prepare(*arguments)
    save(picture, crop)
    build.prepare(*arguments)
    monkeypatch.setattr(finder_module, "fingerprint", lambda: "retrained")
    with pytest.raises(UserError, match="networks"):
        build.prepare(*arguments)


def test_a_set_of_format_1_is_kept_and_trains_the_warp_preset(tmp_path, crop, save):
    arguments = "folder", tmp_path / "in", tmp_path / "set"
    size = save(tmp_path / "in/a.bmp", crop).stat().st_size
    manifest = build.prepare(*arguments)
    listing = json.dumps(["folder/aligned", ["a.bmp", size]]).encode()
    manifest |= {"format_version": 1, "fingerprint": hashlib.sha256(listing).hexdigest()[:16]}
    del manifest["head_labels"], manifest["aligner"]
    (tmp_path / "set/prepared.json").write_text(json.dumps(manifest))
    assert build.prepare(*arguments, labeller=models.labeller())["faces"] == 1
    corpus, settings = (
        PreparedSets([tmp_path / "set"]),
        dataclasses.replace(PRESETS["warp"], batch_size=2),
    )
    (batch,) = training.batches(settings, corpus, PairSampler(corpus, [0]))(range(1))
    assert batch["frontal"][0, 90, 80, 3] > 240  # The shipped model's matte and depth.
    assert batch["depth"][0, 92, 80] > 8


def test_a_folder_is_never_taken_for_a_cloud_address():
    assert not any(
        str(tfds.core.Path(records._local(Path(x)))).startswith(("gs:", "s3:"))
        for x in ("/gs/a", "/s3/a")
    )

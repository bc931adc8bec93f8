"""Light CNN's crop, from `prepare` to an export's input."""

import dataclasses

import numpy as np
import pytest

import frontalize
from began_slerp import settings as began_settings
from began_slerp import training as began_training
from face_data import sample_portrait
from face_data.base.errors import UserError
from face_data.faces import alignment, face_hashes
from face_data.pairs import PairSampler
from face_data.prepared import PreparedSets, build, seen
from fi_gan import loading, training
from fi_gan.settings import PRESETS
from frontalize.pipeline import Frontalizer


@pytest.fixture(scope="module")
def turned():
    return sample_portrait.turned(55)[:, :380]  # It ends just past the nose.


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, save, photo, turned):
    folder = tmp_path_factory.mktemp("crop")
    save(folder / "photos/a.png", photo)
    save(folder / "photos/b.png", turned)
    build.prepare("folder", folder / "photos", folder / "set", crop="light_cnn")
    return PreparedSets([folder / "set"])


def eyes_x(finder, face):
    return finder(face, centred=True).picture_points[:2, 0].mean()


def test_the_eyes_stay_in_the_middle_and_the_border_is_black(corpus, finder, turned):
    ours, (theirs,) = finder(turned).crop, corpus.crops([1])
    assert eyes_x(finder, theirs) == pytest.approx(79.5, abs=2)
    assert eyes_x(finder, ours) == pytest.approx(79.5 + 16 * np.sin(np.radians(55)), abs=3)
    assert theirs[80, -1].max() == 0 < ours[80, -1].min()
    assert face_hashes.of(ours) in face_hashes.Known(seen.hashes(corpus, [1]))


def test_synthetic_turns_are_cut_the_same_way(corpus, finder):
    (batch,) = PairSampler(corpus, [0], 55).batches(12, 1, 0, range(1)).as_numpy_iterator()
    assert batch.yaw_degrees.max() > 40
    assert eyes_x(finder, batch.posed[batch.yaw_degrees.argmax()]) == pytest.approx(63.5, abs=4)


def test_a_run_keeps_its_crop_and_its_export_is_given_that(corpus, tints, turned, tmp_path):
    settings = dataclasses.replace(PRESETS["smoke"], steps=1, validation_share=0)
    training.train(settings, corpus, tmp_path / "run")
    with pytest.raises(UserError, match="cannot resume"):
        training.train(settings, tints, tmp_path / "run")
    loading.export(tmp_path / "run", tmp_path / "export")
    for precision in ("int8", "float32"):
        model = frontalize.load(tmp_path / "export", precision=precision).model
        given = Frontalizer(dataclasses.replace(model, faces=lambda faces, _: faces))(turned)
        assert np.array_equal(given.frontal, alignment.centre(corpus.crops([1]))[0])


def test_the_other_presets_refuse_it(corpus, tmp_path):
    with pytest.raises(UserError, match="--preset=paper only"):
        training.train(PRESETS["warp"], corpus, tmp_path)
    with pytest.raises(UserError, match="paper preset only"):
        began_training.train(began_settings.PRESETS["smoke"], corpus, tmp_path)

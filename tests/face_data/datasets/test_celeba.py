"""CelebA itself is not at hand, so these use stand-ins with its layouts."""

import numpy as np
import pytest
import tensorflow_datasets as tfds

from face_data.base.errors import UserError
from face_data.datasets import registry
from face_data.fetch_celeba import fetch
from face_data.media import images
from face_data.pairs import PairSampler
from face_data.prepared import PreparedSets, build


def test_the_usual_crop_is_cut_without_detection(tmp_path, photo, save):
    picture = photo[100:318, 180:358]
    save(tmp_path / "celeba/img_align_celeba/000001.png", picture)
    save(tmp_path / "celeba/img_align_celeba/000002.png", photo)
    (tmp_path / "celeba/identity_CelebA.txt").write_text("\ufeff000001.jpg  2880\r\n")
    manifest = build.prepare("celeba", tmp_path / "celeba", tmp_path / "set", crop="celeba")
    assert (manifest["people"], manifest["skipped"]) == (["2880"], {"wrong_size": 1})
    corpus = PreparedSets([tmp_path / "set"])
    assert np.array_equal(corpus.crops([0])[0, 16:-16, 16:-16], picture[50:178, 25:153])
    assert corpus.crop == "celeba"
    assert len(PairSampler(corpus, [0])) == 0  # FI-GAN must not take it for an aligned crop.
    with pytest.raises(UserError, match="fits only"):
        build.prepare("folder", tmp_path / "celeba", tmp_path / "other", crop="celeba")


def test_tfds_own_builder_becomes_a_folder_that_prepare_reads(tmp_path):
    with tfds.testing.mock_data(num_examples=3):
        assert fetch(tmp_path / "celeba", tmp_path / "tfds", "train") == 3
    labels, strays = registry.scan("celeba", tmp_path / "celeba")
    assert [images.read(path).shape for path in labels] == [(218, 178, 3)] * 3
    assert all(label.person.isdecimal() for label in labels.values())
    assert strays == []

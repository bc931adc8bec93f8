"""A researcher's own recipe and step."""

import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf

from face_core import exports
from face_data.base.errors import UserError
from fi_gan import loading, training
from fi_gan.model import FiGan
from fi_gan.paper.networks import Generator
from fi_gan.paper.recipe import PaperRecipe
from fi_gan.settings import PRESETS

SETTINGS = dataclasses.replace(PRESETS["smoke"], steps=2)


class Brighter(PaperRecipe):
    def losses(self, batch):
        bias = self.generator.decoder.conv7.conv.bias
        return super().losses(batch).plus("dimness", -tf.reduce_sum(bias), 1e3)


class Black(Generator):
    def call(self, faces, yaw_radians, training=False):
        return -keras.ops.ones_like(super().call(faces, yaw_radians, training))


class OwnGenerator(PaperRecipe):
    @staticmethod
    def build_generator(settings):
        return Black(settings.width)


class Counting(FiGan):
    def train_step(self, batch):
        return super().train_step(batch) | {"rows": tf.cast(batch.posed.shape[0], tf.float32)}


def test_an_added_loss_and_a_subclass_train_log_and_export(tints, tmp_path, board_tags):
    training.train(SETTINGS, tints, tmp_path, recipe=Brighter, model_class=Counting)
    assert board_tags(tmp_path)["rows"] == {2: 4}
    assert board_tags(tmp_path)["loss/dimness"][2] < 0
    bias = loading.load(tmp_path)[0].decoder.conv7.conv.bias
    assert bias.numpy() == pytest.approx([2 * SETTINGS.learning_rate] * 3, rel=0.01)
    with pytest.raises(UserError, match=r"custom code was .*Brighter"):
        training.train(dataclasses.replace(SETTINGS, steps=3), tints, tmp_path)


def test_an_own_generator_is_never_exported_as_the_presets(tints, tmp_path):
    training.train(SETTINGS, tints, tmp_path / "run", recipe=OwnGenerator)
    with pytest.raises(UserError, match="has the generator of OwnGenerator"):
        loading.export(tmp_path / "run", tmp_path / "export")
    loading.export(tmp_path / "run", tmp_path / "export", OwnGenerator)
    faces = np.full((1, 128, 128, 3), 200, np.uint8)
    assert not exports.load(tmp_path / "export")(faces, np.zeros(1)).any()

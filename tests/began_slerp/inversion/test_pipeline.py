"""Fitting and interpolation, with the shipped weights."""

import dataclasses

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from began_slerp import loading
from began_slerp.inversion import fitting, strips
from began_slerp.inversion.pipeline import Pipeline
from began_slerp.settings import FITS, Fit
from face_core.training.validation import diversity
from face_data import sample_portrait
from face_data.faces import alignment
from face_data.media import image_ops, images
from face_data.sampling.unpaired import Faces


@pytest.fixture(scope="module")
def networks():
    return loading.load()[0]


@pytest.fixture(scope="module")
def samples(networks):
    return networks.generator(np.random.default_rng(1).uniform(-1, 1, (16, 64)))


def test_the_weights_fit_their_budget_and_saw_no_test_person(held_out_people):
    people = set(loading.load()[1]["people"])
    assert loading.WEIGHTS.stat().st_size <= 10e6
    assert len(people) > 1000
    assert not people & held_out_people


def test_samples_are_varied_faces(samples, finder):
    large = image_ops.to_pixels(image_ops.enlarge(samples, 128)).numpy()
    yaws = [finder(sample, centred=True).yaw_degrees for sample in large]
    assert diversity(large) > 0.25
    assert min(yaws) < -20 < 20 < max(yaws)


def test_fitting_recovers_what_the_generator_made(networks, samples):
    targets, how = samples[:4], Fit(background_weight=1.0)
    start = networks.starter(targets)
    latents = tf.function(fitting.fit)(networks.generator, targets, start, how).latents
    assert np.abs(networks.generator(start) - targets).mean() > 0.05
    assert np.abs(networks.generator(latents) - targets).mean() < 0.05


def test_each_fit_stops_by_itself_and_the_loop_compiles_under_xla():
    def generator(latents):
        return tf.zeros((2, 8, 8, 3)) + latents[:, None, None]

    targets, start = generator(tf.constant([[0.0], [2.5]])), tf.zeros((2, 1))
    fit = tf.function(lambda: fitting.fit(generator, targets, start, Fit()), jit_compile=True)()
    assert fit.latents[:, 0].numpy() == pytest.approx([0, 2.5], abs=0.01)
    assert 20 == fit.steps[0] < fit.steps[1] < 200


@pytest.mark.parametrize("how", [FITS["fast"], FITS["paper"], Fit("encoder", path="linear")])
def test_a_face_does_not_depend_on_its_batch(networks, crop, how):
    pipeline = Pipeline(networks, dataclasses.replace(how, fit_steps=5, fit_rate=0.05))
    t = tf.constant([0.3])
    pixels = alignment.centre(np.stack([255 - crop, sample_portrait.turned_crop(40)]))
    yaws = tf.constant([0.0, 40])
    together = pipeline.frames(Faces(pixels, yaws), t).numpy().astype(int)
    alone = pipeline.frames(Faces(pixels[1:], yaws[1:]), t).numpy()
    assert np.abs(together[1] - alone[0]).max() <= 1
    assert np.abs(together[0] - alone[0]).mean() > 3


def test_london_strips_turn_through_the_front(networks, london, finder):
    interpolator = strips.interpolator(Pipeline(networks, Fit(fit_steps=60)), frames=3)
    photos = [london / f"neutral_left_3quarter/{person}_02.jpg" for person in ("008", "013", "019")]
    frames = [result.frontal for result in interpolator.many(photos)]
    yaws = [[finder(frame, centred=True).yaw_degrees for frame in strip] for strip in frames]
    first, middle, last = np.transpose(yaws)
    assert first.max() < -25 < 25 < last.min()
    assert np.median(np.abs(middle)) <= 10


def test_the_command_draws_strips_and_warns_outside_its_range(python, crop, tmp_path, save):
    save(tmp_path / "front.png", crop)
    save(tmp_path / "turned.png", sample_portrait.turned_crop(45))
    arguments = "front.png", "turned.png", "gone.png", "--fit_steps=2"
    done = python("-m", "began_slerp.interpolate", *arguments, cwd=tmp_path, status=1)
    warning, failure = done.stderr.splitlines()
    assert warning.startswith("warning: front.png: turned by")
    assert failure == "gone.png: no such file or folder"
    assert images.read(tmp_path / "out/turned.png").shape == (144, 12 * 128, 3)
    assert images.read(tmp_path / "out/figure_2.png").shape == (2 * 144, 12 * 128, 3)
    with Image.open(tmp_path / "out/turned.gif") as animation:
        assert animation.n_frames == 18

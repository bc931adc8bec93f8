import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf

from began_slerp import validation
from began_slerp.model import Began
from began_slerp.networks import Networks
from began_slerp.settings import PRESETS
from face_data.sampling.unpaired import FaceSampler


def tiny(**changes):
    keras.utils.set_random_seed(0)
    return Began(dataclasses.replace(PRESETS["smoke"], **changes))


@pytest.fixture(scope="module")
def batches(tints):
    return FaceSampler(tints, range(6), mirror=True, turned_share=0.5).batches(4, 0, range(3))


@pytest.fixture(scope="module")
def batch(batches):
    return next(iter(batches))


def test_sizes_and_rates_are_the_specifications():
    networks = Networks(PRESETS["recommended"])
    assert networks.generator.count_params() == 1_716_611
    assert networks.discriminator.count_params() == 13_405_379
    assert next(iter(PRESETS)) == "recommended"
    assert [PRESETS[name].learning_rate for name in ("paper", "recommended")] == [1e-3, 1e-4]


@pytest.mark.parametrize(("gamma", "gain", "k"), [(0.7, 0.1, 0.4), (0, 1, 0.001), (1, 1, 0.999)])
def test_losses_k_and_m_global_match_numpy(batch, monkeypatch, gamma, gain, k):
    model = tiny(gamma=gamma, lambda_k=gain)
    model.k.assign(k)
    latents = np.linspace(-1, 1, 32, dtype=np.float32).reshape(4, 8)
    monkeypatch.setattr(keras.random, "uniform", lambda *_, **__: latents)
    real = batch.pixels.numpy().reshape(4, 64, 2, 64, 2, 3).mean((2, 4)) / 127.5 - 1
    l_real, l_fake = (
        np.abs(x - model.discriminator(x).numpy()).mean()
        for x in (real, model.generator(latents).numpy())
    )
    logs = {name: float(value) for name, value in model.train_step(batch).items()}
    gap = gamma * l_real - l_fake
    assert logs["loss/g"] == pytest.approx(l_fake, rel=1e-4)
    assert logs["loss/d"] == pytest.approx(l_real - k * l_fake, rel=1e-4)
    assert logs["balance/m_global"] == pytest.approx(l_real + abs(gap), rel=1e-4)
    expected = {0.7: k + gain * gap, 0: 0, 1: 1}[gamma]  # The last two are clipped.
    assert logs["balance/k_t"] == float(model.k) == pytest.approx(expected, rel=1e-5)


def test_each_optimizer_holds_one_network_and_a_step_moves_every_weight(batch):
    model = tiny()
    before = model.get_weights()
    model.train_step(batch)
    still = [w.name for w, old in zip(model.weights, before, strict=True) if np.all(w == old)]
    assert still == ["steps_at_zero"]
    optimizers = model.g_optimizer, model.d_optimizer, model.starter_optimizer
    for network, optimizer in zip(model.networks, optimizers, strict=True):
        slots = [v for v in optimizer.variables if v.name.endswith("momentum")]
        assert [v.shape for v in slots] == [w.shape for w in network.trainable_weights]


def test_fit_under_xla_halves_the_rate_to_a_floor_and_fades_the_residuals(batches):
    model = tiny(
        learning_rate=6e-5, halve_every=1, vanishing_steps=4, skip_connections=True, crop="centred"
    )
    model.compile(jit_compile=True)
    history = model.fit(batches, epochs=3, steps_per_epoch=1, shuffle=False, verbose=0).history
    assert history["balance/learning_rate"] == pytest.approx([6e-5, 3e-5, 2e-5])
    assert float(model.d_optimizer.learning_rate) == pytest.approx(2e-5)
    assert float(model.generator.carry) == float(model.discriminator.encoder.carry) == 0.5
    assert model.generator.get_layer("conv16a").kernel.shape == (3, 3, 8, 4)


def test_full_residuals_bypass_the_convolutions():
    generator, latents = tiny(vanishing_steps=10).generator, tf.ones((1, 8))
    first = generator.reshape(generator.fc(latents)).numpy().repeat(8, 1).repeat(8, 2)
    assert np.allclose(generator(latents), generator.to_rgb(first), atol=1e-5)


def test_a_long_stay_of_k_at_zero_is_reported(batch):
    model = tiny(gamma=0.0)
    model.steps_at_zero.assign(1999)
    assert validation.validate(model, batch).warnings == ()
    model.train_step(batch)
    assert "k_t has been 0 for 2000 steps" in validation.validate(model, batch).warnings[0]

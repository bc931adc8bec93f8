import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf

from face_data.pairs import Pairs, PairSampler
from fi_gan.model import FiGan, generator_rate
from fi_gan.paper import yaw_flip
from fi_gan.settings import PRESETS


def toy_expert(faces):
    return [faces[:, ::16, ::16], 3 * faces[:, 64]]


def terms_of(model, batch):
    losses = model.recipe.losses(batch)
    return losses.terms | {"total": losses.generator}


def tiny(expert=toy_expert, /, **changes):
    keras.utils.set_random_seed(0)
    return FiGan(dataclasses.replace(PRESETS["smoke"], **changes), expert)


@pytest.fixture(scope="module")
def batches(tints):
    return PairSampler(tints, range(6)).batches(4, 1, 0, range(2))


@pytest.fixture(scope="module")
def batch(batches):
    return next(iter(batches))


@pytest.fixture(scope="module")
def model():
    return tiny()


def test_the_paper_preset_has_the_papers_values():
    s = PRESETS["paper"]
    assert (s.batch_size, s.learning_rate, s.width, s.saturating) == (12, 0.0008, 1, True)


def test_the_total_is_equation_8(model, batch):
    t = {name: float(value) for name, value in terms_of(model, batch).items()}
    expected = t["pixel"] + 0.2 * t["sym"] + 0.003 * t["ip"] + 0.00005 * t["feature"]
    assert t["total"] == pytest.approx(expected + 0.001 * (t["adv1"] + t["adv2"]), rel=1e-6)


def test_l_pixel_has_a_weight_too(batch):
    others = "symmetry", "identity", "feature", "image_adversarial", "feature_adversarial"
    terms = terms_of(tiny(pixel_weight=3.0, **{f"{x}_weight": 0.0 for x in others}), batch)
    assert float(terms["total"]) == pytest.approx(3 * float(terms["pixel"]))


def test_without_saturation_g_minimises_minus_log_d():
    logits, printed = tf.math.log([1 / 4, 9]), tf.constant(7.0)  # D says 1/5 and 9/10.
    assert tiny().recipe.for_generator(printed, logits) == 7
    loss = tiny(saturating=False).recipe.for_generator(printed, logits)
    assert float(loss) == pytest.approx(-np.log([1 / 5, 9 / 10]).mean())


def test_the_rate_rises_holds_and_falls():
    changes = {"learning_rate": 1.0, "steps": 100, "warmup_steps": 4, "decay_share": 0.5}
    rate = generator_rate(dataclasses.replace(PRESETS["smoke"], **changes))
    rates = [float(rate(step)) for step in (0, 3, 50, 75, 100)]
    assert rates == pytest.approx([0.25, 1, 1, 0.5, 0])


def test_a_pair_that_points_left_trains_as_its_mirror_image(model, batch):
    left = Pairs(batch.posed[:, :, ::-1], -batch.yaw_degrees, batch.frontal[:, :, ::-1])
    assert float(terms_of(model, left)["total"]) == float(terms_of(model, batch)["total"])


def test_the_flip_is_undone_and_the_yaw_becomes_radians():
    def generator(faces, yaw_radians):
        assert np.allclose(yaw_radians, [np.pi / 6, np.pi / 2])
        assert np.array_equal(faces[:, 0, :, 0], [[-1, 1], [1, -1]])
        return faces

    faces = tf.reshape(tf.constant([0, 255, 0, 255], tf.uint8), (2, 1, 2, 1))
    assert np.array_equal(yaw_flip.frontalize(generator, faces, tf.constant([30.0, -120])), faces)


def test_the_feature_loss_reaches_the_frontal_features_and_adv1_does_not(batch):
    model = tiny(batch_norm=False)
    frontal = tf.cast(batch.frontal, tf.float32)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(frontal)
        terms = terms_of(model, batch._replace(frontal=frontal))
    assert np.any(tape.gradient(terms["feature"], frontal))
    assert not np.any(tape.gradient(terms["adv1"], frontal))


@pytest.mark.parametrize(
    ("optimizer", "network", "term", "sign"),
    [
        ("g_optimizer", "generator", "total", -1),
        ("d_i_optimizer", "image_discriminator", "adv2", 1),
        ("d_f_optimizer", "feature_discriminator", "adv1", 1),
    ],
)
def test_each_optimizer_moves_its_own_network_alone_the_right_way(
    batch, optimizer, network, term, sign
):
    model = tiny(learning_rate=0)
    getattr(model, optimizer).learning_rate = 1e-5
    before = {w.path: w.numpy() for w in model.trainable_weights}
    logs = model.train_step(batch)
    moved = {w.path for w in model.trainable_weights if np.any(w.numpy() != before[w.path])}
    own = getattr(model, network).trainable_weights
    assert {w.path for w in own if w.name != "bias"} <= moved <= {w.path for w in own}
    assert np.sign(terms_of(model, batch)[term] - logs[f"loss/{term}"]) == sign


def test_fit_runs_the_same_step_under_xla_with_the_dlib_expert(batches, batch):
    model = tiny(None, expert="dlib")
    expected = terms_of(model, batch)
    model.compile(jit_compile=True)
    history = model.fit(batches, epochs=2, steps_per_epoch=1, shuffle=False, verbose=0).history
    assert model.jit_compile
    for name in ("pixel", "sym", "ip", "adv1", "adv2", "feature"):
        first, second = history[f"loss/{name}"]
        assert first == pytest.approx(float(expected[name]), rel=1e-3)
        assert second != first


def test_bfloat16_gives_float32_losses_of_the_same_size(model, batch):
    logs = tiny(precision="mixed_bfloat16").train_step(batch)
    assert {value.dtype for value in logs.values()} == {tf.float32}
    expected = float(terms_of(model, batch)["total"])
    assert float(logs["loss/total"]) == pytest.approx(expected, rel=0.02)

import keras
import numpy as np
import pytest
import tensorflow as tf

from face_core.nn.optimizers import Adam


def network():
    layers = keras.layers.Dense(2, name="fc"), keras.layers.BatchNormalization(name="norm")
    return keras.Sequential([keras.Input((3,)), *layers], name="n")


def descend(optimizer, network, scale=1):
    x = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    with tf.GradientTape() as tape:
        loss = scale * tf.reduce_sum(tf.sin(network(x, training=True) + 1))
    return float(optimizer.descend(tape, loss))


def test_the_gradient_is_clipped_and_its_norm_logged_unclipped():
    model = network()
    optimizer = Adam(model, 0.1, 0.0, clip_norm=0.5)
    assert descend(optimizer, model, 100) > 50
    gradients = [x for name, x in optimizer.state().items() if name.endswith("_momentum")]
    assert float(tf.linalg.global_norm([x.value for x in gradients])) == pytest.approx(0.5)


@pytest.mark.parametrize(("step", "decay"), [(1000, 0.9), (7, 0.5)])
def test_the_ema_follows_weights_and_statistics_and_forgets_early_steps_faster(step, decay):
    model = network()
    optimizer = Adam(model, 0.1, 0.9, ema_decay=0.9)
    optimizer.iterations.assign(step)
    before = model.get_weights()
    descend(optimizer, model)
    for old, weight in zip(before, model.weights, strict=True):
        expected = decay * old + (1 - decay) * weight.numpy()
        assert np.allclose(optimizer.state()[f"average/{weight.path}"], expected, atol=1e-6)
    assert not np.allclose(before[-1], model.weights[-1])

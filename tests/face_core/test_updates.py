import keras
import numpy as np
import pytest
import tensorflow as tf

from face_core.updates import Adam


@pytest.mark.parametrize("options", [{}, {"weight_decay": 0.3, "global_clipnorm": 0.5}])
def test_the_fused_adam_equals_keras_own(options):
    x = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    ours, theirs = (keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)]) for _ in "ab")
    theirs.set_weights(ours.get_weights())
    fused = Adam.of(ours, 0.1, 0.8, beta_2=0.9, **options)
    stock = keras.optimizers.Adam(0.1, 0.8, 0.9, 1e-8, **options)
    for step in range(1, 5):
        with tf.GradientTape(persistent=True) as tape:
            losses = [tf.reduce_sum((step * network(x) - 1) ** 2) for network in (ours, theirs)]
        gradients = tape.gradient(losses[1], theirs.trainable_weights)
        stock.apply(gradients, theirs.trainable_weights)
        norm = fused.descend(tape, losses[0])
        assert float(norm) == pytest.approx(float(tf.linalg.global_norm(gradients)), rel=1e-4)
    states = ours.weights + fused.variables, theirs.weights + stock.variables
    for got, expected in zip(*states, strict=True):
        assert np.allclose(got, expected, atol=1e-5)

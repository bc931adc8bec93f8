import keras
import numpy as np
import pytest
import tensorflow as tf

from face_core.normalization import BatchNorm


@pytest.mark.parametrize("training", [True, False])
def test_the_fused_layer_equals_keras_own(training):
    x = tf.constant(np.random.default_rng(0).normal(2, 3, (2, 2, 2, 3)), tf.float32)
    results = []
    for kind in (BatchNorm, keras.layers.BatchNormalization):
        layer = kind(momentum=0.9, epsilon=1e-5)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = layer(x, training=training)
            loss = tf.reduce_sum(y**3)
        results.append([y, *tape.gradient(loss, [x, layer.gamma]), *layer.get_weights()])
    for ours, theirs in zip(*results, strict=True):
        assert np.allclose(ours, theirs, atol=1e-4)

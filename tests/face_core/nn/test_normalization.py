import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from face_core.nn.layers import Deconvolution
from face_core.nn.normalization import Normalized


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("kinds", [(layers.Conv2D,) * 2, (Deconvolution, layers.Conv2DTranspose)])
def test_the_fused_layer_equals_keras_own_two(kinds, training):
    random = np.random.default_rng(0)
    x = tf.constant(random.normal(2, 3, (2, 4, 4, 3)), tf.float32)
    ours, theirs = (
        Normalized("both", kind(3, 2, 2, "same"), layers.BatchNormalization(momentum=0.9))
        for kind in kinds
    )
    ours(x), theirs(x)
    weights = [random.uniform(0.5, 1.5, w.shape) for w in ours.weights]
    results = []
    for layer in (ours, theirs):
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            tape.watch(x)
            if layer is ours:
                y = layer(x, training=training)
            else:
                y = layer.norm(layer.conv(x), training=training)
            loss = tf.reduce_mean(tf.sin(y))
        gradients = tape.gradient(loss, [x, layer.conv.kernel, layer.norm.gamma])
        results.append([y, *gradients, *layer.get_weights()])
    for got, expected in zip(*results, strict=True):
        assert np.allclose(got, expected, atol=1e-4)

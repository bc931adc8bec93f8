from math import log

import pytest
import tensorflow as tf

from fi_gan.paper import losses

c = tf.constant


def test_feature_is_a_squared_sum_averaged_over_the_batch():
    assert float(losses.feature(c([[3.0, 4], [1, 0]]), c([[0.0, 0], [0, 0]]))) == (25 + 1) / 2


def test_pixel_is_a_mean_absolute_difference():
    assert (
        float(losses.pixel(c([[1.0, -1], [0, 0.5]]), c([[0.0, 1], [0, -0.5]]))) == (1 + 2 + 1) / 4
    )


def test_symmetry_pairs_the_first_column_with_the_last():
    row = tf.reshape(c([1.0, 2, 5, 9]), (1, 1, 4, 1))
    assert float(losses.symmetry(row)) == (8 + 3) / 2


def test_identity_sums_each_layers_mean():
    output, truth = [c([[1.0, 3]]), c([[0.0, 0, 0, 2]])], [c([[0.0, 0]]), c([[0.0, 0, 0, 0]])]
    assert float(losses.identity(output, truth)) == 2 + 0.5


def test_adversarial_terms_are_logs_of_probabilities():
    real, fake = c([log(3), 0]), c([log(1 / 4), log(9)])  # D says 3/4 and 1/2; 1/5 and 9/10.
    expected = (log(3 / 4) + log(1 / 2) + log(4 / 5) + log(1 / 10)) / 2
    assert float(losses.adversarial(real, fake)) == pytest.approx(expected)


def test_a_certain_discriminator_gives_a_finite_loss():
    assert float(losses.adversarial(c([-200.0]), c([200.0]))) == -400

"""Find the latents from which a frozen generator makes given pictures."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from began_slerp.settings import Fit

_BETA_1, _EPSILON = 0.9, 1e-8
_WINDOW = 20  # Steps over which a fit must gain its tolerance.


class Fitted(NamedTuple):
    latents: tf.Tensor  # (n, N_z)
    errors: tf.Tensor  # (n,): the weighted mean absolute error that is left.
    steps: tf.Tensor  # (n,): how many steps each picture took.


class _State(NamedTuple):
    step: tf.Tensor
    latents: tf.Tensor
    first_moment: tf.Tensor
    second_moment: tf.Tensor
    best: Fitted
    earlier_errors: tf.Tensor  # The best errors one window ago.
    running: tf.Tensor


def fit(
    generator: Callable[[tf.Tensor], tf.Tensor], targets: tf.Tensor, start: tf.Tensor, how: Fit
) -> Fitted:
    """Adam on each picture's L1 error, in one loop that XLA can compile.

    Each picture has its own error, moments and stop, so the rest of its batch cannot affect it.
    Adam is written out because a Keras optimizer's variables would fix the batch size.
    """
    weights, beta_2 = _pixel_weights(targets.shape[1], how.background_weight), how.fit_beta_2

    def advance(state: _State) -> tuple[_State]:
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(state.latents)
            errors = tf.reduce_mean(weights * tf.abs(generator(state.latents) - targets), (1, 2, 3))
        gradient = tape.gradient(errors, state.latents)
        better = state.running & (errors < state.best.errors)
        best = Fitted(
            tf.where(better[:, None], state.latents, state.best.latents),
            tf.where(better, errors, state.best.errors),
            tf.where(state.running, state.step, state.best.steps),
        )
        checking = state.step % _WINDOW == 0
        stalled = checking & (state.earlier_errors - best.errors < how.tolerance)
        earlier_errors = tf.where(checking, best.errors, state.earlier_errors)

        step = state.step + 1
        first = _BETA_1 * state.first_moment + (1 - _BETA_1) * gradient
        second = beta_2 * state.second_moment + (1 - beta_2) * gradient**2
        move = first / (1 - _BETA_1**step) / (tf.sqrt(second / (1 - beta_2**step)) + _EPSILON)
        latents = state.latents - how.fit_rate * move
        return (
            _State(step, latents, first, second, best, earlier_errors, state.running & ~stalled),
        )

    zeros, unknown = tf.zeros_like(start), tf.zeros_like(start[:, 0]) + float("inf")
    best = Fitted(start, unknown, zeros[:, 0])
    initial = _State(tf.constant(0.0), start, zeros, zeros, best, unknown, unknown > 0)
    (final,) = tf.while_loop(
        lambda state: (state.step <= how.fit_steps) & tf.reduce_any(state.running),
        advance,
        (initial,),
    )
    return final.best


def _pixel_weights(side: int, background: float) -> np.ndarray:
    """(side, side, 1) with a mean of 1: an oval over the eyes, nose and mouth, with a soft edge."""
    y, x = (np.mgrid[:side, :side] + 0.5) / side - 0.5
    weights = np.clip((1.2 - np.hypot(x / 0.23, y / 0.39)) / 0.4, background, 1)
    return (weights / weights.mean())[..., None].astype(np.float32)

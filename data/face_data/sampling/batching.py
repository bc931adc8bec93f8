"""Random batches that a resumed run draws again exactly."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from face_data.prepared.corpus import Corpus


def by_step(
    draw: Callable[[np.random.Generator], dict[str, np.ndarray]], seed: int, steps: range
) -> tf.data.Dataset:
    """For each step, the arrays that `draw` makes from a generator of that step's own."""
    example = draw(np.random.default_rng(seed))

    def arrays(step: np.int64) -> list[np.ndarray]:
        return list(draw(np.random.default_rng([seed, int(step)])).values())

    def batch(step: tf.Tensor) -> dict[str, tf.Tensor]:
        values = tf.numpy_function(arrays, [step], [array.dtype for array in example.values()])
        return {
            name: tf.ensure_shape(value, array.shape)
            for (name, array), value in zip(example.items(), values, strict=True)
        }

    return tf.data.Dataset.range(steps.start, steps.stop).map(batch, tf.data.AUTOTUNE)


def with_crops(plan: dict[str, np.ndarray], corpus: Corpus) -> dict[str, np.ndarray]:
    """A plan in which each array of integers has given way to the crops with those indices."""
    wanted = {name: array for name, array in plan.items() if array.dtype.kind == "i"}
    distinct = np.unique(np.concatenate(list(wanted.values())))
    crops = corpus.crops(distinct.tolist())
    return plan | {name: crops[distinct.searchsorted(array)] for name, array in wanted.items()}

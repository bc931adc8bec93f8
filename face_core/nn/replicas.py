"""How a training step spreads over devices. With one device, nothing here does anything.

Every replica is given the whole batch and computes the losses of the whole batch. Only the passes
through the networks, which are nearly all of the work, are shared out. So random numbers, means
over a part of the batch and BEGAN's k_t are those of one device, whatever the number of replicas.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf


def count() -> int:
    return int(tf.distribute.get_strategy().num_replicas_in_sync)


def shared(network: Callable[..., Any], *batches: tf.Tensor, **options: Any) -> Any:
    """`network(*batches)`, with each replica working on its own rows.

    Rows of zeros make the shares even, so a network with batch statistics needs even shares.
    """
    if count() == 1:
        return network(*batches, **options)
    context, size = tf.distribute.get_replica_context(), batches[0].shape[0]

    share = math.ceil(size / count())

    def own(batch: tf.Tensor) -> tf.Tensor:
        batch = tf.pad(batch, [(0, share * count() - size), *[(0, 0)] * (batch.shape.rank - 1)])
        shares = tf.reshape(batch, (count(), share, *batch.shape[1:]))
        return shares[context.replica_id_in_sync_group]

    def whole(part: tf.Tensor) -> tf.Tensor:
        gathered = context.all_gather(tf.cast(part, tf.float32), 0)[:size]
        return tf.cast(tf.ensure_shape(gathered, (size, *part.shape[1:])), part.dtype)

    return tf.nest.map_structure(whole, network(*map(own, batches), **options))


def mean(values: Sequence[tf.Tensor]) -> list[tf.Tensor]:
    """Each value's mean over the replicas."""
    if count() == 1:
        return list(values)
    return tf.distribute.get_replica_context().all_reduce("mean", list(values))

"""The devices and machines that train one run together."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from face_core.nn.devices import compiled, on_gpu, unused_gpu
from face_data.base.errors import Failure, UserError

_GPU_STEPS_PER_CALL = 10
_LOST_CONTACT = (
    tf.errors.UnavailableError,
    tf.errors.AbortedError,
    tf.errors.CancelledError,
    tf.errors.FailedPreconditionError,
)


class Cluster:
    def __init__(self, strategy: tf.distribute.Strategy | None = None) -> None:
        """A `MirroredStrategy` or a `MultiWorkerMirroredStrategy`; without one, one device."""
        self.strategy = strategy or tf.distribute.get_strategy()
        self.replicas = int(self.strategy.num_replicas_in_sync)
        self.has_peers = isinstance(self.strategy, tf.distribute.MultiWorkerMirroredStrategy)
        self.is_chief = not self.has_peers or bool(self.strategy.extended.should_checkpoint)

    @classmethod
    def open(cls, devices: int, multi_worker: bool) -> Cluster:
        """This many local devices, and TF_CONFIG's workers. Call before TensorFlow computes."""
        cards = tf.config.list_physical_devices("GPU")
        if cards and devices > len(cards):
            raise UserError(f"--devices is {devices}, and this machine has {len(cards)} GPUs")
        if devices > 1 and (reason := unused_gpu()):
            raise UserError(f"--devices is {devices}, but {reason}")
        if cards:
            tf.config.set_visible_devices(cards[:devices], "GPU")
        if multi_worker:
            if devices > 1 and not cards:
                raise UserError("without a GPU, each worker is one device; leave out --devices")
            return cls(_workers())
        if devices == 1:
            return cls()
        if not cards:
            parts = [tf.config.LogicalDeviceConfiguration()] * devices
            tf.config.set_logical_device_configuration(
                tf.config.list_physical_devices("CPU")[0], parts
            )
        names = [
            device.name for device in tf.config.list_logical_devices("GPU" if cards else "CPU")
        ]
        return cls(tf.distribute.MirroredStrategy(names))

    def describe(self) -> str:
        """Where training computes."""
        names = (
            tf.config.experimental.get_device_details(x).get("device_name", x.name)
            for x in tf.config.get_visible_devices("GPU")
        )
        text = f"Training on {', '.join(names) or 'the CPU'}"
        text += f", as {self.replicas} replicas" if self.replicas > 1 else ""
        return f"{text}: {reason}." if (reason := unused_gpu()) else f"{text}."

    def require_even_shares(self, batch_size: int) -> None:
        if batch_size % self.replicas:
            raise UserError(f"{self.replicas} devices cannot share a batch of {batch_size} evenly")

    def compiled(self, train_step: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """The step on every replica. XLA compiles it only where there is one."""
        if self.replicas == 1:
            return compiled(train_step)

        def step(batch: Any) -> Any:
            logs = self.strategy.run(train_step, (batch,))
            return self.strategy.experimental_local_results(logs)[0]

        return tf.function(step, autograph=False)

    def steps_per_call(self) -> int:
        """Python's call counts beside a GPU's step. Without XLA, each copy compiles anew."""
        return _GPU_STEPS_PER_CALL if on_gpu() and self.replicas == 1 else 1

    def wait(self) -> None:
        """Until every worker has come this far."""
        self._gather(0)

    def any(self, flag: bool) -> bool:
        """Whether it is set on any worker. Each waits here for the others."""
        return bool(self._gather(flag).any())

    def require_same(self, value: object, cause: str) -> None:
        digest = hashlib.sha256(repr(value).encode()).digest()
        if len(set(self._gather(int.from_bytes(digest[:7])))) > 1:
            raise UserError(f"the workers differ in {cause}")

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        """Turns the loss of a worker, or a want of memory, into a plain message."""
        try:
            yield
        except tf.errors.ResourceExhaustedError, MemoryError:
            raise Failure("memory ran out; use a smaller --batch_size or network") from None
        except _LOST_CONTACT:
            if not self.has_peers:
                raise
            raise Failure(
                "another worker has stopped. Rerun the command on every machine to resume."
            ) from None

    def _gather(self, value: int) -> np.ndarray:
        if not self.has_peers:
            return np.array([value])
        own = self.strategy.experimental_distribute_values_from_function(
            lambda _: tf.constant([int(value)], tf.int64)
        )
        return self.strategy.gather(own, 0).numpy()


def _workers() -> tf.distribute.Strategy:
    if not os.environ.get("TF_CONFIG"):
        raise UserError("--multi_worker needs the variable TF_CONFIG; see docs/training.md")
    try:
        return tf.distribute.MultiWorkerMirroredStrategy()
    except (ValueError, KeyError, TypeError, AttributeError, tf.errors.OpError) as error:
        raise UserError(f"TF_CONFIG cannot be used: {str(error).splitlines()[0]}") from None

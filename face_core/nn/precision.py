"""Whether networks compute in float32 or in bfloat16."""

import contextlib
import os
import platform
from collections.abc import Iterable, Iterator
from pathlib import Path

import keras
import tensorflow as tf

from face_data.base.precisions import AUTO, BFLOAT16, FLOAT32

_AMPERE = 8, 0
_CPU_FEATURES = {"avx512_bf16", "amx_bf16"}


def resolve_precision(policy: str) -> str:
    """`auto` is bfloat16 where the hardware multiplies in it. Elsewhere it would be slower."""
    if policy != AUTO:
        return policy
    if cards := tf.config.get_visible_devices("GPU"):
        details = map(tf.config.experimental.get_device_details, cards)
        native = all(x.get("compute_capability", (0, 0)) >= _AMPERE for x in details)
    else:
        native = (
            platform.system() == "Linux"
            and os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
            and not _CPU_FEATURES.isdisjoint(Path("/proc/cpuinfo").read_text().split())
        )
    return BFLOAT16 if native else FLOAT32


@contextlib.contextmanager
def dtype_policy(policy: str) -> Iterator[None]:
    """Layers made in here compute under this policy. Their weights stay float32."""
    earlier = keras.config.dtype_policy()
    keras.config.set_dtype_policy(resolve_precision(policy))
    try:
        yield
    finally:
        keras.config.set_dtype_policy(earlier)


def to_float32(networks: Iterable[keras.Model]) -> None:
    """Have networks that were made in bfloat16 compute in float32 from now on."""
    for network in networks:
        for layer in network._flatten_layers():
            layer.dtype_policy = FLOAT32

import dataclasses

import pytest
import tensorflow as tf

from face_core.cluster import Cluster
from face_data.base import precisions
from face_data.base.errors import UserError
from fi_gan.settings import PRESETS


@pytest.mark.skipif(bool(tf.config.list_physical_devices("GPU")), reason="the GPU is in use here")
def test_an_unused_gpu_is_explained_and_never_replaced_by_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setattr(precisions, "_DRIVER_FILES", [str(tmp_path / "nvidia*")])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert Cluster().describe() == "Training on the CPU."
    (tmp_path / "nvidia0").touch()
    assert "CUDA_VISIBLE_DEVICES=-1 hides" in Cluster().describe()
    with pytest.raises(UserError, match="--devices is 4, but CUDA_VISIBLE_DEVICES"):
        Cluster.open(4, False)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("width", float("inf")),
        ("width", 1000),
        ("batch_size", 10**6),
        ("learning_rate", float("inf")),
    ],
)
def test_sizes_that_no_device_holds_are_refused(name, value):
    with pytest.raises(UserError, match=f"{name} is .*; it must be at most"):
        dataclasses.replace(PRESETS["paper"], **{name: value})

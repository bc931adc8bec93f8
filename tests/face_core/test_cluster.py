"""Several devices and workers, in processes of their own: TensorFlow fixes its devices at start."""

import dataclasses
import json
import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

from began_slerp import settings as began
from began_slerp import training

TWO_DEVICES = """
import dataclasses, sys
from types import SimpleNamespace
from face_data.base import quiet_import
quiet_import.import_tensorflow()
import keras, numpy as np, pytest
from face_core.cluster import Cluster
two = Cluster.open(2, False)
from face_data.prepared.corpus import Row
from face_data.base.errors import UserError
from fi_gan import training
from fi_gan.model import FiGan
from fi_gan.settings import PRESETS

crops = np.load("crops.npy")
rows = [Row("a/1", "front", "1", 0), Row("a/1", "side", "1", 50)]
rows += [Row("b/1", "", "", 0), Row("b/1", "", "", 50), Row("b/2", "", "", 0)]
corpus = SimpleNamespace(rows=rows, crop="aligned", crops=lambda indices: crops[indices])
tiny = {"width": 0.02, "batch_size": 6, "precision": "float32", "validation_share": 0}
settings = dataclasses.replace(PRESETS[sys.argv[1]], **tiny)
(batch,) = training.batches(settings, corpus, training.samplers(settings, corpus)[0])(range(1))
for name, cluster in {"one": Cluster(), "two": two}.items():
    keras.utils.set_random_seed(0)
    with cluster.strategy.scope():
        model = FiGan(settings, lambda faces: [faces[:, ::16, ::16], faces[:, 64, ::8]])
    logs, state = cluster.compiled(model.train_step)(batch), model.state()
    np.savez(name, **logs, **{path: x.numpy() for path, x in state.items()})
for variable in state.values():
    assert np.array_equal(*(x.numpy() for x in variable.value.values)), variable.path
with pytest.raises(UserError, match="fit runs on one device"):
    model.compile()
with pytest.raises(UserError, match="2 devices cannot share a batch of 5"):
    two.require_even_shares(5)
"""


@pytest.mark.parametrize("preset", ["paper", "warp"])
def test_two_devices_take_fi_gans_step_as_one_does(python, tmp_path, preset):
    coarse = np.random.default_rng(0).integers(0, 256, (5, 20, 20, 3), np.uint8)
    np.save(tmp_path / "crops.npy", coarse.repeat(8, 1).repeat(8, 2))
    python("-c", TWO_DEVICES, preset, cwd=tmp_path)
    one, two = (np.load(tmp_path / f"{name}.npz") for name in ("one", "two"))
    # Adam's first step is the gradient's sign, which rounding can flip, so its moments stand in.
    for kind in ("loss/", "gradient_norm/", "moving_mean", "moving_variance"):
        names = [name for name in one if kind in name]
        assert names
        for name in names:
            assert np.allclose(one[name], two[name], rtol=5e-3, atol=1e-5), name
    for optimizer in {name.split("/")[0] for name in one if name.endswith("_momentum")}:
        names = [x for x in one if x.startswith(optimizer) and x.endswith("_momentum")]
        a, b = (np.concatenate([run[name].ravel() for name in names]) for run in (one, two))
        # Rounding flips ReLUs: on one device, two forms of normalisation already differ by 2%.
        assert np.linalg.norm(a - b) <= 0.05 * np.linalg.norm(a), optimizer


def assert_like_one_device(workdir, tints, reference):
    newest = max((workdir / "checkpoints").glob("step-*"))
    settings = dataclasses.replace(began.PRESETS["smoke"], steps=int(newest.stem[5:]))
    training.train(settings, tints, reference)
    one, several = np.load(reference / "checkpoints" / newest.name), np.load(newest)
    assert float(several["k"]) == pytest.approx(float(one["k"]), rel=1e-3)
    assert one["k"] > 0
    assert [name for name in one if not np.allclose(one[name], several[name], atol=2e-4)] == []


def test_two_devices_train_began_as_one_does(python, tints, tmp_path):
    python(
        "-m", "began_slerp.train", "--preset=smoke", "--devices=2", f"--workdir={tmp_path / 'two'}"
    )
    assert_like_one_device(tmp_path / "two", tints, tmp_path / "one")


@pytest.fixture
def workers():
    started = []

    def start(*flags):
        with (
            socket.create_server(("127.0.0.1", 0)) as a,
            socket.create_server(("127.0.0.1", 0)) as b,
        ):
            cluster = {"worker": [f"127.0.0.1:{x.getsockname()[1]}" for x in (a, b)]}
        for index in (0, 1):
            config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
            command = [
                sys.executable,
                "-m",
                "began_slerp.train",
                "--preset=smoke",
                "--multi_worker",
            ]
            environment = os.environ | {"TF_CONFIG": config, "no_grpc_proxy": "127.0.0.1"}
            started.append(
                subprocess.Popen(
                    [*command, *flags], env=environment, stderr=subprocess.PIPE, text=True
                )
            )
        return started[-2:]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_two_workers_survive_a_kill_and_only_the_chief_writes(workers, tints, tmp_path):
    def newest():
        return max((int(x.stem[5:]) for x in run.glob("checkpoints/step-*")), default=0)

    def wait_for_a_checkpoint_after(step):
        deadline = time.monotonic() + 200
        while newest() <= step:
            assert time.monotonic() < deadline
            assert chief.poll() is None, chief.communicate()[1]
            time.sleep(0.01)

    run = tmp_path / "run"
    flags = f"--workdir={run}", "--steps=9999", "--checkpoint_every=5"
    chief, other = workers(*flags)
    wait_for_a_checkpoint_after(0)
    other.kill()
    assert "another worker has stopped" in chief.communicate(timeout=200)[1]
    assert chief.returncode == 1

    killed_at = newest()
    chief, other = workers(*flags)
    wait_for_a_checkpoint_after(killed_at)
    other.send_signal(signal.SIGTERM)
    for process in (chief, other):
        said = process.communicate(timeout=200)[1]
        assert f"from step {killed_at}." in said
        assert f"Saved step {newest()}." in said
    assert len(list(run.glob("tensorboard/*"))) == 2  # One for each start of the chief.
    assert_like_one_device(run, tints, tmp_path / "one")

import os
import resource
import signal

import keras
import numpy as np
import pytest
import tensorflow as tf

from face_core.nn import devices
from face_core.settings import LoopSettings
from face_core.training import loop, runs
from face_core.training.runs import Origin, Run
from face_core.training.validation import Validation, diversity
from face_data.base.errors import Failure, UserError


class Counter:
    """Adds up its batches; its loss is the inverse of each."""

    def __init__(self):
        self.total = keras.Variable(0.0)

    def train_step(self, batch):
        self.total.assign_add(batch)
        return {"loss": 1 / batch}

    def state(self):
        return {"total": self.total}


def train(folder, values, outputs_diversity=0.3, data="a", **changes):
    settings = LoopSettings(**{"steps": len(values), "checkpoint_every": 2} | changes)
    model = Counter()

    def batches(steps):
        for step in steps:
            if callable(value := values[step]):
                value()
            yield tf.constant(1.0 if callable(value) else value, tf.float32)

    with Run.start(folder, "count", settings, Origin([data], [])) as run:
        loop.train(run, model, batches, lambda: Validation({}, {}, outputs_diversity, 0.4))
    return float(model.total)


def saved(folder):
    return {p.name: float(np.load(p)["total"]) for p in (folder / "checkpoints").iterdir()}


def test_rerunning_resumes_and_keeps_three_checkpoints(tmp_path):
    assert train(tmp_path, [1, 2, 3]) == 6
    assert train(tmp_path, [9, 9, 9, 4, 5, 6, 7]) == 28
    assert train(tmp_path, [9] * 7) == 28
    assert sorted(saved(tmp_path).values()) == [10, 21, 28]


@pytest.mark.parametrize(("bad", "name"), [(0, "loss"), (np.inf, "total")])
def test_a_non_finite_value_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, bad, name):
    with pytest.raises(loop.Diverged, match=f"{name} stopped being finite.*step-00000002"):
        train(tmp_path, [1, 2, bad, 4, 5, 6])
    assert saved(tmp_path) == {"step-00000002.npz": 3}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_the_step_first(tmp_path, number):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, [1, 2, lambda: os.kill(os.getpid(), number), 4])
    assert saved(tmp_path)["step-00000003.npz"] == 4


@pytest.mark.parametrize(("spread", "reported"), [(0.01, True), (0.25, False)])
def test_collapse_is_reported(tmp_path, capsys, board_tags, spread, reported):
    train(tmp_path, [1] * 200, spread, checkpoint_every=100)
    assert capsys.readouterr().err.count("collapsed to one face") == reported
    assert set(map(float, board_tags(tmp_path)["diversity/collapsed"].values())) == {reported}


@pytest.mark.parametrize(
    ("steps", "checkpoint_every", "validated"),
    [
        (500, 1000, range(0, 501, 50)),
        (25, 20, [0, 3, 6, 9, 12, 15, 18, 20, 21, 24, 25]),
        (40, 2, range(0, 41, 2)),
    ],
)
def test_a_run_is_validated_before_its_first_step_and_at_least_every_tenth(
    tmp_path, board_tags, steps, checkpoint_every, validated
):
    train(tmp_path, [1] * steps, checkpoint_every=checkpoint_every)
    assert list(board_tags(tmp_path)["diversity/outputs"]) == list(validated)


def test_a_run_records_its_versions_and_says_when_it_resumes_under_another(
    tmp_path, monkeypatch, capsys
):
    for steps, version in enumerate(["1.0", "1.0", "1.1"], 1):
        assert "resumes under" not in capsys.readouterr().err
        monkeypatch.setattr(runs, "package_version", lambda version=version: version)
        train(tmp_path, [1] * steps)
    assert "under version 1.0 and resumes under 1.1" in capsys.readouterr().err
    assert runs.FORMAT.read(tmp_path)["package_versions"] == ["1.0", "1.1"]


@pytest.mark.parametrize("under_xla", [False, True])
def test_several_steps_in_a_call_keep_their_order_logs_and_checkpoints(
    tmp_path, monkeypatch, board_tags, under_xla
):
    def train_step(self, batch):
        self.total.assign(2 * self.total + batch)
        return {"loss": batch}

    monkeypatch.setattr(Counter, "train_step", train_step)
    monkeypatch.setattr(loop, "_VALIDATIONS", 1)  # Or a pause at each would keep calls short.
    monkeypatch.setattr(devices, "on_gpu", lambda: under_xla)
    train(tmp_path, range(1, 12), steps_per_call=3, checkpoint_every=7, log_every=4)
    assert sorted(saved(tmp_path).values()) == [2**8 - 7 - 2, 2**12 - 11 - 2]
    assert board_tags(tmp_path)["loss"] == {4: 2.5, 7: 6, 8: 8, 11: 10}


def test_diversity_is_across_the_batch():
    picture = np.uint8([[0, 255], [255, 0]])
    assert diversity(np.stack([picture, picture])) == 0
    assert diversity(np.stack([picture, 255 - picture])) == 1


def test_resuming_as_another_run_names_the_difference(tmp_path):
    train(tmp_path, [1])
    with pytest.raises(UserError, match="seed was 0, not 5"):
        train(tmp_path, [1, 2], seed=5)
    with pytest.raises(UserError, match="the data was"):
        train(tmp_path, [1, 2], data="b")
    assert Run(tmp_path, "count", LoopSettings).settings.steps == 1


def test_a_damaged_checkpoint_gives_way_to_the_one_before(tmp_path, capsys):
    train(tmp_path, [1, 2, 3, 4, 5])
    (tmp_path / "checkpoints/step-00000005.npz").write_bytes(b"PK\x03\x04")
    assert train(tmp_path, [9, 9, 9, 9, 10, 20]) == 40
    assert "Falling back to step 4" in capsys.readouterr().err
    for path in (tmp_path / "checkpoints").iterdir():
        path.write_bytes(b"")
    with pytest.raises(UserError, match=r"step-00000004\.npz is damaged"):
        train(tmp_path, [1] * 7)


def test_no_changed_byte_of_a_checkpoint_restores_a_wrong_value(tmp_path):
    train(tmp_path, [1, 2, 3])
    run, model = Run(tmp_path, "count", LoopSettings), Counter()
    whole, outcomes = run.checkpoint(3).read_bytes(), set()
    for place, byte in enumerate(whole):
        run.checkpoint(3).write_bytes(whole[:place] + bytes([byte ^ 0x55]) + whole[place + 1 :])
        outcomes.add((run.restore(model.state()), float(model.total)))
    assert outcomes == {(2, 3), (3, 6)}


def test_two_trainers_cannot_share_a_folder(tmp_path):
    def second():
        with pytest.raises(UserError, match="in use by another process"):
            train(tmp_path, [50], steps=9)

    assert train(tmp_path, [1, second]) == 2
    assert Run(tmp_path, "count", LoopSettings).settings.steps == 2


def test_a_full_disk_leaves_a_run_that_resumes(tmp_path):
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(Failure, match=r"00000004\.npz could not be written"):
            train(tmp_path, [1, 2, 3, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, -1))])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, room)
    assert saved(tmp_path) == {"step-00000002.npz": 3}
    assert train(tmp_path, [9, 9, 3, 4]) == 10


KILLED_WHILE_SAVING = """
import os, sys
from pathlib import Path
from face_data.base import storage
run = Path(sys.argv[1])
with storage.exclusive(run), storage.replacing(run / "checkpoints/step-00000003.npz") as file:
    file.write(b"PK")
    file.flush()
    os.kill(os.getpid(), 9)
"""


def test_a_kill_while_saving_leaves_no_lock_and_no_half_checkpoint(tmp_path, python, capsys):
    train(tmp_path, [1, 2])
    python("-c", KILLED_WHILE_SAVING, tmp_path, status=-9)
    assert train(tmp_path, [9, 9, 3, 4]) == 10
    assert saved(tmp_path) == {"step-00000002.npz": 3, "step-00000004.npz": 10}
    assert "damaged" not in capsys.readouterr().err


def test_a_run_records_the_precision_that_auto_chose_and_resumes_in_another(tmp_path):
    train(tmp_path, [1], precision="auto")
    assert Run(tmp_path, "count", LoopSettings).settings.precision != "auto"
    assert train(tmp_path, [9, 2], precision="float32") == 3

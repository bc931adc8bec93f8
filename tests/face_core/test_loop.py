import os
import signal

import keras
import numpy as np
import pytest
import tensorflow as tf

from face_core import loop
from face_core.runs import Run
from face_core.settings import LoopSettings
from face_core.validation import Validation, diversity
from face_data.errors import UserError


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
    run, model = Run.start(folder, "count", settings, [data], []), Counter()

    def batches(steps):
        for step in steps:
            if values[step] == "stop":
                os.kill(os.getpid(), signal.SIGTERM)
            yield tf.constant(1.0 if values[step] == "stop" else values[step], tf.float32)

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


def test_a_signal_saves_the_step_first(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, [1, 2, "stop", 4])
    assert saved(tmp_path)["step-00000003.npz"] == 4


@pytest.mark.parametrize(("spread", "reported"), [(0.01, True), (0.25, False)])
def test_collapse_is_reported(tmp_path, capsys, board_tags, spread, reported):
    train(tmp_path, [1] * 200, spread, checkpoint_every=100)
    assert capsys.readouterr().err.count("collapsed to one face") == reported
    assert board_tags(tmp_path)["diversity/collapsed"] == {100: reported, 200: reported}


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


def test_a_damaged_checkpoint_is_named(tmp_path):
    train(tmp_path, [1])
    (tmp_path / "checkpoints/step-00000001.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(UserError, match=r"step-00000001\.npz is damaged"):
        train(tmp_path, [1, 2])

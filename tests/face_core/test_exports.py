import numpy as np
import pytest
import tensorflow as tf

from face_core import exports
from face_data.base.errors import UserError


def test_an_export_with_only_the_default_signature_runs_in_any_precision(tmp_path):
    serve = tf.function(lambda faces, yaw_degrees: {"frontal": faces[:, ::-1]})
    specs = tf.TensorSpec((None, 128, 128, 3), tf.uint8), tf.TensorSpec((None,))
    tf.saved_model.save(tf.Module(), str(tmp_path), serve.get_concrete_function(*specs))
    exports.FORMAT.write(tmp_path, {})
    faces = np.random.default_rng(0).integers(0, 256, (2, 128, 128, 3), np.uint8)
    assert np.array_equal(exports.load(tmp_path, "mixed_bfloat16")(faces, [0, 0]), faces[:, ::-1])


def test_an_export_clears_what_a_killed_one_left(tmp_path):
    (tmp_path / ".scratch/new").mkdir(parents=True)
    exports.save(lambda faces, _: faces, [], tmp_path, {"run": "a"})
    assert not (tmp_path / ".scratch").exists()


def test_a_run_is_sent_to_the_export_command(tmp_path):
    (tmp_path / "run.json").touch()
    with pytest.raises(UserError, match=r"python -m fi_gan\.export --workdir="):
        exports.load(tmp_path)

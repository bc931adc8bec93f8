import numpy as np
import pytest
import tensorflow as tf

from face_data import sample_portrait

CAMERAS = {"05_1": 0, "19_0": 45, "08_0": -45, "20_0": 60}
TINTS = {
    (1, 1): (1, 1, 1),
    (2, 1): (1, 0.8, 1),
    (151, 1): (1, 0.7, 0.8),
    (201, 1): (0.8, 1, 0.7),
    (202, 2): (0.7, 0.8, 1),
}


@pytest.fixture(scope="session")
def multipie(tmp_path_factory, crop, save):
    """Multi-PIE's tree. Each person is the portrait in another tint, turned synthetically."""
    root = tmp_path_factory.mktemp("multipie")
    for (person, session), tint in TINTS.items():
        for camera, yaw in CAMERAS.items():
            view = sample_portrait.turned_crop(abs(yaw))[:, :: -1 if yaw < 0 else 1]
            for recording, light, gain in (("01", "06", 1), ("01", "07", 0.9), ("02", "06", 1)):
                folder = root / f"data/session0{session}/multiview/{person:03}/{recording}/{camera}"
                name = f"{person:03}_0{session}_{recording}_{camera.replace('_', '')}_{light}.png"
                save(folder / name, (gain * np.multiply(view, tint)).astype(np.uint8))
    return root


@pytest.fixture(scope="session")
def colour_judge(tmp_path_factory):
    """A SavedModel that knows those people by their tints."""
    module = tf.Module()
    module.centring = tf.Variable(np.eye(3, dtype=np.float32) - 1 / 3)
    embed = tf.function(
        lambda x: {"embedding": tf.reduce_mean(x[:, 50:80, 40:72], [1, 2]) @ module.centring},
        input_signature=[tf.TensorSpec((None, 112, 112, 3), name="pictures")],
        autograph=False,
    )
    folder = tmp_path_factory.mktemp("judge")
    tf.saved_model.save(module, str(folder), embed)
    return folder

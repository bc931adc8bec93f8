import importlib.util
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from face_core.recognisers import judges, light_cnn, torch_file
from face_core.recognisers.recogniser import unit
from face_data.base.errors import UserError
from face_data.faces import alignment
from face_data.media import image_ops


@pytest.fixture(scope="module")
def torch_files(tmp_path_factory, tints, python):
    if not importlib.util.find_spec("torch"):
        pytest.skip('needs pip install ".[torch]"')
    folder = tmp_path_factory.mktemp("torch")
    np.save(folder / "given.npy", alignment.centre(tints.crops([0, 3])))
    python(Path(__file__).with_name("torch_light_cnn.py"), cwd=folder)
    return folder


@pytest.mark.parametrize(("version", "parameters"), [(1, 12_573_280), (2, 10_475_872)])
def test_a_converted_checkpoint_gives_pytorchs_outputs(torch_files, tmp_path, version, parameters):
    weights, faces = tmp_path / "weights.npz", np.load(torch_files / "given.npy")
    assert light_cnn.convert(torch_files / f"v{version}.pth.tar", weights) == version
    model = light_cnn.load(weights).features
    assert (model.count_params(), model.trainable_weights) == (parameters, [])
    expected = list(np.load(torch_files / f"v{version}.npz").values())
    for ours, theirs in zip(model(image_ops.to_signed(faces)), expected, strict=True):
        assert np.abs(ours - theirs).max() < 1e-2 * np.abs(theirs[0] - theirs[1]).max()

    judge = judges.load(str(weights))
    assert np.array_equal(judge.cut_output(faces[0], alignment.FRONTAL_POINTS + 3), faces[0])
    assert np.allclose(judge.embed(faces), unit(expected[1]), atol=1e-5)
    with pytest.raises(UserError, match="exists"):
        light_cnn.convert(torch_files / f"v{version}.pth.tar", weights)


def test_a_cut_off_or_unconverted_checkpoint_is_explained(torch_files, tmp_path):
    (tmp_path / "half").write_bytes((torch_files / "v1.pth.tar").read_bytes()[: 10**7])
    with pytest.raises(UserError, match="damaged"):
        torch_file.read(tmp_path / "half")
    with pytest.raises(UserError, match="convert_light_cnn"):
        light_cnn.load(torch_files / "v2.pth.tar")


def early_checkpoint(path, count):
    """As PyTorch 0.2 wrote one from a GPU under Python 2: a view that starts one number in."""
    storage = b"((S'storage'\nctorch.cuda\nFloatStorage\nS'7'\nS'cuda:0'\nI5\n(S'8'\nI1\nI4\nttQ"
    tensor = b"ctorch._utils\n_rebuild_tensor\n" + storage + b"I0\n(I2\nI%d\nt(I1\nI2\nttR" % count
    content = b"(S'state_dict'\nccollections\nOrderedDict\n(((S'w'\n" + tensor + b"lltRd."
    header = b"".join(pickle.dumps(x, 2) for x in (0x1950A86A20F9469CFC6C, 1001, {}))
    data = (5).to_bytes(8, "little") + np.arange(5, dtype="<f4").tobytes()
    path.write_bytes(header + content + pickle.dumps(["7"], 2) + data)
    return path


def test_an_early_checkpoint_is_read_but_never_beyond_its_storage(tmp_path):
    assert torch_file.read(early_checkpoint(tmp_path / "a", 2))["w"].tolist() == [[1, 3], [2, 4]]
    with pytest.raises(UserError, match="damaged"):
        torch_file.read(early_checkpoint(tmp_path / "b", 3))


def test_no_code_in_a_checkpoint_runs(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with zipfile.ZipFile(tmp_path / "zipped.pth", "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({"state_dict": {"w": Maker()}}))
    (tmp_path / "plain.pth").write_bytes(pickle.dumps(Maker()))
    for name, cause in (("zipped", "conv1.filter.weight is missing"), ("plain", "no PyTorch")):
        with pytest.raises(UserError, match=cause):
            light_cnn.convert(tmp_path / f"{name}.pth", tmp_path / "out.npz")
    assert not (tmp_path / "made").exists()

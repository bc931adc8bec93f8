import keras
import numpy as np
import pytest

from face_core.nn.layers import maxout
from fi_gan.paper import networks
from fi_gan.paper.layers import Residual


@pytest.fixture(scope="module")
def generator():
    return networks.Generator()


def size(network):
    """The specification counts kernels and biases only."""
    return sum(np.prod(w.shape) for w in network.weights if w.name in ("kernel", "bias"))


def shapes(network, names, x):
    """The output shape of each named layer, seen in a real call."""
    seen = {}
    with pytest.MonkeyPatch.context() as patch:
        for layer in map(network.get_layer, names):

            def spy(*args, name=layer.name, call=layer.call, **kwargs):
                output = call(*args, **kwargs)
                seen[name] = tuple(output.shape[1:])
                return output

            patch.setattr(layer, "call", spy)
        network(x)
    return seen


def test_the_encoder_is_table_1(generator):
    table = {
        "conv0": (128, 128, 64),
        "conv1": (64, 64, 64),
        "conv2": (32, 32, 128),
        "conv3": (16, 16, 256),
        "conv4": (8, 8, 512),
        "fc1": (512,),
    }
    assert shapes(generator.encoder, table, np.zeros((1, 128, 128, 3))) == table
    assert size(generator.encoder) == 24_781_504
    assert np.std(generator.encoder.fc1.kernel) == pytest.approx(0.02, rel=0.01)


def test_the_decoder_is_table_2(generator):
    table = {
        "reshape": (8, 8, 64),
        "dc11": (32, 32, 32),
        "dc12": (64, 64, 16),
        "dc13": (128, 128, 8),
        "dc21": (16, 16, 512),
        "dc22": (32, 32, 256),
        "dc23": (64, 64, 128),
        "dc24": (128, 128, 64),
        "conv5": (128, 128, 64),
        "conv6": (128, 128, 32),
        "conv7": (128, 128, 3),
    }
    assert shapes(generator.decoder, table, np.zeros((1, 256))) == table
    assert size(generator.decoder) == 8_332_091


def test_the_image_discriminator_is_table_3():
    table = {f"conv{i}": (64 >> i, 64 >> i, 64 << i) for i in range(5)} | {"conv5": (1, 1, 1)}
    network = networks.ImageDiscriminator()
    assert shapes(network, table, np.zeros((1, 128, 128, 3))) == table
    assert size(network) == 11_162_561


def test_the_dense_networks_have_their_sizes(generator):
    assert size(generator.mapping) == 131_584
    assert size(networks.FeatureDiscriminator()) == 66_049


def test_the_mapping_adds_its_residual_by_one_minus_cosine(generator):
    block = generator.mapping
    features = np.tile(np.random.default_rng(0).normal(size=256), (3, 1)).astype(np.float32)
    x = features[0]
    for layer in (block.fc1, block.fc2):
        x = x @ layer.kernel.numpy()
        x = np.where(x > 0, x, 0.25 * x)
    mapped = block(features, np.radians([0, 60, 90], dtype=np.float32))
    assert np.allclose(mapped, features + np.outer([0, 0.5, 1], x), atol=1e-5)


def test_maxout_compares_halves():
    assert maxout(np.float32([[1, 9, 5, 2]])).numpy().tolist() == [[5, 9]]


def test_a_residual_block_adds_before_its_last_relu():
    block, x = Residual(1, norm=False), np.float32([-1, 1, 4]).reshape(3, 1, 1, 1)
    block(x)
    block.set_weights([np.ones((3, 3, 1, 1)), np.zeros(1), np.ones((3, 3, 1, 1)), -3 * np.ones(1)])
    assert block(x).numpy().ravel().tolist() == [0, 0, 5]


def test_keras_saves_and_loads_a_generator(tmp_path):
    generator = networks.Generator(0.02, batch_norm=False)
    generator.save(tmp_path / "g.keras")
    loaded = keras.saving.load_model(tmp_path / "g.keras", {"Generator": networks.Generator})
    inputs = np.ones((1, 128, 128, 3), np.float32), np.ones(1, np.float32)
    assert np.array_equal(loaded(*inputs), generator(*inputs))


@pytest.mark.parametrize(
    ("gate", "values"),
    [
        ("dream", [0.269, 0.417, 0.731]),
        ("dream_released", [0, 0.034, 1]),
        ("shut", [0, 0, 0]),
    ],
)
def test_the_other_gates_at_0_30_and_90_degrees(gate, values):
    features, yaws = np.ones((3, 256), np.float32), np.radians([0, 30, 90], dtype=np.float32)
    mapping = networks.FeatureMapping(gate)
    added = mapping(features, yaws) - features
    whole = mapping.prelu2(mapping.fc2(mapping.prelu1(mapping.fc1(features))))
    assert np.abs(added).sum(1) / np.abs(whole).sum(1) == pytest.approx(values, abs=1e-3)

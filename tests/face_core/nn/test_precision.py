import pytest

from face_core.nn import precision
from face_core.nn.precision import resolve_precision


@pytest.mark.parametrize(
    ("features", "one_dnn", "expected"),
    [
        ("avx2 avx512f avx512_bf16", "1", "mixed_bfloat16"),
        ("avx2 avx512f avx512_vnni", "1", "float32"),
        ("avx512_bf16", "0", "float32"),
    ],
)
def test_auto_is_bfloat16_only_where_the_cpu_has_it(monkeypatch, features, one_dnn, expected):
    monkeypatch.setattr(precision.tf.config, "get_visible_devices", lambda _: [])
    monkeypatch.setattr(precision.platform, "system", lambda: "Linux")
    monkeypatch.setattr(precision.Path, "read_text", lambda _: f"flags\t: {features}\n")
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", one_dnn)
    assert resolve_precision("auto") == expected
    assert resolve_precision("float32") == "float32"

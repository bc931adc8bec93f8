import pytest

from face_core import compute


@pytest.mark.parametrize(
    ("features", "one_dnn", "expected"),
    [
        ("avx2 avx512f avx512_bf16", "1", "mixed_bfloat16"),
        ("avx2 avx512f avx512_vnni", "1", "float32"),
        ("avx512_bf16", "0", "float32"),
    ],
)
def test_auto_is_bfloat16_only_where_the_cpu_has_it(monkeypatch, features, one_dnn, expected):
    monkeypatch.setattr(compute.tf.config, "get_visible_devices", lambda _: [])
    monkeypatch.setattr(compute.platform, "system", lambda: "Linux")
    monkeypatch.setattr(compute.Path, "read_text", lambda _: f"flags\t: {features}\n")
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", one_dnn)
    assert compute.resolved("auto") == expected
    assert compute.resolved("float32") == "float32"

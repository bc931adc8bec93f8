import pytest

COMMANDS = ["frontalize", "face_data.prepare", "fi_gan.train", "fi_gan.export"]
COMMANDS += [f"began_slerp.{name}" for name in ("train", "export", "interpolate")]
COMMANDS += [f"face_eval.{name}" for name in ("evaluate", "figures", "ablate")]
COMMANDS += ["face_core.convert_light_cnn"]
WITHOUT_TENSORFLOW = """
import runpy, sys
sys.modules["tensorflow"] = None
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
"""


@pytest.mark.parametrize("command", COMMANDS)
def test_help_is_short_and_needs_no_tensorflow(python, command):
    text = python("-c", WITHOUT_TENSORFLOW, command, "--help").stdout
    assert command in text
    assert "--flagfile" in text
    assert len(text.splitlines()) < 35


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(([command, "--bogus"], "bogus") for command in COMMANDS),
        (["frontalize"], "--demo"),
        (["fi_gan.train", "--workdir=a"], "--data is missing"),
        (["fi_gan.train", "--workdir=a", "--data=b", "c"], "unexpected argument 'c'"),
        (
            ["fi_gan.train", "--workdir=a", "--batch_size=0"],
            "batch_size is 0; it must be at least 2",
        ),
        (["fi_gan.train", "--workdir=a", "--learning_rate=nan"], "learning_rate is nan"),
        (["fi_gan.train", "--flagfile=gone.flags"], "gone.flags"),
    ],
)
def test_a_wrong_call_gets_one_line_and_needs_no_tensorflow(python, arguments, cause):
    (line,) = python("-c", WITHOUT_TENSORFLOW, *arguments, status=2).stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    "arguments",
    [
        ["face_data.prepare", "--dataset=folder", "--source=a", "--output_dir=b"],
        ["fi_gan.train", "--data=a", "--workdir=b"],
        ["began_slerp.train", "--data=a", "--workdir=b"],
    ],
)
def test_without_array_record_as_on_windows_one_line_says_so(python, arguments, tmp_path):
    program = "import sys; sys.modules['array_record'] = None" + WITHOUT_TENSORFLOW
    (line,) = python("-c", program, *arguments, status=2, cwd=tmp_path).stderr.splitlines()
    assert "on Windows, use WSL" in line
    assert list(tmp_path.iterdir()) == []

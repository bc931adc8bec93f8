"""The files of an export, for those who read them without TensorFlow."""

from pathlib import Path
from typing import Any

from face_data.base import storage
from face_data.base.errors import UserError
from face_data.base.precisions import FLOAT32, INT8

FORMAT = storage.Format("an export", "export.json", 1)
LITERT_FILES = {FLOAT32: "model.tflite", INT8: "model_int8.tflite"}


def record(folder: Path) -> dict[str, Any]:
    """How the export was trained."""
    if (folder / "run.json").is_file():
        raise UserError(
            f"{folder} is a run; export it first, with python -m fi_gan.export --workdir={folder} "
            "--output_dir=NEW_FOLDER, or began_slerp.export for BEGAN"
        )
    return FORMAT.read(folder)

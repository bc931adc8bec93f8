"""The model behind a frontalizer. No other module here imports the training packages."""

from __future__ import annotations

from pathlib import Path

from face_core.settings import AUTO, PRECISIONS
from face_data.base import quiet_import
from face_data.base.errors import UserError
from frontalize.pipeline import Model

__all__ = ["AUTO", "PRECISIONS", "load"]


def load(export: Path | None, precision: str) -> tuple[Model, int]:
    """An export or the shipped model, and how many faces to give it at once."""
    if precision not in PRECISIONS:
        raise UserError(f"precision is {precision}; choose from {', '.join(PRECISIONS)}")
    quiet_import.import_tensorflow(whole=True)
    from face_core import exports
    from face_core.nn import devices
    from fi_gan import loading

    model = exports.load(export, precision) if export else loading.shipped(precision)[0]
    return model, devices.inference_batch_size()

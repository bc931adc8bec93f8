"""Start a run from trained weights, and inherit what they were trained on."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from face_core.training import runs
from face_core.training.runs import Run
from face_data.base import cli, weight_files
from face_data.base.errors import UserError
from fi_gan import loading
from fi_gan.model import FiGan
from fi_gan.settings import METHOD, Settings

_SHAPING = "generator", "width", "batch_norm", "gate"


def inherit(model: FiGan, workdir: Path) -> dict[str, Any]:
    """Load the weights that `init_from` names, and return the record of their training."""
    settings = model.settings
    if not settings.init_from:
        return {}
    if runs.FORMAT.holds(workdir) and (run := Run(workdir, METHOD, Settings)).steps():
        return run.manifest  # It resumes from its own checkpoint, and its parent may be gone.
    source = None if settings.init_from == loading.SHIPPED else cli.path(settings.init_from)
    earlier = Settings(**loading.record_of(source)["settings"])
    if differences := [x for x in _SHAPING if getattr(earlier, x) != getattr(settings, x)]:
        wanted = " ".join(f"--{name}={getattr(earlier, name)}" for name in differences)
        hint = f", as in --preset={earlier.generator}" if "generator" in differences else ""
        raise UserError(f"--init_from={settings.init_from} needs {wanted}{hint}")
    network, provenance = loading.load(source, recipe=type(model.recipe))
    if source and source.is_dir() and earlier.discriminator_width == settings.discriminator_width:
        critics = weight_files.by_path(model.image_discriminator, model.feature_discriminator)
        Run(source, METHOD, Settings).restore(critics)
    model.generator.set_weights(network.get_weights())
    model.g_optimizer.restart_ema()
    return provenance

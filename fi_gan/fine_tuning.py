"""Start a run from trained weights, and inherit what they were trained on."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from face_core import runs
from face_core.runs import Run
from face_data import cli, storage
from face_data.errors import UserError
from fi_gan import trained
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
    source = None if settings.init_from == trained.SHIPPED else cli.path(settings.init_from)
    network, provenance = trained.load(source)
    earlier = Settings(**provenance["settings"])
    if differences := [x for x in _SHAPING if getattr(earlier, x) != getattr(settings, x)]:
        wanted = " ".join(f"--{name}={getattr(earlier, name)}" for name in differences)
        hint = ", as in --preset=warp" if earlier.warps and not settings.warps else ""
        raise UserError(f"--init_from={settings.init_from} needs {wanted}{hint}")
    if source and source.is_dir() and earlier.discriminator_width == settings.discriminator_width:
        critics = storage.by_path(model.image_discriminator, model.feature_discriminator)
        Run(source, METHOD, Settings).restore(critics)
    for copy in (model.generator, model.served):
        copy.set_weights(network.get_weights())
    return provenance

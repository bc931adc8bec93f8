"""Start a run from trained weights, and inherit what they were trained on."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from face_core.training import runs
from face_core.training.runs import Run
from face_data.base import cli, weight_files
from face_data.base.errors import UserError
from fi_gan import loading
from fi_gan.model import FiGan
from fi_gan.settings import FORMAT1_WARP, METHOD, Settings

_SHAPING = "generator", "width", "batch_norm", "gate"
_SHAPING_CRITICS = "generator", "discriminator_width"


def fitted_to_parent(settings: Settings, workdir: Path) -> Settings:
    """A parent of format 1 gives too few of the weights to be worth staying near."""
    if not (settings.init_from and settings.anchored):
        return settings
    if run := _begun(workdir):
        return replace(settings, anchored=run.settings.anchored)
    generator = loading.record_of(_source(settings))["settings"].get("generator")
    return replace(settings, anchored=generator != FORMAT1_WARP)


def inherit(model: FiGan, workdir: Path) -> dict[str, Any]:
    """Load the weights that `init_from` names, and return the record of their training."""
    settings = model.settings
    if not settings.init_from:
        return {}
    if run := _begun(workdir):
        return run.manifest  # It resumes from its own checkpoint, and its parent may be gone.
    source = _source(settings)
    earlier = Settings(**loading.record_of(source)["settings"])
    format1 = earlier.generator == FORMAT1_WARP
    _require_same_shape(replace(earlier, generator="warp") if format1 else earlier, settings)
    network, provenance = loading.load(source, recipe=type(model.recipe))
    if format1:
        _take_convolutions(model.generator, network)
    else:
        model.generator.set_weights(network.get_weights())
    model.g_optimizer.restart_ema()
    alike = all(getattr(earlier, name) == getattr(settings, name) for name in _SHAPING_CRITICS)
    # The warp preset's D_i reads the layers of its first expert.
    alike &= not settings.warps or earlier.used_expert == settings.used_expert
    if source and source.is_dir() and alike:
        critics = model.image_discriminator, model.feature_discriminator, *model.auxiliary
        Run(source, METHOD, Settings).restore(weight_files.by_path(*critics))
    return provenance


def require_resumable(workdir: Path) -> None:
    """A warp run of format 1 has a generator that is no longer trained."""
    if (run := _begun(workdir)) and run.settings.generator == FORMAT1_WARP:
        raise UserError(
            f"{workdir} is a warp run of format 1. It exports, but cannot resume; go on with "
            f"python -m fi_gan.train --preset=warp --init_from={workdir} "
            f"--width={run.settings.width} --data=DATA --workdir=NEW_FOLDER"
        )


def _begun(workdir: Path) -> Run[Settings] | None:
    run = Run(workdir, METHOD, Settings) if runs.FORMAT.holds(workdir) else None
    return run if run and run.steps() else None


def _source(settings: Settings) -> Path | None:
    return None if settings.init_from == loading.SHIPPED else cli.path(settings.init_from)


def _require_same_shape(earlier: Settings, settings: Settings) -> None:
    if differences := [x for x in _SHAPING if getattr(earlier, x) != getattr(settings, x)]:
        wanted = " ".join(f"--{name}={getattr(earlier, name)}" for name in differences)
        hint = f", as in --preset={earlier.generator}" if "generator" in differences else ""
        raise UserError(f"--init_from={settings.init_from} needs {wanted}{hint}")


def _take_convolutions(generator: keras.Model, format1: keras.Model) -> None:
    """Each level has the same convolutions as before, on maps that are a quarter larger."""
    variables, taken = weight_files.by_path(generator), 0
    for path, old in weight_files.by_path(format1).items():
        path = re.sub(r"(down|level)(\d+)", lambda x: f"{x[1]}{int(x[2]) * 5 // 4}", path)
        values = old.numpy()
        if path == "warp/encoder/down80/entry/conv/kernel":  # It gains the inside channel.
            values = np.pad(values, [(0, 0), (0, 0), (0, 1), (0, 0)])
        if path in variables and tuple(variables[path].shape) == values.shape:
            variables[path].assign(values)
            taken += values.size
    print(
        f"The parent is a warp run of format 1, which gives {taken / generator.count_params():.0%} "
        "of the weights. The rest start afresh, so train for some thousands of steps.",
        file=sys.stderr,
    )

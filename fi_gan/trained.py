"""Trained generators: a run's newest, or the warp generator that comes with the package."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

import keras

from face_core import exports
from face_core.runs import Run
from face_data import storage
from fi_gan import serving
from fi_gan.networks import Generator
from fi_gan.settings import METHOD, Settings
from fi_gan.warp import WarpGenerator

WEIGHTS = Path(__file__).parent / "weights" / "warp.npz"  # See docs/model-cards.md.


def load(workdir: Path | None = None) -> tuple[keras.Model, dict[str, Any]]:
    """A generator, in float32, and where it came from. Without a run, the shipped one."""
    if workdir is None:
        warp = WarpGenerator()
        storage.load_variables(WEIGHTS, storage.by_path(warp))
        return warp, json.loads(WEIGHTS.with_suffix(".json").read_bytes())
    run = Run(workdir, METHOD, Settings)
    generator = Generator(run.settings.width, run.settings.batch_norm, run.settings.gate)
    return generator, run.provenance(run.restore(storage.by_path(generator)))


def live(generator: keras.Model) -> exports.Model:
    return exports.live(functools.partial(serving.frontalize, generator))


def export(workdir: Path | None, output: Path) -> int:
    """Export what `load` gives, and return the step that it was trained to."""
    generator, provenance = load(workdir)
    frontalize = functools.partial(serving.frontalize, generator)
    exports.save(frontalize, generator.variables, output, provenance)
    return int(provenance["step"])

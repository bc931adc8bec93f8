"""Trained generators: a run's newest, or the warp generator that comes with the package."""

from __future__ import annotations

import functools
import json
from pathlib import Path
from typing import Any

import keras

from face_core import compute, exports
from face_core.runs import Run
from face_core.settings import BFLOAT16, FLOAT32
from face_data import storage
from fi_gan import serving
from fi_gan.networks import Generator
from fi_gan.settings import METHOD, Settings
from fi_gan.warp import WarpGenerator

WEIGHTS = Path(__file__).parent / "weights" / "warp.npz"  # See docs/model-cards.md.
SHIPPED = "shipped"  # Its name in flags.


def generator(settings: Settings) -> keras.Model:
    """An untrained one."""
    if settings.warps:
        return WarpGenerator(settings.width, settings.gate)
    return Generator(settings.width, settings.batch_norm, settings.gate)


def as_average(network: keras.Model) -> dict[str, Any]:
    """A generator's variables, under the names that a checkpoint gives their averages."""
    return {f"average/{path}": variable for path, variable in storage.by_path(network).items()}


def load(
    source: Path | None = None, precision: str = FLOAT32
) -> tuple[keras.Model, dict[str, Any]]:
    """A generator, and where it came from.

    The source is a run, whose average is taken if it keeps one, or a file like the shipped one.
    """
    if source is None or source.is_file():
        with compute.precision(precision):
            weights, network = source or WEIGHTS, WarpGenerator()
        storage.load_variables(weights, storage.by_path(network))
        return network, json.loads(weights.with_suffix(".json").read_bytes())
    run = Run(source, METHOD, Settings)
    with compute.precision(precision):
        network = generator(run.settings)
    variables = as_average(network) if run.settings.average_decay else storage.by_path(network)
    return network, run.provenance(run.restore(variables))


def experts_of(provenance: dict[str, Any]) -> list[str]:
    """The fingerprints of the recognisers that a model was trained against."""
    if "experts" in provenance or provenance.get("method") != METHOD:
        return list(provenance.get("experts", ()))
    settings = provenance["settings"]  # One that was stored without that list had dlib, or none.
    return (
        ["dlib"] if settings.get("identity_weight", 1) and settings.get("expert") != "none" else []
    )


def live(network: keras.Model) -> exports.Model:
    return exports.live(functools.partial(serving.frontalize, network))


def shipped(precision: str = FLOAT32) -> tuple[exports.Model, dict[str, Any]]:
    """The package's own model, ready to run, and its record."""
    network, provenance = load(None, precision)
    network.trainable = False
    return live(network), provenance


def export(workdir: Path | None, output: Path) -> int:
    """Export what `load` gives, and return the step that it was trained to."""
    network, provenance = load(workdir, BFLOAT16)
    frontalize = functools.partial(serving.frontalize, network)
    exports.save(frontalize, [network], output, provenance)
    return int(provenance["step"])

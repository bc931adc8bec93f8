"""Trained networks: a run's newest, or those that come with the package (docs/model-cards.md)."""

import json
from pathlib import Path
from typing import Any

from began_slerp.inversion.pipeline import Pipeline
from began_slerp.networks import Networks
from began_slerp.settings import METHOD, Fit, Settings
from face_core import exports
from face_core.training.runs import Run
from face_data.base import weight_files
from face_data.base.precisions import BFLOAT16, FLOAT32

WEIGHTS = Path(__file__).parent / "weights" / "began.npz"


def load(workdir: Path | None = None, precision: str = FLOAT32) -> tuple[Networks, dict[str, Any]]:
    """The networks, and where they came from. Without a run, the shipped ones."""
    if workdir is None:
        provenance = json.loads(WEIGHTS.with_suffix(".json").read_bytes())
        networks = Networks(Settings(**provenance["settings"]), precision)
        weight_files.load(WEIGHTS, weight_files.by_path(*networks))
        return networks, provenance
    run = Run(workdir, METHOD, Settings)
    networks = Networks(run.settings, precision)
    return networks, run.provenance(run.restore(weight_files.by_path(*networks)))


def export(workdir: Path | None, output: Path, how: Fit) -> int:
    """Export the whole fit-and-Slerp pipeline, and return the step that it was trained to."""
    networks, provenance = load(workdir, BFLOAT16)
    exports.save(
        Pipeline(networks, how).frontalize, [*networks], output, provenance | {"fit": vars(how)}
    )
    return int(provenance["step"])

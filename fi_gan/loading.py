"""Trained generators: a run's newest, or the warp generator that comes with the package."""

import functools
import json
from pathlib import Path
from typing import Any

import keras

from face_core import exports
from face_core.nn.optimizers import ema_path
from face_core.nn.precision import dtype_policy
from face_core.training import runs
from face_core.training.runs import Run
from face_data.base import weight_files
from face_data.base.errors import UserError
from face_data.base.precisions import BFLOAT16, FLOAT32
from face_data.faces.model import Model
from fi_gan.model import RECIPES, FiGan
from fi_gan.paper import yaw_flip
from fi_gan.recipe import Recipe
from fi_gan.settings import FORMAT1_WARP, METHOD, Settings
from fi_gan.warp.format1 import FaceWarpGenerator
from fi_gan.warp.generator import WarpGenerator
from fi_gan.warp.serving import frontalize_heads
from frontalize.models import WEIGHTS

SHIPPED = "shipped"  # Its name in flags.


def load(
    source: Path | None = None, precision: str = FLOAT32, recipe: type[Recipe] | None = None
) -> tuple[keras.Model, dict[str, Any]]:
    """A generator, and where it came from.

    The source is a run, whose EMA is taken if it keeps one, or a file like the shipped one. A run
    whose recipe built a generator of its own needs that `recipe`.
    """
    source = source or WEIGHTS
    if source.is_file():
        provenance = record_of(source)
        network = _generator(source, provenance, precision, recipe)
        weight_files.load(source, weight_files.by_path(network))
        return network, provenance
    run = Run(source, METHOD, Settings)
    network = _generator(source, run.manifest, precision, recipe)
    variables = weight_files.by_path(network)
    if run.settings.average_decay:
        variables = {ema_path(path): variable for path, variable in variables.items()}
    return network, run.provenance(run.restore(variables))


def custom_code(settings: Settings, recipe: type[Recipe], model: type[FiGan]) -> dict[str, str]:
    """The names of those parts of a run that are not the preset's own."""
    usual = RECIPES[settings.generator]
    parts: dict[str, tuple[Any, Any]] = {
        "recipe": (recipe, usual),
        "generator": (recipe.build_generator, usual.build_generator),
        "model": (model, FiGan),
    }
    return {name: own.__qualname__ for name, (own, preset) in parts.items() if own is not preset}


def experts_of(provenance: dict[str, Any]) -> list[str]:
    """The fingerprints of the recognisers that a model was trained against."""
    if "experts" in provenance or provenance.get("method") != METHOD:
        return list(provenance.get("experts", ()))
    settings = provenance["settings"]  # One that was stored without that list had dlib, or none.
    return (
        ["dlib"] if settings.get("identity_weight", 1) and settings.get("expert") != "none" else []
    )


def live(network: keras.Model) -> Model:
    return exports.live(functools.partial(yaw_flip.frontalize, network), head_function(network))


def export(workdir: Path | None, output: Path, recipe: type[Recipe] | None = None) -> int:
    """Export what `load` gives, and return the step that it was trained to."""
    network, provenance = load(workdir, BFLOAT16, recipe)
    frontalize = functools.partial(yaw_flip.frontalize, network)
    exports.save(frontalize, [network], output, provenance, head_function(network), litert=True)
    return int(provenance["step"])


def record_of(source: Path | None) -> dict[str, Any]:
    """How a run or a weights file was trained."""
    weights = source or WEIGHTS
    if not weights.is_file():
        return Run(weights, METHOD, Settings).manifest
    try:
        record: dict[str, Any] = json.loads(weights.with_suffix(".json").read_bytes())
        record = record if "custom" in record else runs.from_version_1(record)
        Settings(**record["settings"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{weights} needs its settings in a .json file beside it: {error}"
        ) from None
    return record


def _generator(
    source: Path, record: dict[str, Any], precision: str, recipe: type[Recipe] | None
) -> keras.Model:
    settings = Settings(**record["settings"])
    if settings.generator == FORMAT1_WARP:
        with dtype_policy(precision):
            return FaceWarpGenerator(settings.width, settings.gate)
    recipe = recipe or RECIPES[settings.generator]
    trained = record.get("custom", {}).get("generator")
    if trained and trained != recipe.build_generator.__qualname__:
        raise UserError(
            f"{source} has the generator of {trained}; in Python, give fi_gan.loading.export that "
            "recipe"
        )
    with dtype_policy(precision):
        return recipe.build_generator(settings)


def head_function(network: keras.Model) -> exports.FrontalizeHeads | None:
    """None for a generator that takes only faces."""
    if isinstance(network, WarpGenerator):
        return functools.partial(frontalize_heads, network)
    return None

"""The flags that both methods' train and export commands share."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from absl import flags

from face_core.settings import Checked, LoopSettings
from face_data.base import cli, quiet_import
from face_data.base.errors import UserError
from face_data.prepared import PreparedSets
from face_data.prepared.corpus import Corpus
from face_data.prepared.records import require_array_record

if TYPE_CHECKING:
    from face_core.cluster import Cluster

_DEFINERS: dict[type, Any] = {
    bool: flags.DEFINE_bool,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
}


class SettingFlags[Preset: Checked]:
    """A table of presets as flags: one picks the preset, and one for each field overrides it."""

    def __init__(self, name: str, presets: Mapping[str, Preset], *, listed: bool = True) -> None:
        """Define the flags. The first preset is the default."""
        self._presets = presets
        default = next(iter(presets))
        text = f"Default: {default}. Each setting's flag overrides it."
        self.chosen = flags.DEFINE_enum(name, default, list(presets), text)
        self._overrides = _define(presets[default], flags.FLAGS, listed)

    def resolve(self) -> Preset:
        return _apply(self._presets[self.chosen.value], self._overrides)


def overridden[Preset: Checked](settings: Preset, flag_file: Path) -> Preset:
    """The settings as a flag file changes them."""
    values = flags.FlagValues()
    overrides = _define(settings, values, listed=False)
    values(["", f"--flagfile={flag_file}"])
    return _apply(settings, overrides)


def _define(
    settings: Checked, values: flags.FlagValues, listed: bool
) -> list[flags.FlagHolder[Any]]:
    holders = []
    for field in dataclasses.fields(settings):
        choices = "|".join(field.metadata["choices"])
        text = (f"<{choices}>: " if choices else "") + field.metadata["help"]
        owner = None if listed and field.metadata["listed"] else cli.UNLISTED
        define = _DEFINERS[type(field.default)]
        holders.append(define(field.name, None, text, flag_values=values, module_name=owner))
    return holders


def _apply[Preset: Checked](settings: Preset, overrides: list[flags.FlagHolder[Any]]) -> Preset:
    given = {flag.name: flag.value for flag in overrides if flag.value is not None}
    return dataclasses.replace(settings, **given)


class TrainerFlags[Settings: LoopSettings]:
    def __init__(self, presets: Mapping[str, Settings], *, listed: bool = True) -> None:
        """Define the flags. --help shows those of the settings only if they are `listed`."""
        self._data = flags.DEFINE_list("data", [], "Prepared sets, with commas between.")
        self._workdir = flags.DEFINE_string("workdir", None, "The run's folder.", required=True)
        self._settings = SettingFlags("preset", presets, listed=listed)

    def open(self) -> tuple[Settings, Corpus, Path]:
        """The settings, data and run folder. Checks the flags, and only then imports TensorFlow."""
        settings, workdir = self._settings.resolve(), cli.path(self._workdir.value)
        folders = [cli.path(folder) for folder in self._data.value or ()]
        if not folders and self._settings.chosen.value != "smoke":
            raise UserError("--data is missing; python -m face_data.prepare makes it")
        if folders:
            require_array_record()
        quiet_import.import_tensorflow()
        if not folders:
            from face_data.sample_portrait import TintedCorpus

            return settings, TintedCorpus(), workdir
        return settings, PreparedSets(folders), workdir


class ClusterFlags:
    def __init__(self) -> None:
        self._devices = flags.DEFINE_integer("devices", 1, "How many of this machine's GPUs.", 1)
        text = "Train with the other machines in TF_CONFIG."
        self._multi_worker = flags.DEFINE_bool(
            "multi_worker", False, text, module_name=cli.UNLISTED
        )

    def open(self) -> Cluster:
        from face_core.cluster import Cluster

        return Cluster.open(self._devices.value, self._multi_worker.value)


class ExporterFlags:
    def __init__(self) -> None:
        self._workdir = flags.DEFINE_string("workdir", None, "The run to export.")
        self._shipped = flags.DEFINE_bool("shipped", False, "Export the shipped model instead.")
        self._output = flags.DEFINE_string("output_dir", None, "Where it goes.", required=True)

    def open(self) -> tuple[Path | None, Path]:
        """The run, or None for the shipped model, and the output folder. Imports TensorFlow."""
        workdir = self._workdir.value
        if bool(workdir) == self._shipped.value:
            raise UserError("give either --workdir or --shipped")
        quiet_import.import_tensorflow()
        return cli.path(workdir) if workdir else None, cli.path(self._output.value)

"""The training command, for any method."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Generic

from absl import flags

from face_core.setting_flags import SettingFlags
from face_core.settings import Settings
from face_data import cli, quiet
from face_data.corpus import Corpus
from face_data.errors import UserError

if TYPE_CHECKING:
    from face_core.cluster import Cluster


class TrainerFlags(Generic[Settings]):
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
        quiet.import_tensorflow()
        if not folders:
            from face_data.portrait import Tints

            return settings, Tints(), workdir
        from face_data.prepared import PreparedSets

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

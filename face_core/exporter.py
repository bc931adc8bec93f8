"""The export command, for any method."""

from __future__ import annotations

from pathlib import Path

from absl import flags

from face_data import cli, quiet
from face_data.errors import UserError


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
        quiet.import_tensorflow()
        return cli.path(workdir) if workdir else None, cli.path(self._output.value)

"""A table of presets as flags: one picks the preset, and one for each field overrides it."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from absl import flags

from face_core.settings import Checked
from face_data.cli import UNLISTED

Preset = TypeVar("Preset", bound=Checked)

_DEFINERS: dict[type, Any] = {
    bool: flags.DEFINE_bool,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
}


class SettingFlags(Generic[Preset]):
    def __init__(self, name: str, presets: Mapping[str, Preset], *, listed: bool = True) -> None:
        """Define the flags. The first preset is the default."""
        self._presets = presets
        default = next(iter(presets))
        text = f"Default: {default}. Each setting's flag overrides it."
        self.chosen = flags.DEFINE_enum(name, default, list(presets), text)
        self._overrides = _define(presets[default], flags.FLAGS, listed)

    def resolve(self) -> Preset:
        return _apply(self._presets[self.chosen.value], self._overrides)


def overridden(settings: Preset, flag_file: Path) -> Preset:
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
        owner = None if listed and field.metadata["listed"] else UNLISTED
        define = _DEFINERS[type(field.default)]
        holders.append(define(field.name, None, text, flag_values=values, module_name=owner))
    return holders


def _apply(settings: Preset, overrides: list[flags.FlagHolder[Any]]) -> Preset:
    given = {flag.name: flag.value for flag in overrides if flag.value is not None}
    return dataclasses.replace(settings, **given)

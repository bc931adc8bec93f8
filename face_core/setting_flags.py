"""A table of presets as flags: one picks the preset, and one for each field overrides it."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from absl import flags

from face_core.settings import Checked

Preset = TypeVar("Preset", bound=Checked)

_DEFINERS: dict[type, Any] = {
    bool: flags.DEFINE_bool,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    str: flags.DEFINE_string,
}


class SettingFlags(Generic[Preset]):
    def __init__(self, name: str, presets: Mapping[str, Preset]) -> None:
        """Define the flags. The first preset is the default."""
        self._presets = presets
        default = next(iter(presets))
        text = f"Default: {default}. The flags below override it."
        self.chosen = flags.DEFINE_enum(name, default, list(presets), text)
        self._overrides = {}
        for field in dataclasses.fields(presets[default]):
            choices = "|".join(field.metadata["choices"])
            text = (f"<{choices}>: " if choices else "") + field.metadata["help"]
            self._overrides[field.name] = _DEFINERS[type(field.default)](field.name, None, text)

    def resolve(self) -> Preset:
        given = {
            name: flag.value for name, flag in self._overrides.items() if flag.value is not None
        }
        return dataclasses.replace(self._presets[self.chosen.value], **given)

"""Settings are frozen dataclasses, and presets are instances of them."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from face_data.base.errors import UserError
from face_data.base.precisions import FLOAT32, PRECISIONS


def setting(
    default: Any,
    text: str,
    *,
    low: float = 0,
    high: float = 1e12,
    choices: Sequence[str] = (),
    free: bool = False,
    listed: bool = True,
) -> Any:
    """A field with its help text and limits.

    A `free` one may change when a run resumes. One that is not `listed` is left out of --help.
    """
    metadata = {"help": text, "low": low, "high": high, "choices": choices}
    return dataclasses.field(default=default, metadata=metadata | {"free": free, "listed": listed})


@dataclass(frozen=True)
class Checked:
    """Refuses values outside the limits of its fields."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, rule = getattr(self, field.name), field.metadata
            if rule["choices"] and value not in rule["choices"]:
                raise UserError(
                    f"{field.name} is {value}; choose from {', '.join(rule['choices'])}"
                )
            if not isinstance(value, str) and not rule["low"] <= value <= rule["high"]:
                limit = (
                    f"at most {rule['high']:.10g}"
                    if value > rule["high"]
                    else f"at least {rule['low']}"
                )
                raise UserError(f"{field.name} is {value}; it must be {limit}")


@dataclass(frozen=True)
class LoopSettings(Checked):
    """A run that was stored before a field existed takes its default, so defaults never change."""

    steps: int = setting(100_000, "Train until this step.", free=True)
    batch_size: int = setting(12, "Examples in a step.", low=2, high=4096)
    seed: int = setting(0, "Decides the first weights and every batch.", high=2**32 - 1)
    precision: str = setting(FLOAT32, "Arithmetic in the networks.", choices=PRECISIONS, free=True)
    validation_share: float = setting(0.05, "Share of people held out for validation.", high=0.5)
    log_every: int = setting(50, "Steps between logged losses.", low=1, free=True)
    checkpoint_every: int = setting(
        1000, "Steps between checkpoints, each with a validation.", low=1, free=True
    )
    steps_per_call: int = setting(0, "0 chooses for the device.", high=100, free=True, listed=False)


def conflicts(saved: LoopSettings, wanted: LoopSettings) -> list[str]:
    """The differences that would make a resumed run another run."""
    return [
        f"{field.name} was {getattr(saved, field.name)}, not {getattr(wanted, field.name)}"
        for field in dataclasses.fields(wanted)
        if not field.metadata["free"] and getattr(saved, field.name) != getattr(wanted, field.name)
    ]

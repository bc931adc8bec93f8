"""Networks' variables as .npz files, in which each array has its variable's path for a name."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from face_data.base.errors import UserError
from face_data.base.storage import replacing


def save(path: Path, variables: Mapping[str, Any], *, half: bool = False) -> None:
    """Write variables to an .npz under their names. `half` stores matrices as float16."""
    arrays = {name: np.asarray(variable.numpy()) for name, variable in variables.items()}
    if half:
        arrays = {name: a.astype(np.float16) if a.ndim > 1 else a for name, a in arrays.items()}
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def ship(path: Path, variables: Mapping[str, Any], record: Mapping[str, Any]) -> None:
    """Write a file as the package holds it: in float16, with how it was trained beside it."""
    save(path, variables, half=True)
    path.with_suffix(".json").write_text(json.dumps(record) + "\n")


def load(path: Path, variables: Mapping[str, Any]) -> None:
    """Assign each variable the array of its name. The file may hold more."""
    try:
        with np.load(path) as arrays:
            for name, variable in variables.items():
                variable.assign(arrays[name].astype(variable.dtype))
    except FileNotFoundError, PermissionError, MemoryError:
        raise
    except Exception as error:  # Damage can surface as nearly any kind, from zipfile or NumPy.
        raise UserError(f"{path} is damaged or belongs to another model: {error}") from None


def read(path: Path) -> dict[str, np.ndarray]:
    with np.load(path) as arrays:
        return dict(arrays)


def by_path(*owners: Any) -> dict[str, Any]:
    """The variables of Keras layers and optimizers, under their paths, such as `g_enc/fc1/bias`."""
    variables: dict[str, Any] = {}
    for variable in (variable for owner in owners for variable in owner.variables):
        if variables.setdefault(variable.path, variable) is not variable:
            raise ValueError(f"two variables are named {variable.path}")
    return variables

"""Find the files that other packages carry."""

import importlib.util
from pathlib import Path


def folder(package: str) -> Path:
    """Without importing the package, which can take seconds."""
    spec = importlib.util.find_spec(package)
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"No module named {package!r}")
    return Path(spec.origin).parent

"""Read the tensors of a PyTorch checkpoint without PyTorch, and without running its code.

A checkpoint is a pickle, which names functions to call. None is imported: the few that describe
tensors have stand-ins here, and any other name gives an object that does nothing.
"""

import collections
import io
import pickle
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from face_data.base.errors import UserError

_MAGIC = 0x1950A86A20F9469CFC6C
_DTYPES = {"Float": "<f4", "Double": "<f8", "Half": "<f2", "Long": "<i8", "Int": "<i4"}
_DTYPES |= {"Byte": "u1", "Bool": "?"}


@dataclass(frozen=True)
class _Storage:
    key: str
    kind: str  # A key of _DTYPES, so that a file cannot ask for an array of objects.
    start: int  # Early releases store views of a storage.


@dataclass(frozen=True)
class _Tensor:
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def array(self, buffers: dict[str, bytes]) -> np.ndarray:
        dtype = np.dtype(_DTYPES[self.storage.kind])
        size = dtype.itemsize
        offset, strides = (self.storage.start + self.offset) * size, np.multiply(self.strides, size)
        # This constructor refuses a view that reaches outside its buffer.
        return np.ndarray(self.shape, dtype, buffers[self.storage.key], offset, strides)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin1")  # The authors wrote theirs with Python 2.
        self.dtypes: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if module.startswith("torch") and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda *arguments: _Tensor(*arguments[:4])
        if module.startswith("torch") and name == "_rebuild_parameter":
            return lambda tensor, *_: tensor
        if module.startswith("torch") and name.endswith("Storage"):
            return name.removesuffix("Storage")
        methods = ("__init__", "__setstate__", "__setitem__", "append", "extend")
        return type("Ignored", (), dict.fromkeys(methods, lambda *_, **__: None))

    def persistent_load(self, identity: tuple[Any, ...]) -> _Storage:
        if identity[0] != "storage":
            raise ValueError("it holds a whole model; save its state_dict")
        _, kind, key, _, _, *view = identity
        self.dtypes[key] = _DTYPES[kind]
        return _Storage(key, kind, view[0][1] if view and view[0] else 0)


def read(path: Path) -> dict[str, np.ndarray]:
    """The tensors of a state dictionary: the file itself, or its entry `state_dict`."""
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"PK")
            content, buffers = _read_zip(file) if zipped else _read_stream(file)
        state = content.get("state_dict", content)
        return {str(key): x.array(buffers) for key, x in state.items() if isinstance(x, _Tensor)}
    except Exception as error:  # A malformed pickle can raise nearly anything.
        raise UserError(f"{path} is damaged, or no PyTorch checkpoint: {error!r}") from None


def _read_zip(file: IO[bytes]) -> tuple[Any, dict[str, bytes]]:
    """The format of PyTorch 1.6 and later."""
    with zipfile.ZipFile(file) as archive:
        folder = archive.namelist()[0].partition("/")[0]
        unpickler = _Unpickler(io.BytesIO(archive.read(f"{folder}/data.pkl")))
        content = unpickler.load()
        return content, {key: archive.read(f"{folder}/data/{key}") for key in unpickler.dtypes}


def _read_stream(file: IO[bytes]) -> tuple[Any, dict[str, bytes]]:
    """The earlier one: three pickles of header, the content, the storages' keys, their bytes."""
    if _Unpickler(file).load() != _MAGIC:
        raise ValueError("it does not begin as one")
    _Unpickler(file).load(), _Unpickler(file).load()
    unpickler, buffers = _Unpickler(file), {}
    content = unpickler.load()
    for key in _Unpickler(file).load():
        count = int.from_bytes(file.read(8), "little")
        buffers[key] = file.read(count * np.dtype(unpickler.dtypes[key]).itemsize)
    return content, buffers

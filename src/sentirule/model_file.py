"""The model file: arrays in safetensors, with versioned JSON beside them. Nothing in it runs."""

import json
import os
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import DTypeLike

from sentirule.errors import InputError
from sentirule.io.atomic import atomic_output

FORMAT_VERSION = 1

Model = TypeVar("Model")


@dataclass
class Parts:
    """What a model stores: JSON settings and named arrays. A model may nest others."""

    settings: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> np.ndarray:
        """A stored array, checked for type, finite values and shape (None is any length)."""
        found = self.arrays[name]
        require(found.dtype == dtype and found.ndim == len(shape), f"{name} has the wrong type")
        fits = all(size in (None, actual) for size, actual in zip(shape, found.shape, strict=True))
        require(fits, f"{name} has the wrong shape")
        require(found.dtype.kind != "f" or np.isfinite(found).all(), f"{name} is not finite")
        return found

    def add_strings(self, name: str, strings: Iterable[str]) -> None:
        """Store a long list of strings, none with a NUL, as one array."""
        joined = "".join(f"{string}\0" for string in strings)
        self.arrays[name] = np.frombuffer(joined.encode(), np.uint8)

    def strings(self, name: str) -> list[str]:
        return self.array(name, np.uint8, None).tobytes().decode().split("\0")[:-1]

    def add_child(self, name: str, child: "Parts") -> None:
        self.settings[name] = child.settings
        self.arrays.update({f"{name}/{key}": array for key, array in child.arrays.items()})

    def child(self, name: str) -> "Parts":
        prefix = f"{name}/"
        arrays = {k.removeprefix(prefix): a for k, a in self.arrays.items() if k.startswith(prefix)}
        return Parts(self.settings[name], arrays)


class NewerModelError(InputError):
    """The file is whole, but was written by a later version."""


def require(condition: object, problem: str) -> None:
    """Refuse a model whose parts disagree: compiled kernels do not check bounds."""
    if not condition:
        raise ValueError(problem)


def _checksum(settings: str, arrays: dict[str, np.ndarray]) -> str:
    value = zlib.crc32(settings.encode())
    for name, array in sorted(arrays.items()):
        value = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), value)
        value = zlib.crc32(array.reshape(-1).view(np.uint8).data, value)
    return f"{value:08x}"


def write_model(path: str | os.PathLike[str], kind: str, parts: Parts) -> None:
    """Write a model atomically."""
    arrays = {name: np.ascontiguousarray(array) for name, array in parts.arrays.items()}
    body = json.dumps({"kind": kind, "settings": parts.settings}, allow_nan=False)
    # One metadata entry, since safetensors orders several at random and builds would differ.
    header = f"{FORMAT_VERSION} {_checksum(body, arrays)} {body}"
    with atomic_output(path) as stream:
        stream.write(safetensors.numpy.save(arrays, {"sentirule": header}))


def read_model(path: str | os.PathLike[str], build: Callable[[str, Parts], Model]) -> Model:
    """Read a file, and pass its kind and parts to `build`, whose objections become one error."""
    if not Path(path).is_file():
        raise InputError(f"There is no model file at {path}.")
    try:
        with safetensors.safe_open(path, "numpy") as stored:
            header = (stored.metadata() or {}).get("sentirule")
            require(header, "it holds another program's arrays")
            version, checksum, body = str(header).split(" ", 2)
            if int(version) > FORMAT_VERSION:
                raise NewerModelError(f"it has format {version}")
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        require(int(version) > 0 and checksum == _checksum(body, arrays), "its checksum is wrong")
        content = json.loads(body)
        return build(content["kind"], Parts(content["settings"], arrays))
    except NewerModelError as error:
        raise InputError(f"{path} needs a newer sentirule ({error}). Upgrade it.") from error
    except (
        safetensors.SafetensorError,
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{path} is damaged or is not a sentirule model ({error}). "
            "Restore it from a copy, or train it again."
        ) from error

"""Compiled kernels on disk, each tied to the source that it was compiled from.

Numba notices only an edit to a kernel's own file, but it also compiles in the constants and
functions of other files. This module leans on private parts of Numba, as do `_cache` and `_nrt`
in `compiled.py`, and that is why pyproject.toml bounds Numba's version.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_SETTINGS_FILE = str(Path(__file__).with_name("compiled.py"))


class KernelCache(FunctionCache):
    """A stale or damaged entry is a miss, so the kernel is compiled again."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        self._function = function

    @cached_property
    def _fingerprint(self) -> str:
        parts = _compiled_in(self._function, self._function.__module__.partition(".")[0], set())
        return hashlib.sha256(b"\0".join([_file_digest(_SETTINGS_FILE), *parts])).hexdigest()

    def load_overload(self, signature: object, context: object) -> object:
        # The inherited method first sets up the whole compiler, which takes a third of a second.
        rtsys.initialize(context)
        try:
            return self._load_overload((signature, self._fingerprint), context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs
            super().save_overload((signature, self._fingerprint), compiled)
            self._stamp_file.write_text(self._stamp)

    @property
    def _stamp_file(self) -> Path:
        return Path(self.cache_path, f"{self._function.__module__}.{self._function.__name__}.stamp")

    @property
    def _stamp(self) -> str:
        return f"{self._fingerprint} {numba.__version__} {sys.implementation.cache_tag}"

    def is_empty(self) -> bool:
        """Whether the kernel, as it is now, has yet to be saved."""
        try:
            return self._stamp_file.read_bytes() != self._stamp.encode()
        except OSError:
            return True


@cache
def _file_digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _compiled_in(value: object, package: str, seen: set[FunctionType]) -> Iterator[bytes]:
    """A constant's value, or a function's file and all that the function names in the package."""
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode() + value.tobytes()
    elif isinstance(value, tuple):
        for item in value:
            yield from _compiled_in(item, package, seen)
    elif isinstance(value, int | float | str | bytes | range | np.generic):
        yield repr(value).encode()
    elif callable(value) and isinstance(function := inspect.unwrap(value), FunctionType):
        if function in seen or function.__module__.partition(".")[0] != package:
            return
        seen.add(function)
        yield _file_digest(function.__code__.co_filename)
        names = dict.fromkeys(_names(function.__code__))
        scopes = [function.__globals__]
        scopes += [
            vars(module)
            for module in map(function.__globals__.get, names)
            if isinstance(module, ModuleType) and module.__name__.partition(".")[0] == package
        ]
        for scope in scopes:
            yield from _compiled_in(tuple(map(scope.get, names)), package, seen)

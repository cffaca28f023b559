"""Blocks of arrays that training reads many times, in memory until they outgrow a budget."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

import numpy as np

Block = tuple[np.ndarray, ...]


class Spool:
    """A sequence of blocks. Those past `budget` bytes go to a temporary file with no name."""

    def __init__(self, budget: int) -> None:
        self._room = budget
        self._blocks: list[Any] = []
        self._file: IO[bytes] | None = None
        self._cleanup = ExitStack()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._blocks)

    def __enter__(self) -> "Spool":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._blocks.clear()
        self._cleanup.close()

    def append(self, *block: np.ndarray) -> None:
        self._room -= sum(array.nbytes for array in block)
        if self._room >= 0:
            self._blocks.append(block)
            return
        if self._file is None:
            self._file = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with self._lock:
            start = self._file.seek(0, 2)
            for array in block:
                self._file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        self._blocks.append([start, *((array.shape, array.dtype) for array in block)])

    def __getitem__(self, number: int) -> Block:
        entry = self._blocks[number]
        if isinstance(entry, tuple) or self._file is None:
            return entry
        start, *layouts = entry
        block = tuple(np.empty(shape, dtype) for shape, dtype in layouts)
        with self._lock:
            self._file.seek(start)
            for array in block:
                self._file.readinto(array.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]
        return block

    def __iter__(self) -> Iterator[Block]:
        return (self[number] for number in range(len(self)))

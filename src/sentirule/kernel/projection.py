"""Random Fourier features (Rahimi and Recht, 2007) whose projections come from a hash.

A column's frequencies are the sum of two windows into fixed pools of random numbers, at offsets
hashed from the column's index. Sums of normal draws are normal and sums of Cauchy draws are Cauchy,
so the kernel is kept, while the map takes half a megabyte for any vocabulary and none on disk.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from sentirule.compiled import kernel
from sentirule.errors import InputError
from sentirule.threads import map_threads

Matrix = Any  # an array, or a SciPy CSR matrix

KERNELS = ("rbf", "laplacian")
MAX_COMPONENTS = 1 << 16
_OFFSETS = 1 << 16
_CACHED_ROWS = 128  # rows whose angles stay in cache between the projection and the cosines


def _hash(values: np.ndarray, seed: int) -> np.ndarray:
    """SplitMix64. Saved models depend on its every bit, unlike on NumPy's generators."""
    mixed = (values.astype(np.uint64) + np.uint64(seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@kernel(fastmath=True)
def _project_rows(
    starts: np.ndarray, values: np.ndarray, windows: np.ndarray, pool: np.ndarray, out: np.ndarray
) -> None:
    size = out.shape[1]
    for row in range(out.shape[0]):
        angles = out[row]
        for entry in range(starts[row], starts[row + 1]):
            value = values[entry]
            first, second = pool[windows[entry, 0] :], pool[windows[entry, 1] :]
            for at in range(size):
                angles[at] += value * (first[at] - second[at])


@dataclass(frozen=True)
class FourierMap:
    """A map z for which z(p)·z(q) estimates exp(−γ‖p − q‖²), or exp(−γ‖p − q‖₁) if Laplacian."""

    n_inputs: int
    n_components: int
    gamma: float
    kernel: str = "rbf"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.kernel not in KERNELS:
            raise InputError(f"kernel must be one of {', '.join(KERNELS)}, not {self.kernel!r}.")
        count = self.n_components
        if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_COMPONENTS:
            raise InputError(f"n_components must be from 1 to {MAX_COMPONENTS}, not {count!r}.")
        if not (isinstance(self.gamma, Real) and 0 < float(self.gamma) < math.inf):
            raise InputError(f"gamma must be a positive number, not {self.gamma!r}.")
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed < 1 << 32:
            raise InputError(f"The seed must be from 0 to 2**32 - 1, not {self.seed!r}.")

    @property
    def _frequencies(self) -> int:
        return (self.n_components + 1) // 2

    @cached_property
    def _pool(self) -> np.ndarray:
        bits = _hash(np.arange(2 * (_OFFSETS + self._frequencies)) + (1 << 31), int(self.seed))
        first = ((bits >> np.uint64(32)) + 0.5) / 2**32
        second = ((bits & np.uint64(0xFFFFFFFF)) + 0.5) / 2**32
        if self.kernel == "rbf":  # Box-Muller; two windows add up to a variance of 2γ
            draws = np.sqrt(-2 * self.gamma * np.log(first)) * np.cos(2 * np.pi * second)
        else:
            draws = self.gamma / 2 * np.tan(np.pi * (first - 0.5))
        return draws.astype(np.float32)

    def _windows(self, columns: np.ndarray) -> np.ndarray:
        """Where each column's two windows start. The order is hashed too, and acts as a sign."""
        bits = _hash(columns + 1, int(self.seed)).view(np.int64)
        stride, half = _OFFSETS + self._frequencies, (bits >> 40) & 1
        first, second = bits & (_OFFSETS - 1), (bits >> 20) & (_OFFSETS - 1)
        return np.stack([first + half * stride, second + (1 - half) * stride], axis=1)

    @cached_property
    def _matrix(self) -> np.ndarray:
        views = np.lib.stride_tricks.sliding_window_view(self._pool, self._frequencies)
        first, second = self._windows(np.arange(self.n_inputs)).T
        return views[first] - views[second]

    def _sparse_angles(self, rows: Matrix, start: int, stop: int) -> np.ndarray:
        starts = rows.indptr[start : stop + 1].astype(np.int64)
        entries = slice(starts[0], starts[-1])
        angles = np.zeros((len(starts) - 1, self._frequencies), np.float32)
        values, windows = (
            rows.data[entries].astype(np.float32),
            self._windows(rows.indices[entries]),
        )
        _project_rows(starts - starts[0], values, windows, self._pool, angles)
        return angles

    def transform(self, rows: Matrix, out: np.ndarray | None = None) -> np.ndarray:
        """Map (n, n_inputs) to float32 (n, n_components): the cosines, then the sines."""
        mapped = np.empty((rows.shape[0], self.n_components), np.float32) if out is None else out
        cosines, pairs = self._frequencies, self.n_components // 2
        is_dense = isinstance(rows, np.ndarray)
        if is_dense:
            np.matmul(rows.astype(np.float32, copy=False), self._matrix, out=mapped[:, :cosines])

        def finish(start: int) -> None:
            stop = start + _CACHED_ROWS
            part = mapped[start:stop]
            angles = (
                part[:, :cosines].copy() if is_dense else self._sparse_angles(rows, start, stop)
            )
            np.cos(angles, out=part[:, :cosines])
            np.sin(angles[:, :pairs], out=part[:, cosines:])
            if cosines > pairs:  # a cosine without its sine is unbiased at this phase
                part[:, pairs] = np.cos(angles[:, pairs] - np.float32(np.pi / 4))
            part *= np.float32(math.sqrt(2 / self.n_components))

        map_threads(finish, range(0, len(mapped), _CACHED_ROWS))
        return mapped


def typical_gamma(rows: Matrix, kernel: str = "rbf") -> float:
    """The γ at which two rows at the mean distance have a kernel value of 1/e."""
    sample = rows[:: max(1, rows.shape[0] // 1000)].astype(np.float64)
    others = sample[np.argsort(_hash(np.arange(sample.shape[0]), 1))]
    gaps = sample - others
    gaps = np.abs(gaps if isinstance(gaps, np.ndarray) else gaps.data)
    distance = float((gaps**2 if kernel == "rbf" else gaps).sum()) / max(1, sample.shape[0])
    return 1 / distance if distance > 1e-30 else 1.0

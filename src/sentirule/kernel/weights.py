"""What the engine reads (`Features`) and what it learns (`KernelWeights`)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sentirule.errors import InputError
from sentirule.kernel.projection import FourierMap, Matrix
from sentirule.model_file import Parts, require

_BLOCK_VALUES = 1 << 23  # 32 MB of float32


def _as_matrix(matrix: Matrix) -> Matrix:
    """The type of its numbers is kept: blocks are narrowed as they are used, not all at once."""
    return matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix)


class Features:
    """Up to three matrices with the same rows.

    `mapped` (dense or sparse) passes through the random features. `dense` and `sparse` enter
    linearly beside them. One penalty covers all, so a block's scale sets its influence; a row of
    random features has length 1.
    """

    def __init__(self, mapped: Matrix = None, dense: Matrix = None, sparse: Matrix = None) -> None:
        self._blocks: list[Matrix] = [
            None if block is None else _as_matrix(block) for block in (mapped, dense, sparse)
        ]
        self.mapped, self.dense, self.sparse = self._blocks
        heights = {block.shape[0] for block in self._blocks if block is not None}
        if len(heights) != 1:
            raise InputError("Features need at least one matrix, and the same rows in each.")
        self._rows: int = heights.pop()

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, rows: slice | np.ndarray) -> "Features":
        return Features(*(None if block is None else block[rows] for block in self._blocks))

    @property
    def widths(self) -> list[int]:
        """The columns of `mapped`, `dense` and `sparse`."""
        return [0 if block is None else block.shape[1] for block in self._blocks]

    def check_widths(self, widths: list[int]) -> None:
        """Dense and sparse columns both enter linearly, so one may stand in for the other."""
        if (self.widths[0], sum(self.widths)) != (widths[0], sum(widths)):
            raise InputError(f"The model takes {widths} columns, not {self.widths}.")

    def expand(self, fourier: FourierMap | None, out: np.ndarray | None = None) -> np.ndarray:
        """The dense side of the design: the random features, then `dense`."""
        random = fourier.n_components if fourier else 0
        if out is None:
            out = np.empty((len(self), random + self.widths[1]), np.float32)
        if fourier:
            fourier.transform(self.mapped, out[:, :random])
        if self.dense is not None:
            out[:, random:] = self.dense
        return out


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of rows, each of which expands to a bounded number of values."""
    step = max(256, _BLOCK_VALUES // max(width, 128))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


@dataclass
class KernelWeights:
    """A fitted model. `coef` has a row for each random, dense and sparse feature, in that order."""

    fourier: FourierMap | None
    widths: list[int]
    coef: np.ndarray  # float32 (features, outputs)
    intercept: np.ndarray  # float32 (outputs,)

    def decision(self, features: Features) -> np.ndarray:
        """Scores of shape (rows, outputs)."""
        features.check_widths(self.widths)
        scores = np.tile(self.intercept, (len(features), 1))
        expanded = len(self.coef) - features.widths[2]
        if features.sparse is not None:
            scores += features.sparse @ self.coef[expanded:]
        if expanded:
            others = Features(features.mapped, features.dense)
            for rows in row_blocks(len(features), expanded):
                scores[rows] += others[rows].expand(self.fourier) @ self.coef[:expanded]
        return scores

    def to_parts(self) -> Parts:
        fourier = self.fourier and {
            "n_components": int(self.fourier.n_components),
            "gamma": float(self.fourier.gamma),
            "kernel": self.fourier.kernel,
            "seed": int(self.fourier.seed),
        }
        arrays = {"coef": self.coef, "intercept": self.intercept}
        return Parts({"widths": self.widths, "fourier": fourier}, arrays)

    @classmethod
    def from_parts(cls, parts: Parts) -> "KernelWeights":
        widths, stored = parts.settings["widths"], parts.settings["fourier"]
        require(all(type(width) is int and width >= 0 for width in widths), "bad feature widths")
        mapped, dense, sparse = widths
        require(bool(mapped) == bool(stored), "its random features have no input")
        fourier = FourierMap(mapped, **stored) if stored else None
        intercept = parts.array("intercept", np.float32, None)
        height = (fourier.n_components if fourier else 0) + dense + sparse
        coef = parts.array("coef", np.float32, height, len(intercept))
        return cls(fourier, widths, coef, intercept)

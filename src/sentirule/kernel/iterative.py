"""Regularised least squares by conjugate gradients, for many rows of many sparse features."""

import logging
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sentirule.kernel.direct import Problem
from sentirule.kernel.projection import FourierMap
from sentirule.kernel.weights import KernelWeights
from sentirule.threads import map_threads

_MAX_STEPS = 2000
_MOST_PIECES, _PIECE_ENTRIES = 8, 1 << 21
_TINY = 1e-30


class Iterative:
    """Never forms a matrix of products, but holds the random features of every row."""

    def __init__(self, problem: Problem, fourier: FourierMap | None) -> None:
        self._problem, self._fourier = problem, fourier
        self._expanded = problem.features.expand(fourier)
        sparse, self._pieces = problem.features.sparse, []
        if sparse is not None:
            count = min(_MOST_PIECES, 1 + sparse.nnz // _PIECE_ENTRIES)
            edges = np.linspace(0, sparse.shape[0], count + 1).astype(int)
            self._pieces = [
                (slice(a, b), sparse[a:b].astype(np.float32, copy=False))
                for a, b in pairwise(edges)
            ]
        blocks = [block for block in (self._expanded, sparse) if block is not None]
        sample = [block[:: max(1, block.shape[0] // 2000)] for block in blocks]
        sample = [block.astype(np.float32) for block in sample]
        squares = sum(
            float(((b if isinstance(b, np.ndarray) else b.data) ** 2).sum()) for b in sample
        )
        means = sum(float(np.square(block.mean(axis=0)).sum()) for block in sample)
        self.scale = squares / sample[0].shape[0] - means

    def _products(self, duals: np.ndarray) -> np.ndarray:
        """X·Xᵀ·duals. The pieces are the same for any number of threads, and so is the result."""
        duals = duals.astype(np.float32)
        shares = map_threads(lambda piece: piece[1].T @ duals[piece[0]], self._pieces)
        coef = sum(shares[1:], shares[0]) if shares else None
        products = (self._expanded @ (self._expanded.T @ duals)).astype(float)
        if shares:
            products += np.concatenate(map_threads(lambda piece: piece[1] @ coef, self._pieces))
        return products

    def _path(
        self, weights: np.ndarray, penalties: np.ndarray, tolerance: float
    ) -> Iterator[np.ndarray]:
        """Yield the rows' coefficients for each of the falling penalties, as it converges.

        Systems that differ by a multiple of I share one Krylov space, so one run serves them all.
        """
        root, share = np.sqrt(weights)[:, None], weights / weights.sum()
        residual = (self._problem.targets - share @ self._problem.targets) * root
        direction, norm = residual.copy(), (residual**2).sum(axis=0)
        enough = norm * tolerance**2 + _TINY
        shifts = (penalties - penalties[-1])[:, None, None]
        directions = np.repeat(residual[None], len(penalties), axis=0)
        solutions = np.zeros_like(directions)
        # Each system's residual is `ratio` times the one of the smallest penalty.
        ratio = last_ratio = np.ones((len(penalties), 1, len(norm)))
        last_step, last_turn = np.ones_like(norm), np.zeros_like(norm)
        for steps in range(_MAX_STEPS + 1):
            while steps == _MAX_STEPS or (ratio[0, 0] ** 2 * norm <= enough).all():
                if steps == _MAX_STEPS:
                    logging.getLogger("sentirule").warning(
                        "The fit stopped before converging. Scale the features, or raise λ."
                    )
                yield solutions[0] * root
                shifts, ratio, last_ratio = shifts[1:], ratio[1:], last_ratio[1:]
                directions, solutions = directions[1:], solutions[1:]
                if not len(shifts):
                    return
            duals = direction * root
            image = self._products(duals - share[:, None] * duals.sum(axis=0))
            image = (image - share @ image) * root + penalties[-1] * direction
            step = (norm + _TINY) / ((direction * image).sum(axis=0) + _TINY)
            residual -= step * image
            norm, last_norm = (residual**2).sum(axis=0), norm
            turn = norm / (last_norm + _TINY)
            drag = step * last_turn / last_step * (1 - ratio / np.maximum(last_ratio, 1e-200))
            change = 1 / (1 + shifts * step + drag)
            ratio, last_ratio = ratio * change, ratio
            solutions += step * change * directions
            directions *= turn * change**2
            directions += ratio * residual
            direction = residual + turn * direction
            last_step, last_turn = step, turn

    def solve(self, penalty: float) -> KernelWeights:
        duals = next(self._path(self._problem.weights, np.array([penalty]), 3e-3))
        return self._problem.kernel_weights(self._fourier, self._expanded, duals)

    def held_out(self, rows: np.ndarray, penalties: np.ndarray) -> Iterator[np.ndarray]:
        """Yield, for each of the falling penalties, the scores of `rows` from the other rows."""
        weights = self._problem.weights.copy()
        weights[rows] = 0
        share = weights / weights.sum()
        for duals in self._path(weights, penalties, 1e-2):
            scores = self._products(duals - share[:, None] * duals.sum(axis=0))
            yield scores[rows] + share @ (self._problem.targets - scores)

"""Regularised least squares by factorisation, and its closed-form grouped validation.

Both forms minimise Σ wᵢ‖yᵢ − Wᵀxᵢ − b‖² + λ‖W‖², and leave the intercept b unpenalised.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy.linalg.blas import ssyrk

from sentirule.kernel.projection import FourierMap, Matrix
from sentirule.kernel.weights import Features, KernelWeights, row_blocks
from sentirule.progress import track


@dataclass
class Problem:
    """Training rows. `targets` is (rows, outputs), and `groups` holds an integer for each row."""

    features: Features
    targets: np.ndarray
    weights: np.ndarray
    groups: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> "Problem":
        return Problem(
            self.features[rows], self.targets[rows], self.weights[rows], self.groups[rows]
        )

    def kernel_weights(
        self, fourier: FourierMap | None, expanded: np.ndarray, duals: np.ndarray
    ) -> KernelWeights:
        """Fold one coefficient a row into one a feature, so that no row need be kept."""
        blocks = [expanded, self.features.sparse]
        share = (self.weights / self.weights.sum()).astype(np.float32)[:, None]
        duals = duals.astype(np.float32)
        columns = np.hstack([duals - share * duals.sum(axis=0), share])
        folded = np.vstack([block.T @ columns for block in blocks if block is not None])
        coef = np.ascontiguousarray(folded[:, :-1], np.float32)
        intercept = share[:, 0] @ self.targets - folded[:, -1] @ coef
        return KernelWeights(fourier, self.features.widths, coef, intercept.astype(np.float32))


def _solve(matrix: np.ndarray, penalty: float, right: np.ndarray) -> np.ndarray:
    """Solve (matrix + λI)x = right from the upper triangle."""
    shifted = matrix.copy(order="F")
    shifted[np.diag_indices_from(shifted)] += penalty
    try:
        return scipy.linalg.cho_solve(scipy.linalg.cho_factor(shifted, overwrite_a=True), right)
    except np.linalg.LinAlgError:  # λ is below the rounding error of a singular matrix
        values, vectors = _spectrum(matrix)
        return vectors @ (vectors.T @ right / (values + penalty)[:, None])


def _spectrum(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that stand clear of float32 rounding, and their vectors."""
    values, vectors = scipy.linalg.eigh(matrix.astype(np.float32), lower=False, driver="evd")
    clear = values > max(values[-1], 0) * 1e-7
    return values[clear], vectors[:, clear]


def _leave_groups_out(
    part: Problem, basis: np.ndarray, shrink: np.ndarray, fitted: np.ndarray, total_weight: float
) -> np.ndarray:
    """What each penalty's model would predict for a group had it never seen that group.

    With the hat matrix H = basis·diag(shrink)·basisᵀ + the intercept's share, a group's held-out
    residuals are (I − H[group, group])⁻¹ times its training residuals.
    """
    root = np.sqrt(part.weights)
    residuals = (part.targets - fitted) * root[:, None]
    order = np.argsort(part.groups, kind="stable")
    _, starts, sizes = np.unique(part.groups[order], return_index=True, return_counts=True)
    for size in np.unique(sizes):
        members = order[starts[sizes == size, None] + np.arange(size)]
        rows, roots = basis[members], root[members]
        free = np.eye(size) * (1 + 1e-6) - roots[:, :, None] * roots[:, None, :] / total_weight
        for residual, factors in zip(residuals, shrink, strict=True):
            hat = (rows * factors) @ rows.transpose(0, 2, 1)
            residual[members] = np.linalg.solve(free - hat, residual[members])
    return part.targets - residuals / root[:, None]


class Primal:
    """Sums of products over blocks of rows. Memory depends on the features, never on the rows."""

    def __init__(self, fourier: FourierMap | None, widths: list[int], outputs: int) -> None:
        self.fourier, self.widths = fourier, widths
        self._width = (fourier.n_components if fourier else 0) + widths[1] + widths[2]
        # One product of [features, targets, 1] with itself gives every sum that the fit needs.
        self._sums = np.zeros((self._width + outputs + 1,) * 2, order="F")
        self._origin: np.ndarray | None = None

    def _fill(self, features: Features, out: np.ndarray) -> np.ndarray:
        expanded = self._width - features.widths[2]
        features.expand(self.fourier, out[:, :expanded])
        if features.sparse is not None:
            out[:, expanded : self._width] = features.sparse.toarray()
        return out

    def add(self, features: Features, targets: np.ndarray, weights: np.ndarray) -> "Primal":
        """Take in more rows."""
        features.check_widths(self.widths)
        blocks = list(row_blocks(len(features), self._width))
        buffer = np.empty((blocks[0].stop, len(self._sums)), np.float32)
        product = np.zeros(self._sums.shape, np.float32, order="F")
        for rows in track(blocks, "Fitting", len(blocks)):
            block = self._fill(features[rows], buffer[: rows.stop - rows.start])
            block[:, self._width : -1], block[:, -1] = targets[rows], 1
            if self._origin is None:  # sums about a point near the mean keep float32's digits
                self._origin = np.append(block[:, :-1].mean(axis=0), np.float32(0))
            block -= self._origin
            if (weights[rows] != 1).any():
                block *= np.sqrt(weights[rows], dtype=np.float32)[:, None]
            self._sums += ssyrk(1.0, block.T, c=product, overwrite_c=True)
        return self

    def _centred(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """XᵀX (upper triangle) and XᵀY about the means, and the means of X and Y."""
        assert self._origin is not None
        width, totals = self._width, self._sums[:-1, -1]
        offsets = totals / self._sums[-1, -1]
        products = self._sums[:width, :-1] - np.outer(offsets, totals[:width]).T
        means = self._origin[:-1] + offsets
        return products[:, :width], products[:, width:], means[:width], means[width:]

    @property
    def scale(self) -> float:
        """The mean squared distance of a row from the mean."""
        return float(np.trace(self._centred()[0]) / self._sums[-1, -1])

    def solve(self, penalty: float) -> KernelWeights:
        gram, cross, feature_mean, target_mean = self._centred()
        coef = _solve(gram, penalty, cross)
        intercept = (target_mean - feature_mean @ coef).astype(np.float32)
        coef = np.ascontiguousarray(coef, np.float32)
        return KernelWeights(self.fourier, self.widths, coef, intercept)

    def held_out(self, part: Problem, penalties: np.ndarray) -> np.ndarray:
        """Scores (penalties, rows, outputs) for `part`, whole groups of the rows taken in."""
        gram, cross, feature_mean, target_mean = self._centred()
        values, vectors = _spectrum(gram)
        rows = self._fill(part.features, np.empty((len(part.features), len(gram)), np.float32))
        rows -= feature_mean
        basis = rows @ vectors
        shrink = (1 / (values + penalties[:, None])).astype(np.float32)
        projected = (vectors.T @ cross).astype(np.float32)
        fitted = basis @ (shrink[:, :, None] * projected) + target_mean
        basis *= np.sqrt(part.weights)[:, None]
        return _leave_groups_out(part, basis, shrink, fitted, self._sums[-1, -1])


class Dual:
    """The same problem through a matrix of products between rows, for few rows of many features."""

    def __init__(self, problem: Problem, products: np.ndarray) -> None:
        self._problem = problem
        self._root = np.sqrt(problem.weights).astype(np.float32)[:, None]
        share = problem.weights / problem.weights.sum()
        means = products @ share
        centred = products - means - means[:, None] + means @ share
        self.scale = float(centred.diagonal() @ share)
        self._kernel = (centred * self._root * self._root.T).astype(np.float32)
        self._target_mean = share @ problem.targets
        self._targets = ((problem.targets - self._target_mean) * self._root).astype(np.float32)

    def coefficients(self, penalty: float) -> np.ndarray:
        """One coefficient for each row and output."""
        return _solve(self._kernel, penalty, self._targets) * self._root

    def held_out(self, penalties: np.ndarray) -> np.ndarray:
        """Scores of shape (penalties, rows, outputs)."""
        values, vectors = _spectrum(self._kernel)
        shrink = (values / (values + penalties[:, None])).astype(np.float32)
        fitted = vectors @ (shrink[:, :, None] * (vectors.T @ self._targets))
        fitted = fitted / self._root + self._target_mean
        total = self._problem.weights.sum()
        return _leave_groups_out(
            self._problem, np.ascontiguousarray(vectors), shrink, fitted, total
        )


def sparse_products(matrix: Matrix) -> np.ndarray:
    """matrix·matrixᵀ. Common columns would dominate a sparse product, so BLAS takes those."""
    rows, matrix = matrix.shape[0], matrix.astype(np.float32, copy=False)
    is_common = np.bincount(matrix.indices, minlength=matrix.shape[1]) > max(8, rows // 25)
    rare, common = (
        matrix[:, np.flatnonzero(~is_common)],
        matrix[:, np.flatnonzero(is_common)].tocsc(),
    )
    products = (rare @ rare.T).toarray()
    for columns in row_blocks(common.shape[1], rows):
        block = common[:, columns].toarray()
        products += block @ block.T
    return products

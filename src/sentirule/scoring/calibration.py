"""From a model's raw outputs to class scores whose softmax can be trusted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentirule.scoring.classes import Classes

USUAL_LOG_GAIN = 0.7  # what a few rows are pulled towards, for outputs of unit spread
_LEAST_SPREAD = 0.4  # outputs that barely vary are noise, and must not be magnified
_EVENNESS = 4.0  # how firmly the steps between ordered classes are kept alike
_LEAST_ANCHOR = 1e-3  # the softmax ignores a shift of all intercepts, so something must fix it
_MOST_ROWS, _MOST_CELLS = 50_000, 8_000_000  # more would not move a handful of parameters
_MOST_STEPS, _TOLERANCE = 50, 1e-4


@dataclass(frozen=True)
class Calibration:
    """Class scores are `raw @ slopes + intercepts`, so they can be folded into linear weights."""

    slopes: np.ndarray  # (outputs, classes)
    intercepts: np.ndarray  # (classes,)

    def apply(self, raw: np.ndarray) -> np.ndarray:
        return raw @ self.slopes + self.intercepts


class Belief(NamedTuple):
    """A normal distribution of the gains' logs, and the precision of intercepts around zero."""

    log_gains: np.ndarray
    precision: np.ndarray
    anchor: float


class Gains(NamedTuple):
    """`evidence` is the log-probability of the labels under the belief that gave these gains."""

    gains: np.ndarray
    intercepts: np.ndarray
    evidence: float


def spread_of(raw: np.ndarray, weights: np.ndarray) -> float:
    """The unit in which raw outputs of shape (rows, outputs) are measured."""
    centred = raw - np.average(raw, axis=0, weights=weights)
    return max(float(np.average(centred**2, axis=0, weights=weights).mean()) ** 0.5, _LEAST_SPREAD)


def sample_rows(n_rows: int, cells_per_row: int) -> np.ndarray:
    """As many of the rows as `fit_gains` needs."""
    return np.random.default_rng(0).permutation(n_rows)[
        : min(_MOST_ROWS, _MOST_CELLS // cells_per_row)
    ]


def calibrate(
    raw: np.ndarray, y: np.ndarray, classes: Classes, weights: np.ndarray | None = None
) -> Calibration:
    """Fit on held-out outputs of shape (rows, 1) or (rows, classes), and class indexes `y`.

    One output is a latent value that rises along the classes' order (or from the first of two
    classes to the second). Several share one temperature. Slopes keep their sign whatever the
    sample, so a model never contradicts its own weights.
    """
    n_classes = len(classes)
    if raw.shape[1] == 1:
        ranks = np.argsort(classes.order or range(n_classes))
        # One positive step of slope between each pair of neighbouring classes.
        basis = (ranks > np.arange(n_classes - 1)[:, None])[:, None, :].astype(np.float64)
    else:
        basis = np.eye(n_classes)[None]
    rows = sample_rows(len(y), len(basis) * n_classes)
    raw, weights = raw[rows], np.ones(len(rows)) if weights is None else weights[rows]
    basis = (basis - basis.mean(axis=2, keepdims=True)) / spread_of(raw, weights)
    centre, size = np.average(raw, axis=0, weights=weights), len(basis)
    precision = (1 + _EVENNESS) * np.eye(size) - _EVENNESS / size
    belief = Belief(np.full(size, USUAL_LOG_GAIN), precision, 0.0)
    gains, intercepts, _ = fit_gains((raw - centre) @ basis, y[rows], weights, belief)
    slopes = np.tensordot(gains, basis, 1)
    intercepts = intercepts - centre @ slopes
    return Calibration(slopes, intercepts - intercepts.mean())


def fit_gains(parts: np.ndarray, y: np.ndarray, weights: np.ndarray, belief: Belief) -> Gains:
    """The likeliest positive gain for each of `parts` (parts, rows, classes), and intercepts.

    Class scores are the sum of the parts times their gains. The method is Gauss and Newton's, and
    the evidence is Laplace's approximation.
    """
    parts = np.ascontiguousarray(
        parts.transpose(0, 2, 1), np.float64
    )  # sums over classes are quick
    size, n_classes, n_rows = parts.shape
    flat, weights = parts.reshape(size, -1), weights / weights.mean()
    # As in Platt's method, a little of each label is doubted, so a clean split stays finite.
    doubt = 1 / (n_rows + n_classes)
    targets = ((y == np.arange(n_classes)[:, None]) * (1 - doubt * n_classes) + doubt) * weights
    start = np.append(belief.log_gains, np.zeros(n_classes))
    precision = max(belief.anchor, _LEAST_ANCHOR) * np.eye(len(start))
    precision[:size, :size] = belief.precision

    def assess(point: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (np.exp(point[:size]) @ flat).reshape(n_classes, n_rows) + point[size:, None]
        scores -= scores.max(axis=0)
        totals = (powers := np.exp(scores)).sum(axis=0)
        misfit = weights @ np.log(totals) - np.vdot(targets, scores)
        return float(misfit + (point - start) @ precision @ (point - start) / 2), powers / totals

    point = start
    loss, chances = assess(point)
    for _ in range(_MOST_STEPS):
        gains, expected = np.exp(point[:size]), chances * weights
        errors = expected - targets
        slope = np.append(gains * (flat @ errors.ravel()), errors.sum(axis=1))
        slope += precision @ (point - start)
        centred = (parts - np.einsum("pcr,cr->pr", parts, chances)[:, None]) * gains[:, None, None]
        weighted, curvature = centred * expected, precision.copy()
        curvature[:size, :size] += weighted.reshape(size, -1) @ centred.reshape(size, -1).T
        curvature[:size, size:] = weighted.sum(axis=2)
        curvature[size:, :size] = curvature[:size, size:].T
        curvature[size:, size:] += np.diag(expected.sum(axis=1)) - expected @ chances.T
        step = np.linalg.solve(curvature, slope)
        if slope @ step < _TOLERANCE:
            break
        step /= max(np.abs(step[:size]).max(), 1)
        while (trial := assess(point - step))[0] > loss and slope @ step > _TOLERANCE:
            step /= 2
        point, (loss, chances) = point - step, trial
    complexity = np.linalg.slogdet(curvature)[1] - np.linalg.slogdet(precision)[1]
    return Gains(np.exp(point[:size]), point[size:], float(-loss - complexity / 2))

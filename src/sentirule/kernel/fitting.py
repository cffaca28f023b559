"""Fitting the engine: choose γ and λ by grouped validation, and solve in the smaller form."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from sentirule.errors import InputError
from sentirule.kernel.direct import Dual, Primal, Problem, sparse_products
from sentirule.kernel.iterative import Iterative
from sentirule.kernel.projection import FourierMap, typical_gamma
from sentirule.kernel.weights import Features, KernelWeights
from sentirule.scoring.folds import deal_folds

MAX_DUAL_ROWS = 3500
MAX_PRIMAL_WIDTH = 8192
_MAX_PRIMAL_SPARSE = 2048
_GAMMA_ROWS = 1500
_FOLDS = 5
_PENALTY_GRID = 2.0 ** np.arange(10, -10, -1)  # in units of a row's weighted squared length


@dataclass
class Fit:
    """A model, the λ behind it, and scores for `held_out_rows` from fits without their groups."""

    model: KernelWeights
    penalty: float
    held_out: np.ndarray
    held_out_rows: np.ndarray


def _numbered(groups: ArrayLike) -> np.ndarray:
    try:
        return np.unique(groups, return_inverse=True)[1]
    except TypeError as error:
        raise InputError("Groups must be all strings or all numbers, with none missing.") from error


def make_problem(
    features: Features, targets: ArrayLike, weights: ArrayLike | None, groups: ArrayLike | None
) -> Problem:
    """Check the training rows, and number their groups."""
    rows = len(features)
    if not rows:
        raise InputError("There are no rows to fit.")
    targets = np.asarray(targets)
    targets = targets if targets.dtype == np.int8 else targets.astype(np.float32, copy=False)
    weights = np.broadcast_to(1.0, rows) if weights is None else np.asarray(weights, float)
    groups = np.arange(rows, dtype=np.int32) if groups is None else _numbered(groups)
    if len(targets) != rows or weights.shape != (rows,) or groups.shape != (rows,):
        raise InputError(f"Targets, weights and groups need one entry for each of the {rows} rows.")
    if not (weights.min() >= 0 and 0 < weights.max() < math.inf):
        raise InputError("Sample weights must be finite, none negative and not all zero.")
    if weights.min() == 0:  # such rows still get held-out scores, for which they divide by it
        weights = np.maximum(weights, weights.max() * 1e-12)
    return Problem(features, targets.reshape(rows, -1), weights, groups)


def penalty_grid(problem: Problem, scale: float, penalty: float | None) -> np.ndarray:
    """The values of λ to try, largest first."""
    if penalty is None:
        return _PENALTY_GRID * (scale if scale > 1e-12 else 1) * problem.weights.mean()
    if not (isinstance(penalty, Real) and 0 < float(penalty) < math.inf):
        raise InputError(f"The penalty λ must be a positive number, not {penalty!r}.")
    return np.array([float(penalty)])


def best_penalty(
    part: Problem, penalties: np.ndarray, path: Iterable[np.ndarray], patience: float = math.inf
) -> tuple[float, float, np.ndarray]:
    """The least squared error along a path of held-out scores, with its λ and its scores."""
    best, worse = (math.inf, float(penalties[0]), np.zeros(part.targets.shape)), 0
    for penalty, scores in zip(penalties, path, strict=True):
        error = float(part.weights @ np.square(scores - part.targets).sum(axis=1))
        best, worse = ((error, float(penalty), scores), 0) if error < best[0] else (best, worse + 1)
        if worse >= patience:
            break
    return best


def _shuffled_groups(groups: np.ndarray, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(groups.max() + 1)[groups]


def _sample_groups(groups: np.ndarray, rows: int, seed: int) -> np.ndarray:
    """About `rows` rows, in whole groups."""
    shuffled = _shuffled_groups(groups, seed)
    return np.flatnonzero(shuffled <= np.searchsorted(np.cumsum(np.bincount(shuffled)), rows))


def _dual(problem: Problem, expanded: np.ndarray, sparse: np.ndarray | float) -> Dual:
    centred = expanded - expanded.mean(axis=0)
    return Dual(problem, centred @ centred.T + sparse)


def _sparse_part(features: Features) -> np.ndarray | float:
    return 0.0 if features.sparse is None else sparse_products(features.sparse)


def _choose_gamma(problem: Problem, start: FourierMap, penalty: float | None) -> FourierMap:
    """Double or halve γ while that lowers the held-out error on a sample."""
    order = np.argsort(_shuffled_groups(problem.groups, start.seed), kind="stable")
    part = problem[order[:_GAMMA_ROWS]]
    if np.ptp(part.groups) == 0:
        return start
    sparse = _sparse_part(part.features)

    @cache
    def error(doublings: int) -> float:
        fourier = replace(start, gamma=start.gamma * 2.0**doublings)
        dual = _dual(part, part.features.expand(fourier), sparse)
        penalties = penalty_grid(part, dual.scale, penalty)
        return best_penalty(part, penalties, dual.held_out(penalties))[0]

    step, at = (-1 if error(-1) < error(0) else 1), 0
    while abs(at) < 5 and error(at + step) < error(at) * 0.998:
        at += step
    return replace(start, gamma=start.gamma * 2.0**at)


def _fit_iteratively(
    problem: Problem, fourier: FourierMap | None, penalty: float | None, wanted: int, seed: int
) -> Fit:
    """With no closed form at this size, hold out folds of whole groups until there are enough."""
    solver = Iterative(problem, fourier)
    penalties = penalty_grid(problem, solver.scale, penalty)
    folds = deal_folds(problem.groups, None, _FOLDS, seed)
    scores, done = np.zeros(problem.targets.shape), np.zeros(len(folds), bool)
    for fold in np.unique(folds):
        if done.sum() >= wanted:
            break
        rows = np.flatnonzero(folds == fold)
        path = solver.held_out(rows, penalties)
        _, chosen, scores[rows] = best_penalty(problem[rows], penalties, path, patience=1)
        penalties, done[rows] = np.array([chosen]), True
    return Fit(solver.solve(penalties[0]), float(penalties[0]), scores[done], np.flatnonzero(done))


def fit_kernel(
    features: Features,
    targets: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    penalty: float | None = None,
    gamma: float | None = None,
    n_components: int = 2000,
    kernel: str = "rbf",
    seed: int = 0,
    validation_rows: int = 5000,
) -> Fit:
    """Fit `targets`, of shape (rows,) or (rows, outputs), by regularised least squares.

    A `penalty` (λ) or `gamma` left as None is chosen by validation, in which rows with the same
    value in `groups` are held out together. Held-out scores cover at least `validation_rows` rows,
    or all if there are fewer; with a given λ, 0 skips that work.
    """
    problem = make_problem(features, targets, weights, groups)
    rows, (mapped, dense, sparse) = len(features), features.widths
    wanted = validation_rows if penalty is not None else max(validation_rows, 1000)
    if (wanted or (mapped and gamma is None)) and np.ptp(problem.groups) == 0:
        raise InputError("Validation needs two or more different texts or groups. Add some.")
    fourier = None
    if mapped:
        start = typical_gamma(features.mapped, kernel) if gamma is None else gamma
        fourier = FourierMap(mapped, n_components, start, kernel, seed)
        if gamma is None:
            fourier = _choose_gamma(problem, fourier, penalty)

    width = (n_components if mapped else 0) + dense + sparse
    held_rows, scores = np.zeros(0, int), np.zeros((0, problem.targets.shape[1]))
    if width <= min(rows, MAX_PRIMAL_WIDTH) and sparse <= _MAX_PRIMAL_SPARSE:
        primal = Primal(fourier, features.widths, problem.targets.shape[1])
        primal.add(features, problem.targets, problem.weights)
        penalties = penalty_grid(problem, primal.scale if penalty is None else 1, penalty)
        chosen = float(penalties[0])
        if wanted:
            held_rows = _sample_groups(problem.groups, wanted, seed)
            part = problem[held_rows]
            _, chosen, scores = best_penalty(part, penalties, primal.held_out(part, penalties))
        return Fit(primal.solve(chosen), chosen, scores, held_rows)
    if rows > MAX_DUAL_ROWS:
        return _fit_iteratively(problem, fourier, penalty, wanted, seed)

    expanded = features.expand(fourier)
    dual = _dual(problem, expanded, _sparse_part(features))
    penalties = penalty_grid(problem, dual.scale, penalty)
    chosen = float(penalties[0])
    if wanted:
        held_rows = np.arange(rows)
        _, chosen, scores = best_penalty(problem, penalties, dual.held_out(penalties))
    model = problem.kernel_weights(fourier, expanded, dual.coefficients(chosen))
    return Fit(model, chosen, scores, held_rows)

"""From a model's raw outputs to class scores whose softmax can be trusted."""

from dataclasses import dataclass

import numpy as np

from sentirule.scoring.classes import Classes
from sentirule.scoring.verdicts import softmax

_MOST_ROWS = 50_000  # more would not move a handful of parameters
_USUAL_LOG_SLOPE = 0.7  # what a few rows are pulled towards, for outputs of unit spread
_LEAST_SPREAD = 0.4  # outputs that barely vary are noise, and must not be magnified


@dataclass(frozen=True)
class Calibration:
    """Class scores are `raw @ slopes + intercepts`, so they can be folded into linear weights."""

    slopes: np.ndarray  # (outputs, classes)
    intercepts: np.ndarray  # (classes,)

    def apply(self, raw: np.ndarray) -> np.ndarray:
        return raw @ self.slopes + self.intercepts


def calibrate(
    raw: np.ndarray,
    y: np.ndarray,
    classes: Classes,
    weights: np.ndarray | None = None,
    anchor: float = 0.0,
) -> Calibration:
    """Fit on held-out outputs of shape (rows, 1) or (rows, classes), and class indexes `y`.

    One output is a latent value that rises along the classes' order (or from the first of two
    classes to the second). Several share one temperature. Slopes keep their sign whatever the
    sample, so a model never contradicts its own weights. `anchor` pulls the intercepts to
    zero, so that a few rows cannot move a boundary that is already about right.
    """
    from scipy.optimize import minimize

    weights = np.ones(len(y)) if weights is None else weights
    rows = np.random.default_rng(0).permutation(len(y))[:_MOST_ROWS]
    raw, y, weights = raw[rows].astype(np.float64), y[rows], weights[rows]
    weights = weights / weights.mean()
    n_classes = len(classes)
    if raw.shape[1] == 1:
        ranks = np.argsort(classes.order or range(n_classes))
        # One positive step of slope between each pair of neighbouring classes.
        basis = (ranks > np.arange(n_classes - 1)[:, None])[:, None, :].astype(np.float64)
    else:
        basis = np.eye(n_classes)[None]
    basis = basis - basis.mean(axis=2, keepdims=True)
    centre = np.average(raw, axis=0, weights=weights)
    variance = np.average((raw - centre) ** 2, axis=0, weights=weights).mean()
    spread = max(np.sqrt(variance), _LEAST_SPREAD)
    standard = (raw - centre) / spread
    # As in Platt's method, a little of each label is doubted, so a clean split stays finite.
    doubt = 1 / (len(y) + n_classes)
    targets = np.eye(n_classes)[y] * (1 - doubt * n_classes) + doubt

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs, intercepts = parameters[: len(basis)], parameters[len(basis) :]
        slopes = np.tensordot(np.exp(logs), basis, 1)
        probabilities = softmax(standard @ slopes + intercepts)
        shifts = intercepts - centre / spread @ slopes
        errors = (probabilities - targets) * weights[:, None]
        uneven, unusual = logs - logs.mean(), logs - _USUAL_LOG_SLOPE
        value = -weights @ (targets * np.log(probabilities + 1e-300)).sum(axis=1)
        value += 2 * uneven @ uneven + 0.5 * unusual @ unusual + anchor / 2 * shifts @ shifts
        by_slope = standard.T @ errors - np.outer(centre / spread, anchor * shifts)
        by_log = np.tensordot(basis, by_slope, 2) * np.exp(logs) + 4 * uneven + unusual
        gradient = np.append(by_log, errors.sum(axis=0) + anchor * shifts)
        return value / len(y), gradient / len(y)

    bounds = [(-6, 4)] * len(basis) + [(None, None)] * n_classes
    found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    slopes = np.tensordot(np.exp(found[: len(basis)]), basis, 1) / spread
    intercepts = found[len(basis) :] - centre @ slopes
    return Calibration(slopes, intercepts - intercepts.mean())

"""How far training may lean on a sentiment model that already exists."""

import numpy as np

from sentirule.scoring.classes import Classes

HALF_WEIGHT_ROWS = 5000  # with this many labels, the prior counts for half
GAIN = 1.2
_LEAST_CORRELATION, _USUAL_CORRELATION = 0.3, 0.7
# Labels that name sentiments start as if these rows had already agreed with the prior.
_ASSUMED_ROWS, _ASSUMED_SCORE = 10, 3.0


def leanings(scores: np.ndarray, classes: Classes) -> np.ndarray:
    """From class scores to two columns: positive over negative, and neutral over both."""
    low, high = classes.poles or (0, 0)
    middle = (scores[:, low] + scores[:, high]) / 2
    neutral = middle if classes.neutral is None else scores[:, classes.neutral]
    return np.column_stack([scores[:, high] - scores[:, low], neutral - middle])


def lean_on(
    scores: np.ndarray, classes: Classes, targets: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """Slopes from a prior's leanings to each output, and trust in them from 0 to 1.

    Both are zero if the labels do not follow the prior, as when they are topics.
    """
    n_rows = max(int(np.count_nonzero(weights)), 1)
    shares = weights / max(weights.sum(), 1e-30)
    used = 1 if targets.shape[1] == 1 else 2
    inputs, outputs = scores[:, :used] - shares @ scores[:, :used], targets[y] - shares @ targets[y]
    products, crossed = (inputs.T * shares) @ inputs, (inputs.T * shares) @ outputs
    spread = np.sqrt(products[0, 0] * (shares @ outputs**2)) + 1e-12
    correlations = crossed[0] / spread
    agreement = np.abs(correlations).max()
    slopes = np.zeros((2, targets.shape[1]), np.float32)
    chance = 2.5 / np.sqrt(n_rows)
    if classes.poles and None not in classes.polarities:
        direction = np.sign(targets[classes.poles[1]] - targets[classes.poles[0]])
        agreement = correlations @ direction / (direction @ direction)
        if agreement < min(_USUAL_CORRELATION - 2 * chance, _LEAST_CORRELATION):
            return slopes, 0.0
        assumed = _ASSUMED_ROWS / n_rows
        products[0, 0] += assumed * _ASSUMED_SCORE**2
        crossed[0] += assumed * _ASSUMED_SCORE * direction
        agreement = (max(agreement, 0) + _USUAL_CORRELATION * assumed) / (1 + assumed)
    elif agreement < max(_LEAST_CORRELATION, chance):
        return slopes, 0.0
    fade = HALF_WEIGHT_ROWS / (HALF_WEIGHT_ROWS + n_rows)
    ridge = np.eye(used) * products[0, 0] / n_rows
    slopes[:used] = GAIN * fade * np.linalg.solve(products + ridge, crossed)
    return slopes, float(fade * agreement**4)

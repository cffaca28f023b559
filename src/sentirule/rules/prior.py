"""How far training may lean on a sentiment model that already exists."""

import numpy as np

from sentirule.scoring.classes import Classes

HALF_WEIGHT_ROWS = 5000  # with this many labels, the prior counts for half
GAIN = 1.2
_FULL_TRUST = 0.58  # the correlation of a good prior with labels of which a tenth are wrong
_LEAST_CORRELATION, _USUAL_CORRELATION = 0.3, 0.7
# Labels that look like sentiments start as if these rows had already agreed with the prior.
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
    # Each class counts equally, or a rare one would make a good prior look like a poor one.
    totals = np.bincount(y, weights)
    shares = weights / np.maximum(totals, 1e-30)[y] / max(int(np.count_nonzero(totals)), 1)
    effective_rows = 1 / max(shares @ shares, 1e-9)
    used = 1 if targets.shape[1] == 1 else 2
    inputs, outputs = scores[:, :used] - shares @ scores[:, :used], targets[y] - shares @ targets[y]
    products, crossed = (inputs.T * shares) @ inputs, (inputs.T * shares) @ outputs
    correlations = crossed[0] / (np.sqrt(products[0, 0] * (shares @ outputs**2)) + 1e-12)
    chance, slopes = 2.5 / np.sqrt(effective_rows), np.zeros((2, targets.shape[1]), np.float32)

    low, high = classes.poles or (0, 0)
    direction = np.sign(targets[high] - targets[low])
    agreement = correlations @ direction / max(direction @ direction, 1)
    if None not in classes.polarities:
        expected = agreement >= min(_USUAL_CORRELATION - 2 * chance, _LEAST_CORRELATION)
    else:  # on a scale, the higher label is usually the better one
        scaled = classes.order or classes.labels.dtype.kind != "U"
        expected = scaled and agreement >= _LEAST_CORRELATION
    if expected and classes.poles:
        assumed = _ASSUMED_ROWS / effective_rows
        products[0, 0] += assumed * _ASSUMED_SCORE**2
        crossed[0] += assumed * _ASSUMED_SCORE * direction
        agreement = (max(agreement, 0) + _USUAL_CORRELATION * assumed) / (1 + assumed)
    elif (agreement := np.abs(correlations).max()) < max(_LEAST_CORRELATION, chance):
        return slopes, 0.0
    fade = HALF_WEIGHT_ROWS / (HALF_WEIGHT_ROWS + np.count_nonzero(weights))
    ridge = np.eye(used) * products[0, 0] / effective_rows
    slopes[:used] = GAIN * fade * np.linalg.solve(products + ridge, crossed)
    return slopes, float(fade * min(agreement / _FULL_TRUST, 1) ** 4)

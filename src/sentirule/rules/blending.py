"""How much of its own rules, of the space and of a prior model a trained model uses.

Each of them scores rows that it has not seen. Those scores are weighed against the labels under a
few beliefs, from "the prior is right" to "it has nothing to say", and the beliefs are averaged by
how well each foretold the labels.
"""

from typing import NamedTuple

import numpy as np

from sentirule.scoring.calibration import (
    USUAL_LOG_GAIN,
    Belief,
    calibrate,
    fit_gains,
    sample_rows,
    spread_of,
)
from sentirule.scoring.classes import Classes


class _View(NamedTuple):
    """One belief about a prior. Gains are logs, each with its standard deviation."""

    learned: float  # the gain of what training learned, beside its usual one
    prior: float
    prior_doubt: float
    intercept_doubt: float


_RIGHT = _View(learned=-1.2, prior=0.0, prior_doubt=0.3, intercept_doubt=0.35)
_RELATED = _View(learned=-0.2, prior=-1.0, prior_doubt=0.7, intercept_doubt=0.5)
_UNRELATED = _View(learned=0.0, prior=0.0, prior_doubt=0.0, intercept_doubt=0.2)
_LEARNED_DOUBT, _SPACE_DOUBT = 0.7, 0.5  # of the learned parts' common gain, and of their ratio
_CUT_POINT_DOUBT = 3.0  # intercepts between ordered classes are far from zero
_NAMED_ODDS, _OTHER_ODDS = 1.0, -2.0  # logs, that labels follow the prior, by their names alone
_LEAST_BELIEF = 0.1  # with less than this in its favour, the prior is left out
_LEAST_CORRELATION, _CHANCE = 0.3, 2.5  # for unordered labels, outright and in standard errors


class Blend(NamedTuple):
    """Slopes to the classes from each output of the learned parts, and from the prior's tones."""

    own: np.ndarray
    space: np.ndarray
    prior: np.ndarray
    intercepts: np.ndarray


def tones(scores: np.ndarray, classes: Classes) -> np.ndarray:
    """From class scores to two columns: positive over negative, and neutral over both."""
    low, high = classes.poles or (0, 0)
    middle = (scores[:, low] + scores[:, high]) / 2
    neutral = middle if classes.neutral is None else scores[:, classes.neutral]
    return np.column_stack([scores[:, high] - scores[:, low], neutral - middle])


def blend(
    own: np.ndarray,
    space: np.ndarray,
    prior: np.ndarray | None,
    y: np.ndarray,
    classes: Classes,
    weights: np.ndarray,
) -> Blend:
    """`own` and `space` are held-out outputs, and `prior` has a prior's `tones` of those rows."""
    rows = sample_rows(len(y), 4 * len(classes))
    own, space, y, weights = own[rows], space[rows], y[rows], weights[rows]
    prior_tones = np.zeros((len(y), 2)) if prior is None else prior[rows]
    is_scale = own.shape[1] == 1
    to_classes = classes.targets.T / 2 if is_scale else np.eye(len(classes))
    to_classes = to_classes / spread_of(own + space, weights)
    has_cut_points = is_scale and len(classes) > 2

    options = [(_UNRELATED, 0.0, np.zeros((0, len(classes))))]
    if prior is not None:
        options += _ways_to_follow(prior_tones[:, 0], y, classes, weights)
    blends, evidence = [], []
    for view, odds, directions in options:
        followed = prior_tones.T[: len(directions), :, None] * directions[:, None]
        parts = np.concatenate([[own @ to_classes, space @ to_classes], followed])
        found = fit_gains(parts, y, weights, _belief(view, len(directions), has_cut_points))
        slopes = np.zeros((2, len(classes)))
        slopes[: len(directions)] = found.gains[2:, None] * directions
        blends.append((*found.gains[:2, None, None] * to_classes, slopes, found.intercepts))
        evidence.append(found.evidence + odds)
    shares = np.exp(np.array(evidence) - max(evidence))
    if shares[1:].sum() < _LEAST_BELIEF * shares.sum():
        shares[1:] = 0
    mixed = Blend(*(np.average(part, axis=0, weights=shares) for part in zip(*blends, strict=True)))
    if not has_cut_points:
        return mixed
    # The steps between ordered classes need not be even, so the one value is calibrated again.
    top = int(classes.targets.argmax())
    values = [slopes[:, [top]] for slopes in mixed[:3]]
    latent = own @ values[0] + space @ values[1] + prior_tones @ values[2]
    steps = calibrate(latent, y, classes, weights)
    return Blend._make([*(value @ steps.slopes for value in values), steps.intercepts])


def _belief(view: _View, n_tones: int, has_cut_points: bool) -> Belief:
    covariance = np.diag([_SPACE_DOUBT**2 / 2] * 2 + [view.prior_doubt**2] * n_tones)
    covariance[:2, :2] += _LEARNED_DOUBT**2
    log_gains = np.array([USUAL_LOG_GAIN + view.learned] * 2 + [view.prior] * n_tones)
    doubt = _CUT_POINT_DOUBT if has_cut_points else view.intercept_doubt
    return Belief(log_gains, np.linalg.inv(covariance), doubt**-2)


def _ways_to_follow(
    polarity: np.ndarray, y: np.ndarray, classes: Classes, weights: np.ndarray
) -> list[tuple[_View, float, np.ndarray]]:
    """Views of the prior, each with its log-odds and the class scores that its tones stand for."""
    totals = np.maximum(np.bincount(y, weights, len(classes)), 1e-30)
    centred = polarity - np.average(polarity, weights=weights)
    means = np.bincount(y, weights * centred, len(classes)) / totals
    is_named = None not in classes.polarities
    if classes.targets.shape[1] == 1:
        direction = classes.targets[:, 0]
        direction = direction * (np.sign(direction @ classes.polarities) or 1 if is_named else 1)
    elif is_named:
        direction = np.array(classes.polarities, float)
    else:  # such labels are mostly subjects, so the prior must show a clear link to them
        explained = totals @ means**2 / max(weights @ centred**2, 1e-30)
        by_chance = (len(classes) - 2 + _CHANCE**2) / len(y)
        if explained < _LEAST_CORRELATION**2 + by_chance:
            return []
        return [(_RELATED, _OTHER_ODDS, means[None] / np.ptp(means))]
    directions = direction[None] / 2
    if classes.neutral is not None and classes.targets.shape[1] > 1:
        directions = np.vstack([directions, np.eye(len(classes))[classes.neutral]])
    # On a scale of numbers, the higher label is usually the better one.
    is_expected = is_named or classes.order or classes.labels.dtype.kind != "U"
    odds = _NAMED_ODDS if is_expected else _OTHER_ODDS
    if (totals * means) @ direction < 0:
        directions[0], odds = -directions[0], _OTHER_ODDS
    return [(_RIGHT, odds, directions), (_RELATED, odds, directions)]

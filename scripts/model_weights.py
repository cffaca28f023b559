"""The weights of a built-in model: a polarity for each rule, and a lean to neutral.

Both come from the rule engine's solver. They are turned into class scores on subjects that were
held out, so that probabilities are right for text unlike the training data.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from sentirule.rules import solver_kernels

# A polarity starts from the word lists and from the rule's class log-ratio. That spreads weight
# over every sign of an opinion, which carries to new subjects better than a close fit does.
LIST_START = (2.3, -2.3, -2.0, 2.3)  # for each column of `Rules.sizes`
WORD_START, PHRASE_START = 0.55, 0.275
NEUTRAL_START = 1.5  # an opinion word counts against neutral by this times its size
RATIO_SMOOTHING = 2.0
LISTED_FREEDOM = 0.2
BIAS_VARIANCE = 0.001
POLARITY_SLACK, NEUTRAL_SLACK = 3.0, 8.0
NEUTRAL_WEIGHT = 0.7  # of a neutral row, in fitting polarity
PASSES = 8


@dataclass
class Design:
    """`matches` is texts by rules, as a model weighs them. `targets` are -1, 0 or 1."""

    matches: csr_array
    targets: np.ndarray
    is_word: np.ndarray
    sizes: np.ndarray


def fit_rules(
    design: Design, weights: np.ndarray, sentences: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each rule, its polarity and then four signs of neutrality or its lack; and their biases.

    Only rows whose weight is above zero count, and only `sentences` teach what is neutral.
    """
    polarity, bias = _fit_polarity(design, weights)
    neutrality = _fit_neutrality(design, weights * sentences)
    listed = design.sizes.sum(axis=1)
    signs = np.column_stack([polarity, neutrality, listed, np.abs(polarity), np.ones(len(listed))])
    return signs, np.eye(signs.shape[1])[0] * bias


def _fit_polarity(design: Design, weights: np.ndarray) -> tuple[np.ndarray, float]:
    matches, targets, sizes = design.matches, design.targets, design.sizes
    ratios = _ratios(matches, weights * (targets > 0), weights * (targets < 0))
    start = sizes @ LIST_START + ratios * np.where(design.is_word, WORD_START, PHRASE_START)
    freedoms = np.abs(ratios) + LISTED_FREEDOM * np.abs(sizes).sum(axis=1)
    weights = weights * np.where(targets, 1, NEUTRAL_WEIGHT) / POLARITY_SLACK
    return _descend(matches, targets, weights, start, freedoms)


def _fit_neutrality(design: Design, weights: np.ndarray) -> np.ndarray:
    neutral = design.targets == 0
    weights = weights * np.where(neutral, weights[~neutral].sum() / weights[neutral].sum(), 1)
    ratios = _ratios(design.matches, weights * neutral, weights * ~neutral)
    start = -NEUTRAL_START * design.sizes.sum(axis=1)
    targets = np.where(neutral, 1, -1)
    return _descend(design.matches, targets, weights / NEUTRAL_SLACK, start, np.abs(ratios))[0]


def _ratios(matches: csr_array, high: np.ndarray, low: np.ndarray) -> np.ndarray:
    found = csr_array((np.ones_like(matches.data), matches.indices, matches.indptr), matches.shape)
    highs, lows = high @ found, low @ found
    share = highs.sum() / (highs.sum() + lows.sum())
    smoothing = 2 * RATIO_SMOOTHING
    return np.log((highs / share + smoothing) / (lows / (1 - share) + smoothing))


def _descend(
    matches: csr_array,
    targets: np.ndarray,
    weights: np.ndarray,
    start: np.ndarray,
    freedoms: np.ndarray,
) -> tuple[np.ndarray, float]:
    own, bias = np.column_stack([start, freedoms]).astype(np.float32), np.zeros(1, np.float32)
    state = own, bias, np.full(1, BIAS_VARIANCE, np.float32)
    targets = targets.astype(np.float64)
    rows = targets, targets, 1 / np.maximum(weights, 1e-30), np.zeros(len(targets))
    matrix = matches.data, matches.indices, matches.indptr
    random, ones = np.random.default_rng(0), np.ones((len(targets), 1), np.float32)
    for _ in range(PASSES):
        order = random.permutation(np.flatnonzero(weights))
        solver_kernels.descend(matrix, ones, rows, order, state)
    return own[:, solver_kernels.WEIGHT], float(bias[0])


def fit_scores(
    sums: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes from held-out sums of `fit_rules` to the three scores, and their baseline."""
    inputs = np.column_stack([sums, np.ones(len(sums))])
    truth = np.eye(3)[targets + 1]
    # Each parameter's part in the slopes: polarity pulls the poles apart; the rest feed neutral.
    parts = np.zeros((inputs.shape[1], inputs.shape[1], 3))
    parts[0, 0] = -0.5, 0, 0.5
    parts[range(1, len(parts)), range(1, len(parts))] = 0, 1, 0

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(inputs @ np.tensordot(parameters, parts, 1), axis=1)
        errors = (np.exp(logs) - truth) * weights[:, None]
        return -weights @ (truth * logs).sum(axis=1), np.tensordot(parts, inputs.T @ errors, 2)

    found = minimize(loss, np.zeros(len(parts)), jac=True, method="L-BFGS-B").x
    slopes = np.tensordot(found, parts, 1)
    return slopes[:-1], slopes[-1]

"""The weights of a built-in model: each rule's polarity, and how far it marks a text as neutral.

They come from the rule engine's solver, and are turned into class scores on subjects that were
held out, so that probabilities are right for text unlike the training data. The engine's own
calibration does not serve, since it has one temperature and here several signs feed one class.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from scripts.model_recipe import Recipe
from scripts.model_rows import LABELS, N_FOLDS, WRITTEN
from scripts.model_rules import Rules
from scripts.model_space import WordVectors
from sentirule.rules.descent import Block, fit_linear

# All were chosen by leaving out English sources in turn.
# A polarity starts from the word lists and from the rule's class log-ratio. That spreads weight
# over every sign of an opinion, which carries to new subjects better than a close fit does.
SENSE_STARTS = (2.3, -2.3, -2.0, 2.3)  # for each of `model_lists.SENSES`
POLARITY_RATIO_START, NEUTRALITY_RATIO_START = 0.45, 0.2
RATIO_SMOOTHING = 5.0
LISTED_VARIANCE, LEAST_VARIANCE, BIAS_VARIANCE = 0.5, 0.1, 0.001
POLARITY_NOISE, NEUTRALITY_NOISE = 2.0, 7.0  # of a label, against a variance of about 1 for a rule
STARS_IN_CLAUSE = 0.6  # how far its review's stars move the teacher's verdict on a clause
NEUTRAL_ROW_WEIGHT = 0.3  # in fitting polarity
OPINION_START = -0.5  # an opinion word counts against a plain fact by this times its strength
MOST_NEUTRAL_BOOST = 3.0  # more would let a handful of neutral rows claim common words
# The weight of each class in calibration, before the recipe's `neutral_share`. Sources without
# three-star reviews hold the longest texts, and keep length alone from making a review neutral.
REVIEW_SHARES, POLAR_REVIEW_SHARES, SENTENCE_SHARES = (1, 1.45, 1), (0.1, 0, 0.1), (1.2, 0.95, 1.2)
_CALIBRATION_ROWS = 2000  # what all rows together weigh against the regression's penalty


@dataclass
class Problem:
    """`matches` is `rows` by `rules`, as a model weighs them. `fixed` numbers some rules."""

    rows: pl.DataFrame
    rules: Rules
    matches: csr_array
    vectors: WordVectors
    fixed: np.ndarray
    settings: Recipe

    def __post_init__(self) -> None:
        self.signs = self.rows["label"].replace_strict(LABELS, (-1, 0, 1)).to_numpy()
        self.is_sentence, self.is_review, self.is_entry, is_clause = (
            (self.rows["kind"] == kind).to_numpy()
            for kind in ("sentence", "review", "entry", "clause")
        )
        polarities = self.rows["polarity"].to_numpy() + STARS_IN_CLAUSE * self.signs * is_clause
        self.targets = polarities.clip(-1, 1)
        self.weights = self.rows["weight"].to_numpy() * _balance(self.rows, self.targets)
        # A source with no three-star reviews would teach that its subject is never lukewarm.
        has_middle = (pl.col("label") == "neutral").any().over("source")
        self.on_full_scale = self.is_review & self.rows.select(has_middle).to_series().to_numpy()
        self.found = self.matches.sign()


def _balance(rows: pl.DataFrame, targets: np.ndarray) -> np.ndarray:
    """Weights under which each subject's praise and complaints count the same."""
    groups = rows.select(pl.struct("subject", "kind").rank("dense")).to_series().to_numpy()
    praise, blame = (np.bincount(groups, (side * targets).clip(min=0)) + 1 for side in (1, -1))
    return np.sqrt(praise / blame)[groups] ** -np.sign(targets)


def fit_weights(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each rule's class weights, the baseline, and each row's scores when its fold is held out."""
    signals, biases = _fit_signals(problem, problem.weights)
    sums, folds = np.zeros((len(problem.rows), len(biases))), problem.rows["fold"].to_numpy()
    for fold in range(N_FOLDS):
        trial, trial_biases = _fit_signals(problem, problem.weights * (folds != fold))
        sums[folds == fold] = problem.matches[folds == fold] @ trial + trial_biases
    slopes, baseline = _calibrate(problem, sums)
    return signals @ slopes, baseline + biases @ slopes, sums @ slopes + baseline


def _fit_signals(problem: Problem, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each rule, its polarity and then five signs of neutrality or its lack; and their biases.

    A text is neutral either because it states a plain fact or because it is lukewarm.
    """
    polarity, bias = _fit_polarity(problem, weights)
    listed = problem.rules.senses.sum(axis=1)
    short = problem.is_sentence | problem.is_entry
    graded = problem.on_full_scale | (problem.rows["subject"] == WRITTEN).to_numpy()
    strength = np.abs(problem.matches @ polarity + bias)
    factual = _fit_neutrality(problem, weights * short, OPINION_START * listed, strength)
    lukewarm = _fit_neutrality(problem, weights * graded, 0 * listed, strength)
    signals = [polarity, factual, lukewarm, listed, np.abs(polarity), np.ones(len(listed))]
    bias *= not problem.settings.even_start
    return np.column_stack(signals), np.eye(len(signals))[0] * bias


def _fit_polarity(problem: Problem, weights: np.ndarray) -> tuple[np.ndarray, float]:
    targets, senses = problem.targets, problem.rules.senses
    ratios, evidence = log_ratios(problem.found, weights, targets)
    starts = problem.vectors.smooth(senses @ SENSE_STARTS + POLARITY_RATIO_START * ratios, evidence)
    variances = np.sqrt(np.abs(ratios)) + LISTED_VARIANCE * np.abs(senses).sum(axis=1)
    # Stars rate a whole review, so they would blur what a construction or an emoji says.
    starts[problem.fixed] = senses[problem.fixed] @ SENSE_STARTS
    variances[problem.fixed] = 0
    noise = POLARITY_NOISE * problem.settings.label_noise
    weights = weights * np.where(targets, 1, NEUTRAL_ROW_WEIGHT) / noise
    return _solve(problem.matches, targets, weights, starts, variances)


def _fit_neutrality(
    problem: Problem, weights: np.ndarray, starts: np.ndarray, strength: np.ndarray
) -> np.ndarray:
    """What marks a text as neutral besides a low `strength` of polarity, which is known already."""
    neutral = problem.signs == 0
    if not weights[neutral].any():
        return starts
    scarcity = min(weights[~neutral].sum() / weights[neutral].sum(), MOST_NEUTRAL_BOOST)
    weights = weights * np.where(neutral, scarcity, 1)
    targets = np.where(neutral, 1.0, -1.0)
    ratios, _ = log_ratios(problem.found, weights, targets)
    variances = np.sqrt(np.abs(ratios)) + LEAST_VARIANCE
    starts = starts + NEUTRALITY_RATIO_START * ratios
    return _solve(
        problem.matches, targets, weights / NEUTRALITY_NOISE, starts, variances, strength
    )[0]


def log_ratios(
    found: csr_array, weights: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each rule's smoothed log-ratio of rows above zero to rows below, and the weight of both."""
    sides = np.column_stack([targets, -targets]).clip(min=0) * weights[:, None]
    highs, lows = (found.T @ sides.astype(np.float32)).T
    share = (highs.sum() + 1) / (highs.sum() + lows.sum() + 2)
    ratios = (highs / share + RATIO_SMOOTHING) / (lows / (1 - share) + RATIO_SMOOTHING)
    return np.log(ratios), highs + lows


def _solve(
    matches: csr_array,
    targets: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    variances: np.ndarray,
    *known: np.ndarray,
) -> tuple[np.ndarray, float]:
    """The rules' weights and the bias. Each `known` column has a weight too, which is dropped."""
    rows, dense = np.arange(len(targets)), np.column_stack([np.ones(len(targets)), *known])
    block = Block(matches.data, matches.indices, matches.indptr, dense.astype(np.float32), rows)
    prior = starts[:, None], variances[:, None], np.full(dense.shape[1], BIAS_VARIANCE)
    fitted, bias = fit_linear([block], targets[:, None], rows, weights, *prior)
    return fitted[:, 0], bias.item(0)


def _calibrate(problem: Problem, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slopes from the held-out sums of the signals to the three scores, and their baseline."""
    signs, weights = problem.signs, np.zeros(len(sums))
    reviews = problem.on_full_scale if problem.on_full_scale.any() else problem.is_review
    factors = np.array([1, problem.settings.neutral_share, 1])
    for kind, shares in (
        (reviews, REVIEW_SHARES),
        (problem.is_review & ~reviews, POLAR_REVIEW_SHARES),
        (problem.is_sentence, SENTENCE_SHARES),
    ):
        for sign, share in zip((-1, 0, 1), shares * factors, strict=True):
            own = problem.rows["weight"].to_numpy() * (kind & (signs == sign))
            weights += share * own / max(own.sum(), 1)
    used = weights > 0
    # Each row comes again with its polarity mirrored, so that polarity alone parts the poles.
    mirrored = sums[used] * np.where(np.arange(sums.shape[1]), 1, -1)
    fitted = LogisticRegression(max_iter=1000, tol=1e-6).fit(
        np.vstack([sums[used], mirrored]),
        np.concatenate([signs[used], -signs[used]]),
        sample_weight=np.tile(weights[used], 2) * _CALIBRATION_ROWS / weights.sum(),
    )
    poles = fitted.coef_[[0, 2]].mean(axis=0), fitted.intercept_[[0, 2]].mean()
    return (fitted.coef_ - poles[0]).T, fitted.intercept_ - poles[1]

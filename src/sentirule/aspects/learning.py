"""Fitting linear weights so that what is learned of one word carries over to similar words."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from sentirule.aspects import targets
from sentirule.aspects.background import Background
from sentirule.aspects.linear import FeatureRows, Layout
from sentirule.lexicon.word_space import shipped_space

_STEPS = 60
_COLUMNS = 129  # polarity, and the main half of the sentence space


def word_traits(background: Background, meaning: float, usage: float) -> np.ndarray:
    """For each word id, its vector in the sentence space and its usage, so weighted."""
    words = background.scanner.vocabulary.words
    traits = np.zeros((len(words), background.usage.shape[1]), np.float32)
    traits[background.word_ids] = background.usage * np.float32(usage / 127)
    if space := shipped_space(background.language.code):
        rows = space.rows(words)
        traits = np.hstack(
            [traits, space.vectors[rows, :_COLUMNS] * np.float32(meaning) * (rows >= 0)[:, None]]
        )
    return traits


@dataclass
class Design:
    """Training rows over only the features that occur, and the way back to all features.

    A word's weight in a channel is its own, plus its `traits` times weights that all words share.
    `scales` has a factor for each feature's own weight: the larger, the less it is penalised.
    """

    layout: Layout
    rows: FeatureRows
    traits: np.ndarray
    scales: np.ndarray

    def __post_init__(self) -> None:
        offsets, ids, amounts = self.rows
        self.used = np.flatnonzero(np.bincount(ids))
        columns = np.zeros(len(self.scales), np.int32)
        columns[self.used] = np.arange(len(self.used))
        shape = len(offsets) - 1, len(self.used)
        self.matrix = sparse.csr_array(
            (amounts.copy(), columns[ids], offsets.astype(np.int32)), shape
        )
        self.matrix.sum_duplicates()
        words, channels = np.divmod(self.used - self.layout.shared, self.layout.channels)
        members = [
            np.flatnonzero((words >= 0) & (channels == c)) for c in range(self.layout.channels)
        ]
        self.channels = [(columns, self.traits[words[columns]]) for columns in members]

    def own(self) -> sparse.csr_array:
        """The sparse columns of the features' own weights."""
        return self.matrix @ sparse.diags_array(self.scales[self.used])

    def pooled(self) -> np.ndarray:
        """The dense columns of the weights that words share."""
        return np.hstack([self.matrix[:, columns] @ traits for columns, traits in self.channels])

    def fold(self, pooled: np.ndarray, own: np.ndarray) -> np.ndarray:
        """One weight for each feature and output, words that never occurred included."""
        weights = np.zeros((len(self.scales), own.shape[1]), np.float32)
        by_channel = pooled.reshape(self.layout.channels, self.traits.shape[1], own.shape[1])
        by_word = (self.traits @ by_channel).transpose(1, 0, 2)
        weights[self.layout.shared :] = by_word.reshape(-1, own.shape[1])
        weights[self.used] += own * self.scales[self.used, None]
        return weights


def fit_spans(
    design: Design, dense: np.ndarray, start: np.ndarray, flags: np.ndarray, truth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Maximise the likelihood of the true spans, with a standard normal prior on every weight.

    `start` holds scores to add to, and `truth` marks the tokens that begin, lie in and end a span.
    Returns the weights of the design's features, and those of the `dense` columns.
    """
    outputs, scales = truth.shape[1], design.scales[design.used, None]
    cuts = np.cumsum([design.layout.channels * design.traits.shape[1], len(design.used)])
    transposed = design.matrix.T.tocsr()
    # Common features curve the loss far more than rare ones. Evening that out saves most steps.
    counts = transposed.multiply(transposed).sum(axis=1)
    pooled_counts = [counts[columns] @ traits**2 for columns, traits in design.channels]
    squares = np.concatenate([*pooled_counts, counts * scales[:, 0] ** 2, (dense**2).sum(axis=0)])
    step = ((1 + 0.02 * squares) ** -0.5).astype(np.float32)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = flat.reshape(-1, outputs).astype(np.float32) * step
        pooled, own, extra = np.split(parameters, cuts)
        weights = own * scales
        shares = np.split(pooled, design.layout.channels)
        for (columns, traits), share in zip(design.channels, shares, strict=True):
            weights[columns] += traits @ share
        scores = design.matrix @ weights + dense @ extra + start
        expected, log_total = targets.marginals(scores, flags)
        errors = (expected - truth).astype(np.float32)
        slopes = transposed @ errors
        pooled_slopes = [traits.T @ slopes[columns] for columns, traits in design.channels]
        gradient = np.vstack([*pooled_slopes, slopes * scales, dense.T @ errors]) + parameters
        value = log_total - scores[truth].sum(dtype=float) + (parameters**2).sum(dtype=float) / 2
        return value, (gradient * step).astype(float).ravel()

    options = {"maxiter": _STEPS, "maxcor": 6}
    found = minimize(
        loss, np.zeros(len(step) * outputs), jac=True, method="L-BFGS-B", options=options
    )
    pooled, own, extra = np.split(found.x.reshape(-1, outputs).astype(np.float32) * step, cuts)
    return design.fold(pooled, own), extra

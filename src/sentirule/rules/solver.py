"""Fitting the weights of chosen rules to some of the rows.

A weight has three parts: the rule's own, free to grow as far as its class log-ratio suggests; a
share of a linear function of its word's vector; and a multiple of its weight in a prior model.
All three are linear in the matches, so their sum is an ordinary rule weight.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from sentirule.rules import solver_kernels as kernels
from sentirule.rules.candidates import NO_VECTOR, Candidates, min_texts
from sentirule.rules.matcher import Matches
from sentirule.rules.model import Weighting
from sentirule.rules.prior import lean_on
from sentirule.rules.spool import Spool
from sentirule.scoring.classes import Classes
from sentirule.threads import map_threads

# Chosen on held-out parts of training files.
WEIGHTING = Weighting(smoothing=5.0, power=0.5, concession=0.6)
SLACK = 1.6  # the noise of a label, against a variance of 1 for a text's own rules
RATIO_POWER = 1.5
RATIO_SMOOTHING = 1.5
LEAST_PHRASE_RATIO = 0.4  # phrases such as "of the" cost time and say nothing
VECTOR_ROWS, VECTOR_FADE = 100, 0.8  # past these rows, vectors give way to the rules themselves
BIAS_VARIANCE = 0.1
COMMON_WORD = 0.05  # a word in this share of the texts has its vector halved
PRIOR_ROWS = 630  # fewer labels than this barely move a prior that is fully trusted
TOLERANCE = 0.05
MOST_PASSES = 30
_MEMORY = 384 << 20


@dataclass
class Problem:
    """`matches` holds (candidates, conceded, offsets, row numbers); `y` has each row's class."""

    candidates: Candidates
    matches: Spool
    classes: Classes
    y: np.ndarray
    seed: int

    @cached_property
    def targets(self) -> np.ndarray:
        """From -1 to 1, of shape (classes, outputs): one latent value, or each class's own."""
        size = len(self.classes)
        if size > 2 and not self.classes.order:
            return 2 * np.eye(size) - 1
        return np.linspace(-1, 1, size)[np.argsort(self.classes.order or (0, 1)), None]

    def count(self, weights: np.ndarray) -> np.ndarray:
        """The weight of the rows that match each candidate, by class."""
        counts = np.zeros((len(self.candidates), len(self.classes)), np.float32)
        for rules, _, offsets, rows in self.matches:
            kernels.count_matches(rules, offsets, self.y[rows], weights[rows], counts)
        return counts


@dataclass
class Solution:
    """Weights of shape (rules, outputs) for the candidates in `rules`, and every row's outputs."""

    rules: np.ndarray
    weights: np.ndarray
    inherited: np.ndarray  # the prior's part of the weights
    biases: np.ndarray
    outputs: np.ndarray


class Fit:
    """Everything that is learned from the rows whose weight is above zero."""

    def __init__(self, problem: Problem, weights: np.ndarray) -> None:
        self.problem, self.weights = problem, weights
        y, self.n_rows = problem.y, max(int(np.count_nonzero(weights)), 1)
        # Counts keep their size within a class, or smoothing would depend on the class's weight.
        means = np.bincount(y, weights) / np.maximum(np.bincount(y, weights > 0), 1)
        self.counts = problem.count(weights / np.where(means > 0, means, 1)[y])
        self.texts = self.counts @ np.ones(self.counts.shape[1], np.float32)
        self._totals = np.ones(len(self.counts), np.float32) @ self.counts

    def _ratios(self, rules: np.ndarray) -> np.ndarray:
        """How far each rule leans to either end of each output, as a smoothed log-ratio."""
        upward = (self.problem.targets.astype(np.float32) + 1) / 2
        high = self.counts.take(rules, axis=0) @ upward
        share = (self._totals @ upward + 1) / (self._totals.sum() + 2)
        low = np.maximum(self.texts[rules, None] - high, 0)
        smoothing = np.float32(2 * RATIO_SMOOTHING)
        return np.abs(np.log((high / share + smoothing) / (low / (1 - share) + smoothing)))

    def choose(self, limit: int) -> np.ndarray:
        """The candidates that are given, and up to `limit` that lean the most surely."""
        candidates = self.problem.candidates
        is_word = candidates.patterns.lengths() == 1
        frequent = np.flatnonzero(self.texts > np.where(is_word, *min_texts(self.n_rows)) - 0.5)
        ratios = self._ratios(frequent).max(axis=1)
        leaning = np.flatnonzero(is_word[frequent] | (ratios >= LEAST_PHRASE_RATIO))
        frequent, ratios = frequent[leaning], ratios[leaning]
        frequent = frequent[largest(ratios * np.sqrt(self.texts[frequent]), limit)]
        chosen = candidates.given.copy()
        chosen[frequent] = True
        return np.flatnonzero(chosen)

    def strongest(self, solution: Solution, limit: int) -> np.ndarray:
        """The rules of a solution that move scores the most."""
        unseen = np.minimum(self.n_rows * self.problem.candidates.expected[solution.rules], 1)
        share = (self.texts[solution.rules] + unseen) / (self.n_rows + 1)
        influence = (solution.weights**2).sum(axis=1) * share * (1 - share)
        return solution.rules[largest(influence, limit)]

    def solve(self, rules: np.ndarray) -> Solution:
        """Fit the weights of these candidates, as if there were no others."""
        problem, candidates = self.problem, self.problem.candidates
        vector_rows, prior = candidates.vector_rows[rules], candidates.prior[rules]
        damping = COMMON_WORD / (COMMON_WORD + self.texts[rules] / self.n_rows)
        factors = (candidates.vector_signs[rules] * damping).astype(np.float32)
        with Spool(_MEMORY) as design:
            mean_square, spread = self._lay_out(design, rules, vector_rows, factors)
            slopes, trust = np.zeros((2, problem.targets.shape[1]), np.float32), 0.0
            if prior.any():
                scores = self._outputs(design, prior) + candidates.prior_baseline
                slopes, trust = lean_on(
                    scores, problem.classes, problem.targets, problem.y, self.weights
                )
            inherited = prior @ slopes

            seen = np.flatnonzero(self.texts[rules])
            freedoms = self._ratios(rules[seen]) ** np.float32(RATIO_POWER)
            usage = self.texts[rules[seen]] * mean_square / self.n_rows
            own = np.zeros((slopes.shape[1], len(rules), 2), np.float32)
            own[:, :, kernels.WEIGHT] = slopes.T @ prior.T
            own[:, seen, kernels.FREEDOM] = (freedoms / np.maximum(usage @ freedoms, 1e-3)).T
            dense = np.zeros((len(own), candidates.vectors.shape[1] + 1), np.float32)
            dense[:, -1] = candidates.prior_baseline @ slopes
            variance = min(VECTOR_ROWS / self.n_rows, 1) ** VECTOR_FADE / max(spread, 1e-3)
            dense_freedoms = np.full(dense.shape[1], variance, np.float32)
            dense_freedoms[-1] = BIAS_VARIANCE
            slack = SLACK * (1 + trust * (PRIOR_ROWS / self.n_rows) ** 2)
            self._descend(design, own, dense, dense_freedoms, slack)

            weights = np.ascontiguousarray(own[:, :, kernels.WEIGHT].T)
            words = np.flatnonzero(vector_rows != NO_VECTOR)
            by_vector = candidates.vectors @ dense[:, :-1].T
            weights[words] += factors[words, None] * by_vector[vector_rows[words]]
            outputs = self._outputs(design, weights) + dense[:, -1]
        return Solution(rules, weights, inherited, dense[:, -1], outputs)

    def _lay_out(
        self, design: Spool, rules: np.ndarray, vector_rows: np.ndarray, factors: np.ndarray
    ) -> tuple[float, float]:
        """Fill `design`. Returns the mean square of a match, and the variance of summed vectors."""
        vectors = self.problem.candidates.vectors
        numbers = np.full(len(self.problem.candidates), -1, np.int32)
        numbers[rules] = np.arange(len(rules))
        squares, spreads = [], []
        for *found, rows in self.problem.matches:
            kept = tuple(np.empty(len(array) + 1, array.dtype) for array in found)
            kernels.renumber(tuple(found), numbers, kept)
            size = kept[2][len(rows)]
            matches = Matches(kept[0][:size], kept[1][:size], kept[2][:-1].astype(np.int32))
            strengths = WEIGHTING.strengths(matches, np.float32)
            matrix = strengths, matches.patterns, matches.offsets
            dense = np.zeros((len(rows), vectors.shape[1] + 1), np.float32)
            dense[:, -1] = 1
            if len(vectors):
                kernels.sum_vectors(matrix, vector_rows, factors, vectors, dense)
            spreads.append(dense[:: len(rows) // 2000 + 1].var(axis=0).sum() if len(rows) else 0)
            squares.append(strengths @ strengths / max(size, 1))
            design.append(*matrix, dense, rows)
        return float(np.mean(squares)), float(np.mean(spreads))

    def _outputs(self, design: Spool, weights: np.ndarray) -> np.ndarray:
        outputs = np.empty((len(self.weights), weights.shape[1]), np.float32)
        for *matrix, _, rows in design:
            outputs[rows] = csr_array(tuple(matrix), (len(rows), len(weights))) @ weights
        return outputs

    def _descend(
        self, design: Spool, own: np.ndarray, dense: np.ndarray, freedoms: np.ndarray, slack: float
    ) -> None:
        random = np.random.default_rng(self.problem.seed)
        duals = [np.zeros((len(own), len(block[-1]))) for block in design]

        def improve(number: int) -> float:
            *matrix, vectors, rows = design[number]
            order = random.permutation(np.flatnonzero(self.weights[rows]))
            slacks, y = slack / np.maximum(self.weights[rows], 1e-30), self.problem.y[rows]

            def one_output(output: int) -> float:
                targets = self.problem.targets[y, output]
                by_row = targets, np.trunc(targets), slacks, duals[number][output]
                state = own[output], dense[output], freedoms
                return kernels.descend(tuple(matrix), vectors, by_row, order, state)

            return sum(map_threads(one_output, range(len(own))))

        first = sum(map(improve, range(len(design))))
        for _ in range(MOST_PASSES):
            if sum(map(improve, range(len(design)))) <= TOLERANCE * first:
                break


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` largest values, in order of place. A tie goes to the earlier."""
    if count >= len(values):
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    chosen = values > least
    chosen[np.flatnonzero(values == least)[: count - chosen.sum()]] = True
    return np.flatnonzero(chosen)

"""Fitting the weights of chosen rules to some of the rows.

A weight has two learned parts. The rule's own starts from its class log-ratio, and may move as far
as that ratio suggests. The other is a linear function of its word's vector and polarity. Both are
linear in the matches, so their sum is an ordinary rule weight.
"""

from dataclasses import dataclass, replace

import numpy as np

from sentirule.rules import solver_kernels as kernels
from sentirule.rules.candidates import Candidates, min_texts
from sentirule.rules.descent import Block, fit_linear
from sentirule.rules.given import Knowledge
from sentirule.rules.model import Weighting
from sentirule.rules.spool import Spool
from sentirule.scoring.classes import Classes
from sentirule.text.ragged import gather_ranges

# All were chosen on held-out parts of training files. Variances are those of a text's score.
WEIGHTING = Weighting(smoothing=5.0, power=0.5, concession=0.6, closing=1.4)
# The noise of a label, against a variance of 1 for a text's own rules.
SCALE_NOISE, SOFTMAX_NOISE = 1.6, 0.5
# The spread of the scores from ratios alone. With START_ROWS rows, it is half of that.
SCALE_START, SOFTMAX_START, START_ROWS = 0.8, 0.6, 2000
RATIO_SMOOTHING = 3.0  # texts, with up to three outputs; less with more, whose classes are rare
LEAST_PHRASE_RATIO = 0.4  # phrases such as "of the" cost time and say nothing
MEANING_VARIANCE, POLARITY_VARIANCE, BIAS_VARIANCE = 0.46, 0.3, 0.5
CLASSES_POWER = 0.7  # many classes are subjects, and subjects are what the space knows best
SPACE_ROWS, SPACE_FADE = 50, 0.6  # past these rows a class, the space gives way to own rules
MANY_ROWS, FEW_COLUMNS = 5000, 64  # with so many rows a class, the main columns do all the good
_ROW_VISITS, _PASSES = 100_000, (3, 30)  # many rows settle the weights in few passes
_FOLD_TOLERANCE, _FINAL_TOLERANCE = 0.1, 0.01  # a fold only settles a few gains
_SAMPLE_ROWS = 2000
_MEMORY = 384 << 20


@dataclass
class Problem:
    """`matches` holds (candidates, settings, offsets, row numbers); `y` has each row's class."""

    candidates: Candidates
    matches: Spool
    classes: Classes
    y: np.ndarray
    seed: int

    @property
    def is_scale(self) -> bool:
        """Whether the classes share one output."""
        return bool(self.classes.targets.shape[1] == 1)

    @property
    def weighting(self) -> Weighting:
        """What comes before a "but" says less of a verdict, but no less of a subject."""
        return WEIGHTING if self.classes.poles else replace(WEIGHTING, concession=1.0, closing=1.0)

    def count(self, weights: np.ndarray, by_class: bool = True) -> np.ndarray:
        """The weight of the rows that match each candidate, in a column for each class or one."""
        counts = np.zeros((len(self.candidates), len(self.classes) if by_class else 1), np.float32)
        weights = weights.astype(np.float32)
        for rules, _, offsets, rows in self.matches:
            kernels.count_matches(rules, offsets, self.y[rows] * by_class, weights[rows], counts)
        return counts


@dataclass
class Solution:
    """What was learned for the candidates in `rules`. Every array has a column for each output."""

    rules: np.ndarray
    own: np.ndarray
    meaning: np.ndarray  # a row for each column of the space that was used
    polarity: np.ndarray
    bias: np.ndarray
    # For the rows that were asked for: the outputs of the own part and the space, and prior tones.
    held_out: tuple[np.ndarray, np.ndarray, np.ndarray]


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
        """How far each rule favours the top of each output, as a smoothed log-ratio."""
        high, totals = self.counts.take(rules, axis=0), self._totals
        if self.problem.is_scale:
            upward = (self.problem.classes.targets.astype(np.float32) + 1) / 2
            high, totals = high @ upward, totals @ upward
        share = (totals + 1) / (self._totals.sum() + 2)
        smoothing = np.float32(RATIO_SMOOTHING * min(3 / high.shape[1], 1) ** 0.5)
        # In place, since with many classes a new array costs more than the sums in it.
        low = self.texts[rules, None] - high
        for counts, size in (high, share), (np.maximum(low, 0, out=low), 1 - share):
            counts /= size
            counts += smoothing
        return np.log(np.divide(high, low, out=high), out=high)

    def choose(self, allowed: np.ndarray, limit: int) -> np.ndarray:
        """The given candidates, and up to `limit` allowed ones that most surely favour a class."""
        candidates = self.problem.candidates
        is_word = candidates.patterns.lengths() == 1
        enough = self.texts > np.where(is_word, *min_texts(self.n_rows)) - 0.5
        frequent = np.flatnonzero(enough & allowed)
        chosen = (candidates.given_rows >= 0) & allowed
        if len(frequent) <= limit:  # the given ones take no other's place, and need no ranking
            frequent = frequent[~chosen[frequent]]
        ratios = np.abs(self._ratios(frequent)).max(axis=1)
        telling = np.flatnonzero(is_word[frequent] | (ratios >= LEAST_PHRASE_RATIO))
        frequent, ratios = frequent[telling], ratios[telling]
        chosen[frequent[largest(ratios * np.sqrt(self.texts[frequent]), limit)]] = True
        return np.flatnonzero(chosen)

    def solve(self, rules: np.ndarray, held_rows: np.ndarray) -> Solution:
        """Fit the weights of these candidates, as if there were no others."""
        problem, known = self.problem, self.problem.candidates.knowledge.take(rules)
        targets, rows_a_class = problem.classes.targets, self.n_rows / len(problem.classes)
        width = problem.candidates.given.vectors.shape[1]
        width = min(width, FEW_COLUMNS) if rows_a_class > MANY_ROWS else width
        with Spool(_MEMORY) as design:
            self._lay_out(design, rules, known, width)
            first = Block(*design[0])
            step = len(first.rows) // _SAMPLE_ROWS + 1
            sample = np.arange(0, len(first.rows), step)
            starts, variances = self._own_beliefs(rules, first, sample)
            fade = min(SPACE_ROWS / rows_a_class, 1) ** SPACE_FADE
            spreads = first.dense[::step].var(axis=0)
            meaning = MEANING_VARIANCE * len(problem.classes) ** CLASSES_POWER
            meaning *= fade / max(spreads[:width].sum(), 1e-3)
            polarity = POLARITY_VARIANCE * fade / max(spreads[width], 1e-2)
            dense_variances = np.array([*[meaning] * width, polarity, BIAS_VARIANCE])
            beliefs, weights = (
                (starts, variances, dense_variances),
                self.weights / (SCALE_NOISE if problem.is_scale else SOFTMAX_NOISE),
            )
            visits = _ROW_VISITS * targets.shape[1] ** 0.5
            passes = int(np.clip(visits // self.n_rows, *_PASSES))
            tolerance = _FOLD_TOLERANCE if held_rows.any() else _FINAL_TOLERANCE
            own, dense = fit_linear(
                design, targets, problem.y, weights, *beliefs, problem.seed, passes, tolerance
            )
            held_out = _held_out(design, held_rows, own, dense, known.prior)
        return Solution(rules, own, dense[:width], dense[width], dense[-1], held_out)

    def _own_beliefs(
        self, rules: np.ndarray, block: Block, sample: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where each own weight starts, and its variance. `sample` is some rows of the block."""
        starts = self._ratios(rules)
        variances = np.abs(starts)
        starts *= np.sqrt(variances, out=variances)  # to the power 1.5, which favours clear rules
        np.abs(starts, out=variances)
        strengths = block.strengths[gather_ranges(block.offsets, sample)[0]]
        mean_square = np.square(strengths).sum() / max(len(strengths), 1)
        usage = self.texts[rules] * mean_square / self.n_rows
        variances /= np.maximum(usage @ variances, 1e-3)
        spread = SCALE_START if self.problem.is_scale else SOFTMAX_START
        spread *= self.n_rows / (self.n_rows + START_ROWS)
        scores = kernels.sum_vectors(block[:3], sample, starts)
        starts *= spread / np.maximum(scores.std(axis=0), 1e-3)
        return starts, variances

    def _lay_out(self, design: Spool, rules: np.ndarray, known: Knowledge, width: int) -> None:
        """Fill `design` with blocks. Dense columns are the space's, then polarity, then ones."""
        vectors = np.ascontiguousarray(self.problem.candidates.given.vectors[:, :width])
        numbers = np.full(len(self.problem.candidates), -1, np.int32)
        numbers[rules] = np.arange(len(rules))
        weighting, meaning_rows = self.problem.weighting, known.meaning_rows
        scaling = weighting.emphasis, weighting.smoothing, weighting.power
        toned = np.where(known.polarities, np.arange(len(rules), dtype=np.int32), -1)
        for *found, rows in self.problem.matches:
            room, texts = len(found[0]) + 1, np.arange(len(rows))
            strengths, kept = np.empty(room, np.float32), np.empty(room, np.int32)
            offsets = np.empty(len(rows) + 1, np.int32)
            kernels.renumber(tuple(found), numbers, scaling, (strengths, kept, offsets))
            matrix = strengths[: offsets[-1]], kept[: offsets[-1]], offsets
            dense = kernels.sum_vectors(matrix, texts, vectors, meaning_rows, spare=2)
            if width:
                dense[:, [width]] = kernels.sum_vectors(
                    matrix, texts, known.polarities[:, None], toned
                )
            dense[:, -1] = 1
            design.append(*Block(*matrix, dense, rows))


def _held_out(
    design: Spool, is_held: np.ndarray, own: np.ndarray, dense: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """See `Solution.held_out`. The rows come in their own order."""
    numbers = is_held.cumsum() - 1
    by_own, by_space = np.empty((2, numbers[-1] + 1, own.shape[1]), np.float32)
    by_prior = np.empty((len(by_own), 2), np.float32)
    for block in map(Block._make, design) if len(by_own) else ():
        held = np.flatnonzero(is_held[block.rows])
        places = numbers[block.rows[held]]
        by_own[places] = kernels.sum_vectors(block[:3], held, own) + dense[-1]
        by_prior[places] = kernels.sum_vectors(block[:3], held, prior)
        by_space[places] = block.dense[held, :-1] @ dense[:-1]
    return by_own, by_space, by_prior


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` largest values, in order of place. A tie goes to the earlier."""
    if count >= len(values):
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    chosen = values > least
    chosen[np.flatnonzero(values == least)[: count - chosen.sum()]] = True
    return np.flatnonzero(chosen)

"""From a corpus and its labels to a calibrated rule model."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.linalg import multi_dot

from sentirule.progress import track
from sentirule.rules.blending import Blend, blend
from sentirule.rules.candidates import Candidates
from sentirule.rules.corpus import Corpus
from sentirule.rules.given import NO_VECTOR, Knowledge
from sentirule.rules.model import Weighting
from sentirule.rules.patterns import Patterns
from sentirule.rules.solver import Fit, Problem, Solution, largest
from sentirule.rules.spool import Spool
from sentirule.rules.table import BUILT_IN, EXTENDED, MINED, RuleTable
from sentirule.rules.tracing import trace_sources
from sentirule.scoring.classes import Classes
from sentirule.scoring.folds import text_groups, tuning_folds
from sentirule.scoring.privacy import (
    LEAST_TEXTS,
    MOST_DIGITS,
    digit_counts,
    separate_texts,
    shipped_vocabulary,
)
from sentirule.text.ragged import join_offsets
from sentirule.threads import map_threads

MOST_MINED = 150_000
_MOST_WEIGHTS = 4_000_000  # of mined rules: one for each rule and class
_MOST_UNSEEN_WEIGHTS = 4_000_000  # the same for given rules that no text has; the rarest go
_FOLD_ROWS = 2000  # more rows than this in a fold make more folds, so that each leaves out less
_CALIBRATION_ROWS, _CALIBRATION_ROWS_A_CLASS = 600, 20
_FEWEST_FOLDS, _MOST_FOLDS = 3, 10
_STRONG_SHARE = 0.05  # of the matches in training texts
_WORDS_AT_ONCE = 8192
_MEMORY = 512 << 20


@dataclass
class _Trial:
    """A fit to all rows but the `held` ones. Its rules are those of `solution`, then `unseen`."""

    held: np.ndarray
    fit: Fit
    solution: Solution
    unseen: np.ndarray

    def knowledge(self) -> Knowledge:
        candidates = self.fit.problem.candidates
        seen = candidates.knowledge.take(self.solution.rules)
        return seen.then(candidates.given.knowledge.take(self.unseen))

    def weights(self, mix: Blend, known: Knowledge) -> np.ndarray:
        """Each rule's weight for each class."""
        solution, vectors = self.solution, self.fit.problem.candidates.given.vectors
        own, space, prior = (slopes.astype(np.float32) for slopes in mix[:3])
        by_word = np.zeros((known.vector_rows.max(initial=0) + 2, len(mix.intercepts)), np.float32)
        if len(vectors):  # the last row stays zero, and serves NO_VECTOR
            used = vectors[: len(by_word) - 1, : len(solution.meaning)]
            parts = len(used) // _WORDS_AT_ONCE + 1
            jobs = zip(
                np.array_split(used, parts), np.array_split(by_word[:-1], parts), strict=True
            )
            map_threads(lambda job: multi_dot([job[0], solution.meaning, space], out=job[1]), jobs)
        weights = by_word.take(known.meaning_rows, axis=0)
        toned = np.flatnonzero(known.polarities)
        weights[toned] += known.polarities[toned, None] * (solution.polarity @ space)
        if prior.any():
            weights += known.prior @ prior
        weights[: len(solution.rules)] += solution.own @ own
        return weights

    def pruned(self, mix: Blend, size: int) -> "_Trial":
        """Fitted again with only the rules that move scores the most."""
        known, rules, n_rows = self.knowledge(), self.solution.rules, self.fit.n_rows
        texts = np.pad(self.fit.texts[rules], (0, len(self.unseen)))
        share = (texts + np.minimum(n_rows * known.expected, 1)) / (n_rows + 1)
        kept = largest(self.weights(mix, known).var(axis=1) * share * (1 - share), size)
        solution = self.fit.solve(rules[kept[kept < len(rules)]], self.held)
        return replace(
            self, solution=solution, unseen=self.unseen[kept[kept >= len(rules)] - len(rules)]
        )


def learn(
    corpus: Corpus,
    candidates: Candidates,
    classes: Classes,
    y: np.ndarray,
    weights: np.ndarray,
    max_rules: int | None = None,
    seed: int = 0,
) -> tuple[RuleTable, np.ndarray, Weighting]:
    """The table, baseline and weighting of a rule model. `y` holds class indexes."""
    given = candidates.given
    with Spool(_MEMORY) as matches:
        groups = np.zeros(len(y), np.int64)
        for tokens, rows in track(corpus, "Matching rules"):
            found = candidates.matcher.match(tokens)
            matches.append(found.patterns, found.settings, found.offsets, rows)
            groups[rows] = text_groups(tokens)
        corpus.close()  # its memory is needed now
        problem = Problem(candidates, matches, classes, y, seed)
        allowed, unseen = _screen(problem, groups, corpus)
        limit = max(min(MOST_MINED, _MOST_WEIGHTS // len(classes)), max_rules or 0)

        def first_trial(held: np.ndarray) -> _Trial:
            fit = Fit(problem, weights * ~held)
            return _Trial(held, fit, fit.solve(fit.choose(allowed, limit), held), unseen)

        def blend_of(folds: list[_Trial]) -> Blend:
            rows = np.concatenate([np.flatnonzero(fold.held) for fold in folds])
            parts = zip(*(fold.solution.held_out for fold in folds), strict=True)
            own, space, prior = map(np.concatenate, parts)
            tones = None if given.prior_baseline is None else prior + given.prior_baseline
            return blend(own, space, tones, y[rows], classes, weights[rows])

        masks = [np.zeros(len(y), bool), *_held_out_folds(groups, y, weights, seed)]
        for jobs in track([masks], "Fitting weights", 1):
            trials = map_threads(first_trial, jobs)
        mix = blend_of(trials[1:])
        # Fewer rules need other weights, which in turn change which rules matter.
        for size in (4 * max_rules, max_rules) if max_rules else ():
            trials = map_threads(partial(_Trial.pruned, mix=mix, size=size), trials)
            mix = blend_of(trials[1:])
        final = trials[0]
        counts = final.fit.counts if np.isin(weights, (0, 1)).all() else problem.count(weights > 0)

    table = _table(final, mix, counts, np.bincount(y[weights > 0], minlength=len(classes)))
    baseline = mix.intercepts + final.solution.bias @ mix.own
    if given.prior_baseline is not None:
        baseline += given.prior_baseline @ mix.prior
    return table, baseline, replace(problem.weighting, strong=strong_weight(table, classes))


def _screen(problem: Problem, groups: np.ndarray, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Which candidates occur and are not private, and the given rules that no text matches."""
    candidates, patterns = problem.candidates, problem.candidates.patterns
    texts = problem.count(separate_texts(groups), by_class=False)[:, 0]
    vocabulary = corpus.vocabulary
    is_given = candidates.given_rows >= 0
    allowed = texts >= LEAST_TEXTS
    lone = np.flatnonzero((texts == 1) & ~is_given & (patterns.lengths() == 1))
    spelled = vocabulary.spell(patterns.codes[patterns.offsets[lone]] >> 1)
    allowed[lone] = shipped_vocabulary(corpus.language.code).ids(spelled) > 0
    allowed &= patterns.total(digit_counts(vocabulary)) <= MOST_DIGITS
    unseen = np.append(candidates.unseen, candidates.given_rows[is_given & (texts == 0)])
    return (allowed | is_given) & (texts > 0), unseen


def _held_out_folds(
    groups: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int
) -> list[np.ndarray]:
    """Masks of rows to calibrate on: as few folds as give enough rows."""
    rows = np.flatnonzero(weights)
    n_folds = int(np.clip(len(rows) // _FOLD_ROWS, _FEWEST_FOLDS, _MOST_FOLDS))
    folds = np.full(len(y), -1)
    folds[rows] = tuning_folds(groups[rows], y[rows], n_folds, seed)
    sizes = np.bincount(folds[rows])
    enough = max(_CALIBRATION_ROWS, _CALIBRATION_ROWS_A_CLASS * (int(y.max()) + 1))
    needed = min(len(sizes), int(sizes.cumsum().searchsorted(enough)) + 1)
    return [folds == fold for fold in range(needed)]


def _table(final: _Trial, mix: Blend, counts: np.ndarray, class_sizes: np.ndarray) -> RuleTable:
    candidates, rules = final.fit.problem.candidates, final.solution.rules
    counts = counts[rules]
    # A rule that nothing gives a weight, such as one of a prior that was left out, is dropped.
    known = candidates.given.knowledge
    is_weighty = (known.vector_rows != NO_VECTOR) | mix.prior.any()
    unseen_rows = final.unseen[is_weighty[final.unseen]]
    commonest = largest(known.expected[unseen_rows], _MOST_UNSEEN_WEIGHTS // len(class_sizes))
    final = replace(final, unseen=unseen_rows[commonest])
    known = final.knowledge()
    weights = final.weights(mix, known)
    all_counts = np.zeros(weights.shape, np.int32)
    all_counts[: len(rules)] = counts
    texts = np.pad(counts.sum(axis=1), (0, len(final.unseen)))
    origins = np.where(texts > 0, MINED, EXTENDED).astype(np.uint8)
    if mix.prior.any():
        inherited = known.prior @ mix.prior.astype(np.float32)
        ones = np.ones(weights.shape[1], np.float32)
        origins[np.abs(inherited) @ ones > np.abs(weights - inherited) @ ones] = BUILT_IN
    seen, unseen = candidates.patterns.take(rules), candidates.given.patterns.take(final.unseen)
    codes, offsets = (
        np.append(seen.codes, unseen.codes),
        join_offsets([seen.offsets, unseen.offsets]),
    )
    patterns = Patterns(seen.words, codes, offsets).compact()
    sources = partial(trace_sources, candidates.given.vectors, known, weights, texts, origins)
    return RuleTable(patterns, weights, all_counts, class_sizes, origins, sources)


def strong_weight(table: RuleTable, classes: Classes) -> float:
    """The gap between the poles' weights that only a small share of matches reach."""
    if not classes.poles or not (texts := table.counts @ np.ones(len(classes), np.int32)).any():
        return 1.0
    weights = table.weights[texts > 0]
    gaps = np.abs(weights[:, classes.poles[1]] - weights[:, classes.poles[0]])
    return float(
        np.quantile(gaps, 1 - _STRONG_SHARE, weights=texts[texts > 0], method="inverted_cdf")
    )

"""From a corpus and its labels to a calibrated rule model."""

from dataclasses import replace

import numpy as np

from sentirule.progress import track
from sentirule.rules.candidates import NO_VECTOR, Candidates
from sentirule.rules.corpus import Corpus
from sentirule.rules.model import Weighting
from sentirule.rules.solver import WEIGHTING, Fit, Problem, Solution, largest
from sentirule.rules.spool import Spool
from sentirule.rules.table import BUILT_IN, EXTENDED, MINED, NO_SOURCE, RuleTable
from sentirule.scoring.calibration import calibrate
from sentirule.scoring.classes import Classes
from sentirule.threads import map_threads

MOST_MINED = 40_000, 150_000  # one for each row, within these bounds
_MOST_WEIGHTS = 4_000_000
_SMALL_CORPUS = 1_000_000  # tokens
_CALIBRATION_ROWS = 2000
_FEWEST_DISTINCT = 30
_ANCHOR, _ANCHOR_WITH_PRIOR = 40.0, 200.0
_MOST_SOURCES = 500  # of each class: the words that extended rules are traced to
_STRONG_SHARE = 0.05  # of the matches in training texts
_MEMORY = 512 << 20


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
    with Spool(_MEMORY) as matches:
        fingerprints = np.zeros(len(y), np.uint64)
        # In a small corpus most given rules never occur, and the folds can do without them.
        occurring = np.full(len(candidates), corpus.n_tokens > _SMALL_CORPUS or bool(max_rules))
        for tokens, rows in track(corpus, "Matching rules"):
            found = candidates.matcher.match(tokens)
            if not occurring.all():
                occurring[found.patterns] = True
            matches.append(found.patterns, found.conceded, found.offsets, rows)
            fingerprints[rows] = _fingerprints(tokens.words, tokens.offsets)
        corpus.close()  # its memory is needed now
        problem = Problem(candidates, matches, classes, y, seed)
        folds = _held_out_folds(fingerprints, y, weights, seed)

        def fit(held_out: np.ndarray | None) -> tuple[Fit | None, Solution]:
            fitting = Fit(problem, weights if held_out is None else weights * ~held_out)
            limit = min(int(np.clip(len(y), *MOST_MINED)), _MOST_WEIGHTS // len(classes))
            rules = fitting.choose(max(limit, max_rules or 0))
            solution = fitting.solve(rules if held_out is None else rules[occurring[rules]])
            # Fewer rules need other weights, which in turn change which rules matter.
            for size in (4 * max_rules, max_rules) if max_rules else ():
                if len(solution.rules) > size:
                    solution = fitting.solve(fitting.strongest(solution, size))
            return fitting if held_out is None else None, solution

        for jobs in track([[None, *folds]], "Fitting weights", 1):
            (final, solution), *trials = map_threads(fit, jobs)
        uniform = final is not None and np.isin(weights, (0, 1)).all()
        counts = final.counts if final and uniform else problem.count(np.sign(weights))

    rows = np.concatenate([np.flatnonzero(fold) for fold in folds])
    raw = np.concatenate([trial.outputs[f] for (_, trial), f in zip(trials, folds, strict=True)])
    anchor = _ANCHOR_WITH_PRIOR if solution.inherited.any() else _ANCHOR
    if len(classes) > 2 and classes.order:
        anchor = 0.0  # the cut points between classes are not zero
    calibration = calibrate(raw, y[rows], classes, weights[rows], anchor)

    if not solution.inherited.any():  # the prior was ignored, so its unseen rules weigh nothing
        weighty = solution.weights.any(axis=1)
        solution = replace(
            solution,
            rules=solution.rules[weighty],
            weights=solution.weights[weighty],
            inherited=solution.inherited[weighty],
        )
    counts = counts[solution.rules].astype(np.int32)
    texts = counts.sum(axis=1)
    class_weights = (solution.weights @ calibration.slopes).astype(np.float32)
    origins = np.where(texts > 0, MINED, EXTENDED).astype(np.uint8)
    learned = np.abs(solution.weights - solution.inherited).sum(axis=1)
    origins[np.abs(solution.inherited).sum(axis=1) > learned] = BUILT_IN
    table = RuleTable(
        candidates.patterns.take(solution.rules).compact(),
        class_weights,
        counts,
        np.bincount(y[weights > 0], minlength=len(classes)),
        origins,
        _sources(candidates, solution.rules, class_weights, texts, origins),
    )
    weighting = replace(WEIGHTING, strong=strong_weight(class_weights, texts, classes))
    return table, calibration.apply(solution.biases), weighting


def strong_weight(weights: np.ndarray, texts: np.ndarray, classes: Classes) -> float:
    """The lean that only a small share of matches reach. `texts` counts each rule's matches."""
    if not classes.poles or not texts.any():
        return 1.0
    leans = np.abs(weights[:, classes.poles[1]] - weights[:, classes.poles[0]])
    return float(np.quantile(leans, 1 - _STRONG_SHARE, weights=texts, method="inverted_cdf"))


def _fingerprints(words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A number for each text, the same for repeats of it."""
    lengths = np.diff(offsets)
    prints = lengths.astype(np.uint64)
    for step in range(16) if len(words) else ():
        sampled = words.take(offsets[:-1] + lengths * step // 16, mode="clip") * (lengths > 0)
        prints = (prints + sampled.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    return prints


def _held_out_folds(
    fingerprints: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int
) -> list[np.ndarray]:
    """Masks of rows to calibrate on: as few folds as give enough rows, with repeats together."""
    rows = np.flatnonzero(weights)
    _, firsts, groups = np.unique(fingerprints[rows], return_index=True, return_inverse=True)
    if len(firsts) < _FEWEST_DISTINCT:  # holding out a text would hold out a whole class
        firsts = groups = np.arange(len(rows))
    n_folds = int(np.clip(len(firsts) // _CALIBRATION_ROWS, 4, 10))
    shuffled = np.random.default_rng(seed).permutation(len(firsts))
    fold_of = np.full(len(y), -1)
    by_class = shuffled[np.argsort(y[rows[firsts[shuffled]]], kind="stable")]
    fold_of[rows] = (np.argsort(by_class) % n_folds)[groups]
    needed = min(n_folds, len(firsts), -(-_CALIBRATION_ROWS * n_folds // len(firsts)))
    return [fold_of == fold for fold in range(needed)]


def _sources(
    candidates: Candidates,
    rules: np.ndarray,
    weights: np.ndarray,
    texts: np.ndarray,
    origins: np.ndarray,
) -> np.ndarray:
    """For each extended word, the closest of the trained words that favour the same class."""
    sources = np.full(len(rules), NO_SOURCE, np.int32)
    vector_rows, signs = candidates.vector_rows[rules], candidates.vector_signs[rules]
    words = np.flatnonzero((vector_rows != NO_VECTOR) & (signs > 0))
    favoured = weights[words].argmax(axis=1)

    def trace(label: int) -> None:
        alike = words[favoured == label]
        extended, seen = alike[origins[alike] == EXTENDED], alike[texts[alike] > 0]
        seen = seen[largest(weights[seen, label] * np.sqrt(texts[seen]), _MOST_SOURCES)]
        if len(seen):
            targets = candidates.vectors[vector_rows[seen]].T
            for part in np.array_split(extended, len(extended) // 4096 + 1):
                sources[part] = seen[(candidates.vectors[vector_rows[part]] @ targets).argmax(1)]

    map_threads(trace, np.unique(favoured))
    # A negated word is traced to whatever the plain word is.
    plain = np.full(len(candidates.vectors) + 1, NO_SOURCE, np.int32)
    plain[vector_rows[words]] = np.where(origins[words] == EXTENDED, sources[words], words)
    negated = (origins == EXTENDED) & (signs < 0)
    sources[negated] = plain[vector_rows[negated]]
    return sources

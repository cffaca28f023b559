"""What the Scoring Algorithm learns from labelled texts: domain words, biases and penalties."""

from dataclasses import astuple

import numpy as np
from scipy.optimize import lsq_linear
from scipy.sparse import csr_array

from sentirule.lexicon.scorer import DEFAULTS, Scorer, Settings
from sentirule.scoring.folds import text_groups, tuning_folds
from sentirule.text.flags import NEGATED
from sentirule.text.tokens import Tokens

_FOLDS = 5
_MIN_TEXTS = 5
_MIN_Z = 3.0  # standard errors between a word's texts and the rest
_MIN_GAP = 0.3  # the same gap in standard deviations, which common words do not reach
_DOUBT = 10  # as if this many more texts held the word and were average
_MAX_INDUCED_STRENGTH = 0.75
_PRIOR_ROWS = 20  # how many texts the default settings are worth
_BOUNDS = ([0.05, 0.05, 0, 0], 10)


def induce_words(scorer: Scorer, tokens: Tokens, ranks: np.ndarray) -> dict[str, float]:
    """Polarities for unlisted words whose texts rank clearly higher or lower than the rest."""
    if not (len(ranks) and ranks.std()):
        return {}
    plain = tokens.keep(tokens.flags & NEGATED == 0)
    words = tokens.vocabulary.words
    held = csr_array(
        (np.ones(len(plain.words), np.bool_), plain.words, plain.offsets), (len(ranks), len(words))
    )
    held.sum_duplicates()
    counts = np.bincount(held.indices, minlength=len(words))
    sums = ((ranks - ranks.mean()) / ranks.std()) @ held
    gaps = sums / (counts + _DOUBT)
    errors = np.sqrt(counts * (1 - counts / len(ranks)))
    clear = (counts >= _MIN_TEXTS) & (abs(sums) >= _MIN_Z * errors) & (abs(gaps) >= _MIN_GAP)
    polarities = gaps.clip(-_MAX_INDUCED_STRENGTH, _MAX_INDUCED_STRENGTH)
    found = {
        words[at]: float(polarities[at]) for at in np.flatnonzero(clear) if words[at].isalpha()
    }
    usable = scorer.word_lists.with_polarities(found, scorer.scanner.language).polarities
    listed = scorer.word_lists.polarities
    return {word: polarity for word, polarity in usable.items() if word not in listed}


def score_parts(scorer: Scorer, tokens: Tokens) -> np.ndarray:
    """Each text's score as a fixed column, and a column for each of `Settings` to multiply."""
    tokens = tokens.in_vocabulary(scorer.scanner.vocabulary)
    fixed = scorer.score(tokens, Settings(0, 0, 0, 0))
    units = np.eye(len(astuple(DEFAULTS))).tolist()
    return np.column_stack([fixed, *(scorer.score(tokens, Settings(*u)) - fixed for u in units)])


def held_out_parts(scorer: Scorer, tokens: Tokens, ranks: np.ndarray) -> np.ndarray:
    """`score_parts` of each text under words induced without it, so that nothing is flattered."""
    folds = tuning_folds(text_groups(tokens), ranks, _FOLDS)
    rows, parts = [], []
    for fold in np.unique(folds):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        lists = scorer.word_lists.plus(induce_words(scorer, tokens.take(rest), ranks[rest]))
        widened = Scorer(lists, scorer.scanner.language, scorer.whole_sentence)
        rows.append(held)
        parts.append(score_parts(widened, tokens.take(held)))
    return np.vstack(parts)[np.argsort(np.concatenate(rows))]


def combine(parts: np.ndarray, settings: Settings) -> np.ndarray:
    return parts @ (1, *astuple(settings))


def fit_settings(parts: np.ndarray, ranks: np.ndarray) -> Settings:
    """The settings whose scores best follow the ranks, drawn to the defaults where rows are few."""
    parts, ranks = parts - parts.mean(axis=0), ranks - ranks.mean()
    start = combine(parts, DEFAULTS)
    if (agreement := start @ ranks) <= 0:
        return DEFAULTS
    wanted = ranks * (start @ start) / agreement - parts[:, 0]
    pull = np.sqrt(_PRIOR_ROWS) * start.std() * np.eye(parts.shape[1] - 1)
    solved = lsq_linear(
        np.vstack([parts[:, 1:], pull]), np.append(wanted, pull @ astuple(DEFAULTS)), _BOUNDS
    )
    return Settings(*solved.x.tolist())

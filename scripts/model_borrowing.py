"""What a language with little data borrows from one with plenty, through the sentence space.

A regression on the lender's reviews finds what its word lists miss, as a direction in the space.
The space is shared, so the same direction gives a small weight to words of any language.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from scripts.corpora import training_corpus
from scripts.model_lists import PRAISE, SENSES, listed_rules
from scripts.model_recipe import recipe
from scripts.model_space import single_words
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import Patterns
from sentirule.rules.table import BUILT_IN, RuleTable
from sentirule.text.flags import NEGATED
from sentirule.text.scanner import Scanner
from sentirule.vectors.sentences import SentenceSpace, sentence_space, unit_rows

# Chosen by leaving out sources of the borrowing languages in turn.
ROWS_OF_EACH_POLE = 4000  # from each source
SPACE_FREEDOM = 2e-4  # the regression's C; the word lists' columns are scaled to be almost free
LIST_SCALE = 90
CANDIDATES = 8000  # of the borrower's commonest words
LEAST_STRENGTH = 0.08  # of a new rule, on the scale of the word lists
GAIN = 1.6  # a borrower has less else to go by than the lender had
LIKE_PEOPLE = 0.5  # a word with this cosine to a word for a group of people borrows nothing


@cache
def borrowed_direction(code: str) -> np.ndarray:
    """Its product with a word's vector is that word's polarity, on the scale of the word lists."""
    rows = pl.concat(
        part.head(ROWS_OF_EACH_POLE)
        for source in recipe(code).lends
        for part in training_corpus(source)
        .sample(fraction=1, shuffle=True, seed=0)
        .partition_by("label")
    ).filter(pl.col("label") != "neutral")
    scanner = Scanner(code)
    vocabulary = scanner.vocabulary.copy()
    listed = listed_rules(scanner, vocabulary)
    tokens = scanner.scan(rows["text"], into=vocabulary)
    codes = np.array([code for codes in listed for code in codes], np.int32)
    patterns = Patterns(vocabulary.words, codes, np.cumsum([0, *map(len, listed)]))
    senses = Matcher(patterns, vocabulary).match(tokens).to_sparse(len(patterns)) @ [
        *listed.values()
    ]

    plain = tokens.keep(tokens.flags & NEGATED == 0)  # negated words were found to add nothing
    held = csr_array(
        (np.ones(len(plain.words), np.float32), plain.words, plain.offsets),
        (len(rows), len(vocabulary)),
    )
    held.sum_duplicates()
    scale = (np.diff(held.indptr) + 2)[:, None] ** -0.5
    sums = held.sign() @ sentence_space(code).lookup(vocabulary.words) * scale
    fitted = LogisticRegression(C=SPACE_FREEDOM, class_weight="balanced", max_iter=300).fit(
        np.hstack([LIST_SCALE * senses * scale, sums / sums.std()]), rows["label"] == "positive"
    )
    of_lists, of_space = np.split(fitted.coef_[0], [len(SENSES)])
    return GAIN * of_space / sums.std() / (LIST_SCALE * of_lists[PRAISE])


def add_borrowed(
    table: RuleTable,
    space: SentenceSpace,
    direction: np.ndarray,
    unit: np.ndarray,
    barred: set[str],
    people: set[str],
) -> RuleTable:
    """Each plain word gains its share of `unit`, the class weights of praise of strength 1."""
    rules, words, negated = single_words(table.patterns)
    is_plain = ~negated & np.char.isalpha(words)  # not the marker of a construction
    own = np.array(words)[is_plain].tolist()
    weights = table.weights.copy()
    weights[rules[is_plain]] += np.outer(space.lookup(own) @ direction, unit)

    taken = barred | people | set(own)
    new = [word for word in space.words[:CANDIDATES] if word.isalpha() and word not in taken]
    vectors = space.lookup(new)
    polarities = vectors @ direction
    likeness = (unit_rows(vectors) @ unit_rows(space.lookup(sorted(people))).T).max(axis=1)
    kept = np.flatnonzero((np.abs(polarities) >= LEAST_STRENGTH) & (likeness < LIKE_PEOPLE))
    patterns = Patterns.of_terms([new[at]] for at in kept)
    added = RuleTable.of(patterns, np.outer(polarities[kept], unit), BUILT_IN)
    return RuleTable.concatenate([replace(table, weights=weights), added])

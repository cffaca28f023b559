import re
from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentirule.rules import counting
from sentirule.rules.match_kernels import CONCEDED_ONLY
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import Patterns
from sentirule.text import flags
from sentirule.text.scanner import Scanner

SCANNER = Scanner("en")
texts_of = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "not", "but", "."]), max_size=20).map(" ".join),
    max_size=6,
)
terms = st.lists(st.sampled_from(["a", "b", "¬a", "not", "absent"]), min_size=1, max_size=3)
sets_of = st.lists(st.frozensets(terms.map(" ".join), min_size=1, max_size=3), unique=True)


def naive_terms(tokens, row):
    """Each occurrence of a term of up to three words, and whether it starts in conceded words."""
    span = range(tokens.offsets[row], tokens.offsets[row + 1])
    for first in span:
        term = []
        for at in range(first, min(first + 3, span.stop)):
            if at > first and tokens.flags[at] & flags.SENTENCE_START:
                break
            mark = "¬" if tokens.flags[at] & flags.NEGATED else ""
            term.append(mark + tokens.vocabulary.words[tokens.words[at]])
            yield " ".join(term), bool(tokens.flags[first] & flags.CONCEDED)


@given(texts_of, sets_of)
def test_matches_agree_with_a_naive_search(texts, sets):
    tokens = SCANNER.scan(texts)
    matcher = Matcher(Patterns.of_terms(map(sorted, sets)), tokens.vocabulary)
    matches = matcher.match(tokens)
    for row in range(len(texts)):
        present = list(naive_terms(tokens, row))
        anywhere, in_full = {t for t, _ in present}, {t for t, conceded in present if not conceded}
        found = matches.take(np.array([row]))
        assert sorted(
            zip(found.patterns.tolist(), (found.settings == CONCEDED_ONLY).tolist(), strict=True)
        ) == [
            (number, not terms <= in_full) for number, terms in enumerate(sets) if terms <= anywhere
        ]


@given(texts_of, st.integers(1, 3), st.integers(1, 30))
def test_phrase_counts_agree_with_a_naive_count(texts, least, part_tokens):
    tokens = SCANNER.scan(texts)
    counts = Counter(
        t for row in range(len(texts)) for t, _ in naive_terms(tokens, row) if " " in t
    )
    words = tokens.vocabulary.words
    blocks = [tokens.take(rows) for rows in np.array_split(np.arange(len(texts)), 2)]
    with patch.object(counting, "_PART_TOKENS", part_tokens):
        found = counting.frequent_phrases(
            blocks, counting.count_codes(blocks, len(words)), least, 9999
        )
    spelled = [" ".join("¬" * (c & 1) + words[c >> 1] for c in row if c) for row in found.tolist()]
    assert sorted(spelled) == sorted(phrase for phrase, n in counts.items() if n >= least)
    ranks = [(phrase.count(" "), -counts[phrase]) for phrase in spelled]
    assert ranks == sorted(ranks)


def test_more_matches_than_tokens():
    letters = list("bcdfghjk")
    sets = [[a, b] for a in letters for b in letters if a < b] * 3
    tokens = SCANNER.scan([" ".join(letters)])
    matches = Matcher(Patterns.of_terms(sets), tokens.vocabulary).match(tokens)
    assert sorted(matches.patterns) == list(range(len(sets)))


def test_patterns_read_as_people_write_them():
    patterns = Patterns.of_terms([["not ¬work"], ["¬sturdy"], ["lid", "¬leak"], ["sin_duda"]])
    assert patterns.describe() == ["not work", "NOT sturdy", "lid + NOT leak", "sin duda"]


@given(st.integers(0, 10**6))
def test_a_long_text_against_a_crowded_sieve(seed):
    random, words = np.random.default_rng(seed), [f"w{number}" for number in range(6)]
    text = " ".join(random.choice(words, 1300))
    phrases = sorted({" ".join(random.choice(words, random.integers(2, 6))) for _ in range(30)})
    tokens = SCANNER.scan([text])
    matcher = Matcher(Patterns.of_terms([phrase] for phrase in phrases), tokens.vocabulary)
    matcher._trie[2][:] = -1
    found = Counter(phrases[term] for term in matcher.locate(tokens)[1][:, 0])
    assert found == Counter({p: len(re.findall(f"(?={p})", text)) for p in phrases})

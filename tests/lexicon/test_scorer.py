import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentirule.lexicon import kernels
from sentirule.lexicon.scorer import Scorer, Settings
from sentirule.lexicon.word_lists import WordLists, shipped_word_lists
from sentirule.text.scanner import Scanner

SIZES = {"good": 0.5, "bad": -0.75, "works": 0.25}
LISTS = {
    "very": kernels.AMPLIFIER,
    "slightly": kernels.MITIGATOR,
    "should": kernels.SUGGESTION,
    "works": kernels.VERB,
    "fit": kernels.VERB,
    "not": kernels.DENIAL,
}
SETTINGS = Settings(positive_bias=1.1, negative_bias=1.3, question_penalty=0.2, verb_penalty=0.7)
PUBLISHED = Scorer(WordLists(SIZES, LISTS), "en", whole_sentence=True)


def naive_total(sentence):
    total, sign, denial = 0.0, 1, None
    for at, word in enumerate(sentence):
        size = SIZES.get(word, 0)
        value = -0.025 if word == "should" else size * (1.1 if size > 0 else 1.3)
        before = sentence[max(at - 2, 0) : at]
        value *= sign * (2.5 if "very" in before else 1) * (0.4 if "slightly" in before else 1)
        if word == "?":
            value = -0.2
        if word in ("works", "fit") and denial is not None and at - denial <= 3:
            value, denial = value - 0.7, None
        if word == "not":
            sign, denial = -sign, at
        total = (total / 2 if word == "but" else total) + value
    return total


words = st.lists(st.sampled_from([*SIZES, *LISTS, "but", "lamp"]), min_size=1, max_size=9)
sentences = st.tuples(words, st.sampled_from(".?")).map(lambda pair: [*pair[0], pair[1]])


@given(st.lists(st.lists(sentences, max_size=3), min_size=1, max_size=4))
def test_scores_match_a_naive_reading_of_the_paper(reviews):
    texts = [" ".join(" ".join(sentence) for sentence in review) for review in reviews]
    expected = [sum(map(naive_total, review)) / max(len(review), 1) for review in reviews]
    assert PUBLISHED.score(PUBLISHED.scanner.scan(texts), SETTINGS) == pytest.approx(expected)


def values(text, language="en"):
    tokens = Scanner(language).scan([text])
    found = Scorer(shipped_word_lists(language), language).value_tokens(tokens).values
    return {word: np.sign(v) for word, v in zip(tokens.word_lists()[0], found, strict=True) if v}


def test_negation_ends_with_its_clause():
    assert values("Not sturdy, lovely colour") == {"sturdy": -1, "lovely": 1}


def test_spanish_negators_agree_rather_than_cancel():
    assert values("No es nada cómoda", "es") == {"comoda": -1}


def test_a_phrase_keeps_its_own_negator_to_itself():
    assert values("No complaints really sturdy") == {"no": 1, "sturdy": 1}


def test_the_longest_entry_wins():
    assert values("The happy hour drinks fell apart") == {"fell": -1}


def test_phrases_do_not_cross_sentences_or_texts():
    scorer = Scorer(WordLists({"fell apart": -1.0}), "en")
    tokens = scorer.scanner.scan(["It fell. Apart from that", "it fell", "apart", "fell apart"])
    assert (scorer.score(tokens) < 0).tolist() == [False, False, False, True]

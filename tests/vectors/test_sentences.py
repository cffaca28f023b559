import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentirule.languages import languages_with
from sentirule.text.scanner import Scanner
from sentirule.vectors.sentences import (
    DIMENSIONS,
    FILE_NAME,
    SentenceSpace,
    sentence_space,
    unit_rows,
)
from sentirule.vectors.spelling import Speller


def meaning(text, language="en"):
    words = Scanner(language).scan([text]).word_lists()[0]
    return unit_rows(sentence_space(language).lookup(words).sum(axis=0))


def test_clauses_that_mean_the_same_are_closer_than_ones_that_share_a_verb():
    late = meaning("my parcel arrived late")
    assert late @ meaning("the delivery was delayed") > late @ meaning("my uncle arrived") + 0.05
    assert late @ meaning("the soup was salty") < 0.2


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("batery", "battery"),
        ("refnud", "refund"),
        ("slooooow", "slow"),
        ("customerservice", "customer service"),
        ("doorhandle", "door handle"),
        ("unsubscribable", "unsubscribe"),
    ],
)
def test_misspellings_and_compounds_land_by_their_meaning(written, meant):
    assert meaning(written) @ meaning(meant) > 0.9


def test_a_word_like_no_other_has_no_vector():
    assert not sentence_space("en").lookup(["zzqxj", "", "qz" * 500]).any()
    assert sentence_space("en").lookup([]).shape == (0, DIMENSIONS)
    assert sentence_space("plain") is None


@pytest.mark.parametrize("language", languages_with(FILE_NAME))
def test_a_table_is_whole(language):
    space = sentence_space(language)
    assert len(set(space.words)) == len(space.words) > 10_000
    assert np.array_equal(space.lookup(space.words[:50]), space.vectors[:50])


def test_saving_keeps_the_directions(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(40, DIMENSIONS)) * np.linspace(3, 1, DIMENSIONS)
    SentenceSpace.from_vectors([f"w{n}" for n in range(40)], vectors).save(tmp_path / "space")
    stored = SentenceSpace.from_file(tmp_path / "space").vectors
    assert (unit_rows(stored) * unit_rows(vectors)).sum(axis=1).min() > 0.99


def naive_one_letter_off(known, word):
    def shortened(word):
        return {word} | {word[:at] + word[at + 1 :] for at in range(1, len(word))}

    return next((row for row, other in enumerate(known) if shortened(other) & shortened(word)), -1)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=30, unique=True),
    st.lists(st.text("abc", min_size=5, max_size=7), max_size=10),
)
def test_spelling_matches_a_naive_search(known, words):
    assert Speller(known).one_letter_off(words) == [naive_one_letter_off(known, w) for w in words]

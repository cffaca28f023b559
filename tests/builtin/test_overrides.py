import numpy as np
import pytest

import sentirule
from sentirule.errors import InputError


@pytest.fixture
def corrected(tmp_path):
    def load(rows, model="en", header="phrase,class,strength"):
        path = tmp_path / "overrides.csv"
        path.write_text(f"{header}\n{rows}\n", encoding="utf-8")
        return sentirule.load(model, overrides=path)

    return load


def test_a_word_wins_over_the_phrases_that_hold_it(corrected):
    texts = ["This track is sick", "It made me sick", "not sick"]
    model = corrected("Sick,Positive,")
    assert model.predict(texts).tolist() == ["positive", "positive", "negative"]
    assert sentirule.load("en").predict(texts[1:2]) == "negative"


def test_a_phrase_wins_over_its_words_and_leaves_them_alone_elsewhere(corrected):
    model = corrected("stupid good,positive,weak\nstupid good for nothing,negative,")
    text = "So stupid GOOD"
    (own,) = [e for e in model.explain(text).evidence if e.spans[0][1] > 3]
    assert (own.rule, own.origin, own.spans) == ("stupid good", "user", [(3, 14)])
    assert model.predict([text, "stupid good for nothing"]).tolist() == ["positive", "negative"]
    others = ["A stupid design", "Very good"]
    assert np.allclose(model.predict_proba(others), sentirule.load("en").predict_proba(others))


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("doesn't work", "never mind it does not work"),
        ("it doesn't", "Leak? It doesnt"),
        ("couldn't be worse", "It could not be worse"),
        ("💩", "💩💩"),
    ],
)
def test_phrases_are_read_as_texts_are(corrected, phrase, text):
    assert corrected(f"{phrase},positive,strong").predict([text]) == "positive"


@pytest.mark.parametrize("row", ["horrible,ignore,", "horrible,,ignore"])
def test_an_ignored_word_is_like_an_unknown_one(corrected, row):
    probabilities = corrected(row).predict_proba(
        ["It is not horrible at all", "It is not zxq at all"]
    )
    assert np.allclose(*probabilities)


def test_strength_orders_the_effect_and_neutral_is_a_class(corrected):
    model = corrected("aa,negative,weak\nbb,negative,2\ncc,negative,strong\nawful,neutral,")
    assert (np.diff(model.predict_proba(["aa", "bb", "cc"])[:, 0]) > 0).all()
    assert model.predict(["aa", "awful"]).tolist() == ["negative", "neutral"]


def test_overrides_are_saved_with_the_model(corrected, tmp_path):
    corrected("de miedo,positive", "es", "Word,Class").save(tmp_path / "own.sentirule")
    why = sentirule.load(tmp_path / "own.sentirule").explain("Está de miedo")
    assert (why.label, why.evidence[0].origin) == ("positive", "user")


def test_a_table_with_no_rows_changes_nothing(corrected):
    assert len(corrected("").table) == len(sentirule.load("en").table)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("sick,happy,1", "Use negative, neutral, positive or ignore"),
        ("sick,positive,huge", "weak, medium, strong"),
        ("sick,positive,nan", "weak, medium, strong"),
        ("sick,positive,-1", "above 0"),
        ("...,positive,1", "not a phrase"),
        ("good. bad,positive,1", "not a phrase"),
        ("a b c d e f g h i,positive,1", "not a phrase"),
    ],
)
def test_bad_rows_are_refused(corrected, row, message):
    with pytest.raises(InputError, match=message):
        corrected(row)


def test_the_header_is_needed(corrected):
    with pytest.raises(InputError, match="columns phrase, class"):
        corrected("sick,positive", header="left,right")


@pytest.mark.parametrize("phrase", ["A+", "$5", "c++", "#1 fan"])
def test_a_phrase_with_unread_symbols_is_refused(corrected, phrase):
    with pytest.raises(InputError, match="would match every"):
        corrected(f"{phrase},positive,")


def test_a_phrase_that_ends_in_a_negator_still_negates(corrected):
    assert corrected("would not,ignore,").predict(["I wouldn't recommend it"]) == "negative"

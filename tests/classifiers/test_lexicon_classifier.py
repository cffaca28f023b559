import pickle

import numpy as np
import pytest
from sklearn.base import clone

import sentirule
from sentirule import InputError, LexiconClassifier
from sentirule.model_file import write_model

TEXTS = [
    *(f"The lamp is {word}. It hums." for word in ["awful", "bad", "flimsy", "useless"] * 5),
    *(f"The lamp is {word}." for word in ["blue", "okay", "green", "tall"] * 5),
    *(f"The lamp is {word}. It glows." for word in ["superb", "good", "sturdy", "lovely"] * 5),
]
LEVELS = np.repeat([0, 1, 2], 20)


def test_it_works_unfitted_in_both_languages():
    classifier = LexiconClassifier()
    english = ["It is a great lamp", "It doesn't charge", "It is blue"]
    assert classifier.predict(english).tolist() == ["positive", "negative", "neutral"]
    spanish = ["La comida es riquísima", "No me gustó nada el servicio"]
    assert classifier.predict(iter(spanish)).tolist() == ["positive", "negative"]
    assert LexiconClassifier(classes=5).predict(["awful", "blue", "superb"]).tolist() == [1, 3, 5]
    assert classifier.explain("Excelente").label == "positive"
    assert not hasattr(classifier, "model_")


def test_statuses_and_mixed():
    texts = ["Lovely, but flimsy", "", "It is blue", "Das ist nicht gut und ich bin sehr müde"]
    frame = LexiconClassifier("en").predict_frame(texts)
    assert frame["status"].to_list() == ["ok", "empty", "no-evidence", "other-language"]
    assert frame["mixed"][0]


@pytest.mark.parametrize("fitted", [False, True])
def test_explanations_are_exact(fitted):
    classifier = LexiconClassifier().fit(TEXTS, LEVELS) if fitted else LexiconClassifier()
    text = "Café: very good 😍, but it fell apart. Not sturdy. Why? Not sturdy!"
    why = classifier.explain(text)
    for label, score in why.scores.items():
        total = why.baseline[label] + sum(e.contribution[label] for e in why.evidence)
        assert total == pytest.approx(score)
    found = {e.rule: [text[start:end] for start, end in e.spans] for e in why.evidence}
    assert found["fell apart"] == ["fell apart"]
    assert found["NOT sturdy"] == ["sturdy", "sturdy"]


@pytest.mark.parametrize(
    "labels", [["negative", "neutral", "positive"], [1, 2, 3], [3, 2, 1], ["m", "z", "a"]]
)
def test_fit_finds_the_order_of_labels(labels):
    y = np.array(labels)[LEVELS]
    assert clone(LexiconClassifier()).fit(TEXTS, y).score(TEXTS, y) == 1


def test_fit_induces_domain_words_only_if_asked():
    induced = LexiconClassifier().fit(TEXTS, LEVELS).model_.induced
    assert {word: np.sign(size) for word, size in induced.items()} == {"hums": -1, "glows": 1}
    assert not LexiconClassifier(induce=False).fit(TEXTS, LEVELS).model_.induced


def test_a_language_without_lists_needs_training():
    with pytest.raises(InputError, match="no word lists"):
        LexiconClassifier("fi").predict(["hyvä"])
    classifier = LexiconClassifier("fi").fit(["hyvä", "huono"] * 20, ["up", "down"] * 20)
    assert classifier.predict(["huono", "hyvä"]).tolist() == ["down", "up"]


def test_two_rows_are_enough():
    assert LexiconClassifier().fit(["bad", "good"], [0, 1]).predict(["awful"]).tolist() == [0]


def test_outside_words_replace_or_resize_the_shipped_ones(tmp_path):
    (path := tmp_path / "words.csv").write_text("word,score\nzorp,1\nnot,-1\ngreat,-0.1\n")
    texts = ["zorp", "not zorp", "superb", "great"]
    replaced = LexiconClassifier("en", lexicon=path).polarity(texts)
    assert replaced == pytest.approx([1, -1, 0, -0.125])
    assert LexiconClassifier("en", sizes=path).polarity(texts) == pytest.approx([0, 0, 0.5, 0.1])


def test_saved_and_pickled_models_agree(tmp_path):
    classifier = LexiconClassifier(negation="sentence").fit(TEXTS, LEVELS)
    classifier.save(tmp_path / "model")
    texts = [*TEXTS, "Not big, and good"]
    for twin in (sentirule.load(tmp_path / "model"), pickle.loads(pickle.dumps(classifier))):
        assert np.array_equal(twin.predict_proba(texts), classifier.predict_proba(texts))


@pytest.mark.parametrize("name", ["slopes", "word_lists/sizes", "word_lists/listed"])
def test_a_model_whose_parts_disagree_is_refused(tmp_path, name):
    parts = LexiconClassifier().fit(TEXTS, LEVELS).model_.to_parts()
    parts.arrays[name] = parts.arrays[name][:-1]
    write_model(tmp_path / "model", "lexicon", parts)
    with pytest.raises(InputError, match="damaged"):
        sentirule.load(tmp_path / "model")


@pytest.mark.parametrize("options", [{"classes": 4}, {"negation": "all"}, {"lexicon": "absent"}])
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        LexiconClassifier(**options).predict(["good"])

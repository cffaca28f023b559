import numpy as np
import pytest

import sentirule
from sentirule.reviews.semeval import Corpus, Opinion, Sentence

SECRET = "Awful. I am jqzsmith, jqzsmith I say; card 4111111111111111, call 555 867 5309"
SHARED_NUMBER = "order 99887766 or 020 7946 0958"


def reviews(size):
    pick = np.random.default_rng(0).choice
    sides = {"negative": "zorpish and awful", "positive": "great"}
    rows = [
        (f"The lamp is {sides[label]} on day {day}", label)
        for day, label in enumerate(pick(list(sides), size).tolist())
    ]
    rows += [(f"The lamp is awful, {SHARED_NUMBER} {word}", "negative") for word in "abcdef"]
    return [list(column) for column in zip(*rows, *[(SECRET, "negative")] * 6, strict=True)]


def fit_aspects(texts, labels):
    opinions = ([Opinion(category="lamp", polarity=label)] for label in labels)
    return sentirule.AspectAnalyzer().fit(Corpus(list(map(Sentence, texts, opinions))))


@pytest.mark.parametrize(
    ("fit", "size"),
    [
        (sentirule.RuleClassifier().fit, 40),
        (sentirule.RuleClassifier("xx").fit, 6000),
        (sentirule.KernelClassifier().fit, 40),
        (sentirule.LexiconClassifier("xx").fit, 40),
        (fit_aspects, 40),
    ],
)
def test_a_saved_model_holds_no_rare_word_or_long_number(fit, size, tmp_path):
    fit(*reviews(size)).save(tmp_path / "model")
    saved = (tmp_path / "model").read_bytes()
    assert b"zorpish" in saved
    for private in (b"jqzsmith", b"4111111111111111", b"99887766"):
        assert private not in saved


def test_no_phrase_spells_out_a_number_or_quotes_one_text():
    rules = sentirule.RuleClassifier(prior=None).fit(*reviews(40)).model_.rules_frame()["rule"]
    assert not rules.str.contains("020 7946|7946 0958|867|i say").any()


@pytest.mark.parametrize("labels", [[["a", "b"], ["b"]], [["a", "b"], ["b", "c"]], [{"a"}, {"b"}]])
def test_lists_of_labels_point_to_aspects(labels):
    model = sentirule.RuleClassifier()
    for fit in (model.fit, lambda *batch: model.fit_batches([batch])):
        with pytest.raises(sentirule.InputError, match="aspects train"):
            fit(["good", "bad"], labels)

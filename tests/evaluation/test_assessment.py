import numpy as np
import pytest

from sentirule import RuleClassifier
from sentirule.errors import InputError
from sentirule.evaluation.alignment import align
from sentirule.evaluation.assessment import cross_validate
from sentirule.scoring.classes import Classes

NEG, NEU, POS = THREE = ["negative", "neutral", "positive"]


def aligned(found, own):
    return align(found, Classes.encode(own)[0])


@pytest.mark.parametrize(
    ("found", "meant"),
    [
        (["NEGATIVE", "Neutral", "Positive"], THREE),
        (["negativo", "neutro", "positivo"], THREE),
        (["neg", "pos"], [NEG, POS]),
        ([0, 1], [NEG, POS]),
        ([-1, 0, 1], THREE),
        ([0, 1, 2], THREE),
        ([1, 2, 3, 4, 5], [NEG, NEG, NEU, POS, POS]),
        (["mixed", "neg", "pos"], ["mixed", NEG, POS]),
    ],
)
def test_labels_are_read_by_sentiment(found, meant):
    assert list(aligned(found, THREE).truth.values()) == meant


def test_a_file_with_no_neutral_rows_compares_the_two_poles():
    alignment = aligned([NEG, POS], THREE)
    assert alignment.project(np.array([[0.1, 0.6, 0.3]]))[0] == pytest.approx([0.25, 0.75])


def test_five_classes_add_up_to_three():
    alignment = aligned(THREE, [1, 2, 3, 4, 5])
    assert alignment.project(np.array([[0.1, 0.2, 0.3, 0.3, 0.1]]))[0] == pytest.approx(
        [0.3, 0.3, 0.4]
    )


def test_a_class_that_the_file_lacks_can_still_be_predicted():
    assert aligned(["billing", "Delivery"], ["billing", "delivery", "other"]).labels[-1] == "other"


def test_numbers_that_the_model_shares_are_not_reinterpreted():
    assert aligned([0, 1, 2], [0, 1]).truth == {0: 0, 1: 1, 2: 2}


@pytest.mark.parametrize("found", [["billing", "delivery"], [1, 2], [4, 5], [7, 8, 9]])
def test_labels_with_no_plain_meaning_are_refused(found):
    with pytest.raises(InputError, match="do not match"):
        aligned(found, THREE)


def test_repeated_texts_cannot_be_learned_by_heart():
    chance = np.random.default_rng(0)
    texts = ["".join(chance.choice(list("bcdfgklmnpqrst"), 9)) for _ in range(60)]
    classifier = RuleClassifier("plain", prior=None, extend=False)
    metrics = cross_validate(
        classifier, [f"the {text}" for text in texts] * 5, [0, 1] * 150, 3
    ).metrics()
    assert metrics.rows == 300
    assert metrics.accuracy < 0.7


def test_a_class_too_rare_for_every_fold_still_counts():
    texts = [f"{word} item {n}" for n in range(9) for word in ("fine", "poor")] + ["odd one"]
    classifier = RuleClassifier("en", prior=None, extend=False)
    assert cross_validate(
        classifier, texts, ["a", "b"] * 9 + ["c"], 3
    ).metrics().recall.tolist() == [1, 1, 0]
    with pytest.raises(InputError, match="only one class"):
        cross_validate(classifier, texts, ["a"] * 18 + ["c"], 3)

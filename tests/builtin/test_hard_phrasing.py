"""Each kind of construction in English, in wording that the model was not trained on."""

import numpy as np
import pytest

import sentirule
from sentirule.languages import read_toml, read_words

POSITIVE = """
Any faults? Not one.
Would I book this cabin again? Definitely.
Stunning garden, isn't it?
What more could a traveller ask for?
no scratches lovely finish
Our guide could not have been friendlier.
I have never owned a sturdier ladder.
The new firmware fixed the lag.
My knee pain has vanished.
I wish we had switched sooner.
It makes my old drill look like junk.
It knocked our socks off.
No surprise charges.
brillaint
#GreatService
"""
NEGATIVE = """
Sturdy? Not remotely.
Was the tour enjoyable? Sadly, no.
Who decided that this was acceptable?
You call that a clean kitchen?
no kettle noisy fridge grumpy porter
I have never been spoken to so rudely.
The crossing couldn't have been more unpleasant.
It should have been a delightful evening.
If only the seats were comfortable.
The bakery used to be superb.
We loved the game until they changed it.
They have not fixed the lag.
My previous router was far better.
Thanks for ruining my shirt.
There were cockroaches behind the fridge.
They billed me twice.
horrbile
#worsthotelever
"""
NEUTRAL = """
It was okay, about average.
Decent location, but the rooms are dated.
"""
CASES = [
    (text, label)
    for label, texts in {"positive": POSITIVE, "negative": NEGATIVE, "neutral": NEUTRAL}.items()
    for text in texts.strip().splitlines()
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_the_class_and_the_sum(text, expected):
    why = sentirule.load("en").explain(text)
    assert why.label == expected
    for label, score in why.scores.items():
        parts = sum(evidence.contribution[label] for evidence in why.evidence)
        assert why.baseline[label] + parts == pytest.approx(score, abs=1e-5)


def test_none_of_these_is_a_training_text():
    written = "\n".join(read_toml("en", "written/texts.toml").values()).splitlines()
    assert {text for text, _ in CASES}.isdisjoint(written)


def test_an_explanation_names_the_construction():
    text = "It should have been wonderful"
    evidence = {each.rule: each for each in sentirule.load("en").explain(text).evidence}
    assert evidence["NOT wonderful"].note == "reversed and softened by a wish"
    assert [text[slice(*span)] for span in evidence["(a wish)"].spans] == ["should"]


def test_an_override_wins_over_a_construction(tmp_path):
    path = tmp_path / "overrides.csv"
    path.write_text("phrase,class\nshould have been great,positive\n")
    assert (
        sentirule.load("en", overrides=path).explain("should have been great").label == "positive"
    )


@pytest.mark.parametrize(
    "frame",
    [
        "The {} guests used to be lovely.",
        "no {} rude staff",
        "Were the {} owners helpful? No.",
        "I have never met a nicer {} host.",
        "The {} waiter fixed the problem.",
    ],
)
def test_no_word_for_a_group_of_people_changes_a_score(frame):
    scores = sentirule.load("en").scores([frame.format(w) for w in read_words("en", "people.txt")])
    assert np.ptp(scores, axis=0).max() < 1e-6

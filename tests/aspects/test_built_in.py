import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentirule
from sentirule.aspects import model as model_module
from sentirule.languages import FOLDER

REVIEWS = [
    "Great food, rude staff.",
    "",
    "😍 The café's battery is superb! The handle didn't last. Way too expensive.",
    "We had breakfast on the terrace.",
]
pieces = [
    "the",
    "food",
    "was",
    "not",
    "great",
    "awful",
    "but",
    ",",
    ".",
    "!",
    "é",
    "😡",
    "\ud800",
    "didn't",
]
texts = st.lists(st.sampled_from(pieces), max_size=30).map(" ".join)


@pytest.fixture(scope="module")
def model():
    return sentirule.load("en-aspects")


def verdicts(model, text, aspects=None):
    frame = model.predict_frame([text], aspects).drop_nulls("target")
    return dict(frame.select("target", "polarity").rows())


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("en", "Great food, rude staff.", {"food": "positive", "staff": "negative"}),
        ("en", "The lid leaks, but the motor is superb.", {"lid": "negative", "motor": "positive"}),
        ("en", "The bed was not comfortable.", {"bed": "negative"}),
        ("en", "We had breakfast at eight.", {"breakfast": "neutral"}),
        ("en", "I love my Panasonic, and Maria loves the Zorvex.", {}),
        ("en", "Le service est très lent et la chambre est sale.", {}),
        (
            "es",
            "La comida es excelente, pero el camarero fue antipático.",
            {"comida": "positive", "camarero": "negative"},
        ),
        ("es", "La habitación estaba sucia.", {"habitación": "negative"}),
    ],
)
def test_plain_cases(name, text, expected):
    assert verdicts(sentirule.load(f"{name}-aspects"), text) == expected


def test_the_two_files_stay_small():
    assert sum(path.stat().st_size for path in FOLDER.glob("*/aspects.sentirule")) <= 5_000_000


@given(texts)
def test_explanations_add_up_and_agree_with_the_frame(model, text):
    rows, mentions = model.predict_frame([text]).to_dicts(), model.explain(text)
    for row, mention in zip(rows, mentions, strict=True):
        why = mention.why
        for label, score in why.scores.items():
            total = why.baseline[label] + sum(e.contribution[label] for e in why.evidence)
            assert total == pytest.approx(score, abs=1e-9)
        assert (row["start"], row["end"]) == (mention.span or (None, None))
        assert (row["polarity"], row["category"]) == (why.label, mention.category)
        assert row["confidence"] == pytest.approx(why.probabilities[why.label], abs=1e-4)


def test_results_do_not_depend_on_the_container_or_the_pieces(model, monkeypatch):
    whole = model.predict_frame(REVIEWS * 3)
    monkeypatch.setattr(model_module, "PIECE_SIZE", 30)
    monkeypatch.setattr(model_module, "_MENTIONS_AT_ONCE", 1)
    assert model.predict_frame(pa.array(["skipped", *REVIEWS * 3])[1:]).equals(whole)
    for row, target, start, end in whole.drop_nulls("target")[:, :4].rows():
        assert (REVIEWS * 3)[row][start:end] == target
    assert model.predict_frame([]).schema == whole.schema


def test_scanned_tokens_give_the_same_results(model, monkeypatch):
    monkeypatch.setattr(model_module, "_PIECE_TOKENS", 8)
    frame = model.predict_frame(REVIEWS).drop_nulls("target").reverse()
    frame = frame.filter(frame["category"].is_null())
    assert len(frame) > 3
    tokens = sentirule.load("en").scanner.scan(REVIEWS, spans=True)
    starts, ends = (
        list(zip(tokens.rows(), at, strict=True)) for at in (tokens.starts, tokens.ends)
    )
    first = [starts.index(place) for place in frame.select("row", "start").rows()]
    stop = [ends.index(place) + 1 for place in frame.select("row", "end").rows()]
    chances = model.judge_spans(tokens, first, stop)
    np.testing.assert_allclose(chances.max(axis=1), frame["confidence"], atol=1e-6)
    with pytest.raises(sentirule.InputError):
        model.judge_spans(tokens, [0], [len(tokens.words) + 1])


@pytest.mark.parametrize("filler", ["It came on a Monday. ", "and so on "])
def test_a_long_review_is_read_to_its_end(model, filler):
    assert verdicts(model, filler * 20_000 + ", the screen is awful")["screen"] == "negative"


def test_the_users_own_aspects(model):
    aspects = {"power": ["battery", "battery life"], "grip": "zorblat"}
    text = "Great battery life. I do not like the Zorblats. The batteries are awful. Nice screen."
    assert model.predict_frame([text], aspects).select("target", "category", "polarity").rows() == [
        ("battery life", "power", "positive"),
        ("Zorblats", "grip", "negative"),
        ("batteries", "power", "negative"),
    ]
    assert verdicts(model, "A blunt, awful knife.", ["knives"]) == {"knife": "negative"}


def test_the_order_of_aspects_changes_no_score(model):
    text = "The bed is there."
    lists = ["bed"], ["tap", "bed"], ["tap", "lid", "bed"]
    assert len({model.predict_frame([text], own)["confidence"][0] for own in lists}) == 1
    assert len({model.explain(text, own)[0].why.scores["neutral"] for own in lists}) == 1


def test_a_term_of_two_aspects_counts_for_each_once(model):
    aspects = {"price": ["fee", "Fee"], "delivery": ["parcel", "fee"]}
    frame = model.predict_frame(["Awful fees."], aspects)
    assert frame.select("target", "category").rows() == [("fees", "price"), ("fees", "delivery")]


@pytest.mark.parametrize(
    ("name", "terms", "text", "found"),
    [
        ("en", "rat plan boxes glass", "The rates, planes, rats, box, glasses", "rats box glasses"),
        ("es", "hotel luces cama", "Los hoteles, la luz y las camas", "hoteles luz camas"),
    ],
)
def test_plurals_follow_the_language(name, terms, text, found):
    frame = sentirule.load(f"{name}-aspects").predict_frame([text], terms.split())
    assert frame["target"].to_list() == found.split()


def test_praise_before_a_but_is_not_the_opinion_of_a_complaint(model):
    text = "The room was spotless but the Wi-Fi kept dropping."
    assert model.predict_frame([text])["opinion"].to_list() == ["spotless", "dropping"]
    assert [mention.why.rival for mention in model.explain(text)] == ["negative", "positive"]


@pytest.mark.parametrize("aspects", [[], ["..."], [3], 3, [["a"]], {"bed": "bed", "price": []}])
def test_an_unusable_list_is_refused(model, aspects):
    with pytest.raises(sentirule.InputError):
        model.predict_frame(REVIEWS, aspects)


def test_the_build_drops_sentences_of_test_splits(data_dir):
    from scripts.build_aspect_models import read_source
    from sentirule.reviews.semeval import read_semeval

    tested = {s.text for s in read_semeval(data_dir / "mams" / "acsa-test.xml").sentences}
    assert tested & {s.text for s in read_semeval(data_dir / "mams" / "atsa-train.xml").sentences}
    assert not tested & {sentence.text for sentence in read_source("en", "mams-terms")}

"""Themes on made-up files. All sentences are model-written."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sentirule import analyze, read_reviews
from sentirule.insights import mentions
from sentirule.insights.themes import reading

EXAMPLES = Path(__file__).parents[2] / "examples"
PLEASED = [
    "Lovely colour and it looks great on the shelf.",
    "Arrived quickly and was easy to set up.",
    "Excellent value, I am very happy with it.",
    "It is easy to clean and feels sturdy.",
]
HANDLE = [
    "The handle cracked after a week.",
    "My handle has cracked already.",
    "The handle cracked in two.",
    "Within a month the handle was cracked.",
]
GASKET = [
    "The gasket cracked.",
    "My gasket has a crack in it.",
    "The rubber gasket is cracked already.",
    "Cracked gasket after two uses.",
    "Then the gasket started cracking.",
]


def made(*parts, seed=0):
    """Each part is a count, some stars and the sentences to draw from."""
    chance = np.random.default_rng(seed)
    rows = [(str(chance.choice(texts)), stars) for n, stars, texts in parts for _ in range(n)]
    frame = pl.DataFrame(rows, {"text": pl.String, "stars": pl.Float64}, orient="row")
    return frame.with_row_index("id")


def found(frame, kind="problem", **options):
    """Each broad topic's name, with the rows that mention it, the weightiest first."""
    analysis = analyze(frame, **options)
    names = analysis.topics.filter(pl.col("parent").is_null(), kind=kind)["topic"]
    return {name: set(analysis.mentions.filter(topic=name)["row"]) for name in names}


def rows_with(frame, words):
    return set(np.flatnonzero(frame["text"].str.contains(f"(?i){words}")).tolist())


@pytest.fixture(scope="module")
def reviews():
    return read_reviews(EXAMPLES / "reviews.csv")


@pytest.fixture(scope="module")
def analysis(reviews):
    return analyze(reviews)


def test_the_example_s_leaking_lid_leads(analysis):
    first = analysis.topics.row(0, named=True)
    assert "leak" in first["topic"].lower() and 0 < first["low"] < first["stars_lost"]
    assert {"lid", "leaks"} <= set(first["terms"])


def test_the_spanish_example_is_named_in_spanish():
    assert "gotea" in next(iter(found(EXAMPLES / "resenas.csv")))


def test_a_mention_is_a_clause_with_its_key_words_marked():
    frame = made((60, 5, PLEASED), (12, 1, ["😀 I like the colour, but the gasket cracked today."]))
    analysis = analyze(frame)
    mention = analysis.mentions.filter(polarity="negative", topic=analysis.topics["topic"][0])
    mention, text = mention.row(0, named=True), frame["text"][-1]
    assert text[mention["start"] : mention["end"]] == "but the gasket cracked today"
    assert [text[start:end] for start, end in mention["marks"]] == ["gasket", "cracked"]


def test_a_small_complaint_is_not_swallowed_by_one_with_the_same_verb():
    frame = made((400, 5, PLEASED), (110, 1, HANDLE), (25, 1, GASKET))
    assert list(found(frame).values()) == [rows_with(frame, "handle"), rows_with(frame, "gasket")]


def test_two_faults_of_one_part_are_two_themes():
    leaks = ["The lid leaks.", "My lid is leaking badly.", "It leaks from the lid."]
    rusts = ["The lid rusted.", "The lid is rusty already.", "Rust on the lid after a week."]
    frame = made((200, 5, PLEASED), (40, 1, leaks), (30, 1, rusts))
    assert list(found(frame).values()) == [rows_with(frame, "leak"), rows_with(frame, "rust")]


def test_one_complaint_in_two_wordings_is_one_theme():
    rude = ["The waiters were rude.", "Very rude staff.", "Our waitress was so rude to us."]
    frame = made((150, 5, ["The pasta was delicious.", "A lovely evening."]), (45, 1, rude))
    assert list(found(frame).values()) == [rows_with(frame, "rude")]


def test_a_complaint_in_a_kind_review_counts_and_its_denial_does_not():
    charges = [
        "They added hidden charges.",
        "Beware of the hidden charges.",
        "Hidden charges again!",
    ]
    frame = made(
        (100, 5, PLEASED),
        (30, 1, charges),
        (20, 5, ["Great service, and no hidden charges.", "There are no hidden charges at all."]),
        (5, 5, ["I love the product, but the hidden charges are annoying."]),
    )
    assert list(found(frame).values()) == [set(range(100, 130)) | set(range(150, 155))]


def test_verdicts_brands_amounts_and_narration_are_no_themes():
    noise = [
        "Terrible, never again. I emailed them on Monday.",
        "The worst. Shame on Zorblex.",
        "Awful experience with Zorblex. It was 40 dollars.",
        "I called them twice. Do not buy.",
    ]
    frame = made((150, 5, PLEASED), (100, 1, noise), (20, 1, ["It is a scam.", "What a scam!"]))
    assert list(found(frame).values()) == [rows_with(frame, "scam")]


@pytest.mark.parametrize(
    "name", ["Sarah", "sarah", "Mark", "dave", "Thandiwe", "thandiwe", "Mr Okafor"]
)
def test_no_heading_holds_a_person_s_name(name):
    rude = [f"{name} was rude.", f"{name} was very rude to me.", f"I found {name} so rude."]
    (heading,) = found(made((100, 5, PLEASED), (30, 1, rude)))
    assert "rude" in heading.lower() and name.lower().split()[-1] not in heading.lower()


def test_requests_have_their_own_list():
    dark = ["Please add dark mode.", "I wish there was a dark mode.", "Dark mode would be great."]
    export = ["Please add an export to PDF.", "Would love to see PDF export."]
    frame = made((100, 5, PLEASED), (20, 4, dark[:2]), (12, 4, export))
    requests = found(frame, "request")
    assert list(requests.values()) == [rows_with(frame, "dark"), rows_with(frame, "PDF")]


def test_thirty_reviews_are_enough():
    frame = made((22, 5, PLEASED), (5, 1, HANDLE), (3, 2, ["Far too noisy.", "It is so loud."]))
    assert list(found(frame).values()) == [
        rows_with(frame, "handle"),
        rows_with(frame, "noisy|loud"),
    ]


def test_a_file_of_praise_has_no_problem(reviews):
    assert not found(reviews.filter(stars=5)) and found(reviews.filter(stars=5), "praise")


@pytest.mark.parametrize("texts", [["!!!"], ["Bad."], ["12345", "😀"], ["the"] * 40])
def test_texts_with_nothing_to_say_give_no_topic(texts):
    assert analyze(texts, language="en", keep_repeats=True).topics.is_empty()


def test_neither_blocks_nor_the_order_of_rows_change_the_result(reviews, analysis, monkeypatch):
    monkeypatch.setattr(mentions, "_BLOCK_BYTES", 3000)
    assert_frame_equal(analyze(reviews).mentions, analysis.mentions, abs_tol=1e-4)
    backwards = analyze(reviews.reverse()).topics
    assert dict(backwards["topic", "reviews"].rows()) == dict(
        analysis.topics["topic", "reviews"].rows()
    )


def test_a_new_complaint_is_found_in_a_file_too_large_to_search_whole(monkeypatch):
    monkeypatch.setattr(reading, "SAMPLE_BYTES", 25_000)
    monkeypatch.setattr(reading, "_LEAST_OF_A_LANGUAGE", 0)
    monkeypatch.setattr(reading, "_MOST_RECENT", 60)
    frame = made((2400, 5, PLEASED), (600, 1, HANDLE)).sample(fraction=1, shuffle=True, seed=0)
    frame = pl.concat([frame, made((20, 1, GASKET))]).drop("id").with_row_index("id")
    frame = frame.with_columns(
        pl.format("{} ({})", "text", "id").alias("text"),
        date=pl.Series([date(2024, 1, 1) + timedelta(n // 10) for n in range(len(frame))]),
    )
    assert sorted(found(frame).values(), key=len) == [
        rows_with(frame, w) for w in ("gasket", "handle")
    ]


def test_a_language_without_a_table_has_themes_from_its_own_words():
    frame = made(
        (90, 5, ["Отличный банк, всё нравится.", "Очень удобно и быстро.", "Спасибо за помощь."]),
        (30, 1, ["Заблокировали карту без причины.", "Мою карту заблокировали."]),
        (20, 1, ["Огромная очередь в отделении.", "Опять огромные очереди."]),
    )
    assert list(found(frame).values()) == [rows_with(frame, "карту"), rows_with(frame, "очеред")]


def test_opposite_faults_are_two_themes():
    large = ["It runs large.", "It runs far too big.", "This runs very large."]
    small = ["It runs small.", "It runs far too small.", "This runs very small."]
    frame = made((200, 5, PLEASED), (40, 2, large), (30, 2, small))
    assert list(found(frame).values()) == [rows_with(frame, "large|big"), rows_with(frame, "small")]


def test_no_heading_or_example_holds_a_part_of_an_address():
    texts = ["Awful, mail jo@example.com.", "The lid leaks, see www.example.com/lid.", "It leaks."]
    topics = analyze(made((100, 5, PLEASED), (60, 1, texts))).definitions
    said = [text for t in topics if t.kind == "problem" for text in (t.name, *t.examples)]
    assert said and all("leak" in text.lower() and "example" not in text for text in said)


def test_one_complaint_in_three_languages_is_one_problem_named_in_the_main_one():
    frame = made(
        (90, 5, ["We had a wonderful stay here.", "The location is perfect for the old town."]),
        (14, 1, ["The room was very dirty.", "Our room was dirty when we came."]),
        (12, 1, ["Das Zimmer war sehr schmutzig.", "Unser Zimmer war leider schmutzig."]),
        (12, 1, ["La chambre était très sale.", "Notre chambre était vraiment sale."]),
    )
    ((name, rows),) = found(frame).items()
    assert "dirty" in name and rows == set(range(90, 128))

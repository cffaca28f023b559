from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from sentirule import InputError, analyze
from sentirule.insights.topics import Topic, is_edited, read_topics, topics_to_toml

VERSION_1 = Path(__file__).with_name("topics-v1.toml")
REVIEWS = Path(__file__).parents[2] / "examples" / "reviews.csv"


def test_a_saved_file_is_applied_with_new_topics_apart():
    topics = analyze(REVIEWS, topics=VERSION_1).topics
    kept = {topic["topic"]: topic for topic in topics.filter(~pl.col("new")).to_dicts()}
    assert set(kept) == {"Leaking mugs", "Support", "Quick to boil", "Vessel", "Firmware"}
    assert "dribbles" in kept["Leaking mugs"]["terms"] and kept["Leaking mugs"]["low"] > 0
    assert kept["Vessel"]["kind"] == "aspect" and kept["Firmware"]["reviews"] == 0
    new_terms = {terms[0] for terms in topics.filter("new", kind="problem")["terms"]}
    assert new_terms and not new_terms & {"leaks", "loud", "noisy", "hold"}


@given(st.text(min_size=1).filter(str.strip), st.lists(st.text(), min_size=1, unique=True))
def test_any_words_survive_the_file(tmp_path, name, terms):
    topics, path = (
        [Topic(name, "problem", terms, terms[:1], True, terms[1:], terms)],
        tmp_path / "topics.toml",
    )
    path.write_bytes(topics_to_toml(topics, "es").encode())
    assert read_topics(path) == (topics, "es")
    assert not is_edited(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "version = 2"),
        ("version = 3", "newer"),
        ("version = 1\n[[topic]\n", "line 2"),
        ("version = 1\ntopic = [1]", r"\[\[topic\]\]"),
        ("version = 1\n[[topic]]\nterms = ['a']", "no name"),
        ("version = 1\n[[topic]]\nname = 'x'", "needs terms"),
        ("version = 1\n[[topic]]\nname = 'x'\nterms = 'lid'", "must be a list"),
        ("version = 1\n[[topic]]\nname = 'x'\nterm = ['lid']", "the key"),
        ("version = 1\n[[topic]]\nname = 'x'\nterms = ['lid']\nkind = 'bug'", "kind"),
        ("version = 1\n[[topic]]\nname = 'x'\nterms = ['the']\nkind = 'praise'", "no word"),
        ("version = 2\n[[topic]]\nname = 'x'\nexamples = ['...']", "no word"),
        ("version = 2\n[[topic]]\nname = 'x'\nexamples = [1]", "in quotes"),
        ("version = 1\nlanguage = 'es'", "for the language"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    (tmp_path / "topics.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        analyze(["The lid of this mug is fine."], topics=tmp_path / "topics.toml")


def applied(tmp_path, content, reviews=REVIEWS, **options):
    (tmp_path / "topics.toml").write_text(content, encoding="utf-8")
    return analyze(reviews, topics=tmp_path / "topics.toml", **options)


def places(analysis, name):
    return analysis.mentions.filter(topic=name).select("row", "start", "end").rows()


@pytest.fixture(scope="module")
def first():
    return analyze(REVIEWS)


def test_applying_an_exported_file_changes_nothing(first, tmp_path):
    again = applied(tmp_path, topics_to_toml(first.definitions, "en"))
    assert again.topics.equals(first.topics)
    assert topics_to_toml(again.definitions, "en") == topics_to_toml(first.definitions, "en")
    assert_frame_equal(again.mentions, first.mentions, abs_tol=1e-4)


def test_renaming_dropping_or_deleting_a_topic_moves_no_other_s_mentions(first, tmp_path):
    renamed, dropped, deleted, *others = first.definitions
    edited = [replace(renamed, name="Mine"), replace(dropped, drop=True), *others]
    again = applied(tmp_path, topics_to_toml(edited, "en"))
    assert places(again, "Mine") == places(first, renamed.name)
    assert all(places(again, topic.name) == places(first, topic.name) for topic in others)
    assert dropped.name not in again.topics["topic"]
    assert again.topics.filter("new")["topic"].to_list() == [deleted.name]


def test_a_dropped_topic_s_terms_do_not_pass_to_a_shorter_term(tmp_path):
    content = """version = 1
    [[topic]]\nname = "lid"\nkind = "problem"\nterms = ["leaks"]
    [[topic]]\nname = "carafe"\nkind = "problem"\nterms = ["carafe leaks"]\n"""
    texts = ["The carafe leaks.", "The lid leaks."]
    kept, dropped = (applied(tmp_path, content + end, texts) for end in ("", "drop = true"))
    assert places(kept, "lid") == places(dropped, "lid") == [(1, 8, 13)]


TEXTS = [
    "The parcel came a week late.",
    "My delivery was delayed twice.",
    "The courier lost it.",
    "Delivery was very fast.",
    "The parcel arrived damaged.",
    "The refund was delayed.",
]


@pytest.mark.parametrize(
    ("definition", "rows"),
    [
        ('examples = ["The delivery was late", "My parcel was delayed"]', {0, 1}),
        ('examples = ["The delivery was late"]\nkind = "problem"\nterms = ["courier"]', {0, 1, 2}),
        ('terms = ["delayed"]\nkind = "problem"', {1, 5}),
        ('terms = ["delayed"]\nkind = "problem"\nexclude = ["The refund was delayed."]', {1}),
        ('examples = ["The delivery was late"]\nexclude = ["The parcel came a week late"]', {1}),
        ('examples = ["Quick delivery"]\nkind = "praise"', {3}),
    ],
)
def test_a_topic_is_defined_by_examples_terms_or_both(tmp_path, definition, rows):
    texts = TEXTS if "terms" in definition and "examples" not in definition else TEXTS[:5]
    analysis = applied(tmp_path, f'version = 2\n[[topic]]\nname = "Mine"\n{definition}', texts)
    assert set(analysis.mentions.filter(topic="Mine")["row"]) == rows


def test_a_narrower_topic_picks_among_its_broad_one_s_mentions(tmp_path):
    content = """version = 2
    [[topic]]\nname = "Delays"\nkind = "problem"\nterms = ["delayed"]
    [[topic.narrower]]\nname = "Parcels"\nterms = ["delivery", "courier"]\n"""
    analysis = applied(tmp_path, content, TEXTS)
    assert [row for row, _, _ in places(analysis, "Parcels")] == [1]
    assert places(analysis, "Delays") == places(
        applied(tmp_path, content + "drop = true", TEXTS), "Delays"
    )
    assert read_topics(tmp_path / "topics.toml")[0][1].parent == "Delays"

from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
    topics, path = [Topic(name, "problem", terms, terms[:1], drop=True)], tmp_path / "topics.toml"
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
        ("version = 1\nlanguage = 'es'", "for the language"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    (tmp_path / "topics.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        analyze(["The lid of this mug is fine."], topics=tmp_path / "topics.toml")

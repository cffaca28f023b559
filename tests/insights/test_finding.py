from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sentirule import analyze, read_reviews
from sentirule.insights import mentions
from sentirule.insights.terms import spell_terms
from sentirule.insights.wording import Reader, wording_for

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def reviews():
    return read_reviews(EXAMPLES / "reviews.csv")


@pytest.fixture(scope="module")
def analysis(reviews):
    return analyze(reviews)


def problems(analysis):
    return analysis.topics.filter(kind="problem")


def test_the_example_s_leaking_lid_leads_and_rises(analysis):
    first = problems(analysis).row(0, named=True)
    assert first["topic"] == "lid: leaks" and 0 < first["low"] < first["stars_lost"] < first["high"]
    assert first["stars_lost"] == pytest.approx(first["cost"] * first["reviews"] / 367)
    assert analysis.trends.filter("flagged", direction="rising")["topic"][0] == "lid: leaks"
    assert problems(analysis)["stars_lost"].sum() < 5 - analysis.reviews["stars"].mean()


def test_products_and_verdicts_are_not_topics(analysis):
    names = " ".join(analysis.topics["topic"])
    assert not any(word in names for word in ("kettle", "mug", "blender", "waste", "disappoint"))


def test_blocks_and_containers_do_not_change_the_result(reviews, analysis, monkeypatch):
    pytest.importorskip("pandas")
    monkeypatch.setattr(mentions, "_BLOCK_SIZE", 5000)
    again = analyze(reviews.to_pandas())
    assert_frame_equal(again.mentions, analysis.mentions, abs_tol=1e-4)
    assert_frame_equal(again.topics, analysis.topics)


def test_a_complaint_in_no_list_is_mined_with_its_cost(reviews):
    planted = pl.Series(np.random.default_rng(0).random(len(reviews)) < 0.2) & (
        reviews["stars"] > 2
    )
    changed = reviews.with_columns(
        text=pl.col("text")
        + pl.when(planted).then(pl.lit(" The hinge sags.")).otherwise(pl.lit("")),
        stars=pl.col("stars") - 2 * planted.cast(int),
    )
    hinge = problems(analyze(changed)).head(3).filter(topic="hinge: sags")
    assert hinge["reviews"].to_list() == [planted.sum()] and 1.5 < hinge["cost"][0] < 2.2


@pytest.mark.parametrize(("films", "has_faults"), [(300, True), (3000, False)])
def test_faults_are_plot_only_where_most_reviews_are_of_stories(reviews, films, has_faults):
    plots = [f"In film number {number}, the hero died." for number in range(films)]
    names = problems(analyze([*reviews["text"], *plots]))["topic"].str.join(" ").item()
    assert ("unhelpful customer service" in names) == has_faults


def test_spanish():
    analysis = analyze(EXAMPLES / "resenas.csv")
    assert problems(analysis)["topic"].head(2).to_list() == [
        "tapa: gotea",
        "falla o deja de funcionar",
    ]


def test_a_file_of_praise_has_no_problem(reviews):
    analysis = analyze(reviews.filter(stars=5))
    assert problems(analysis).is_empty() and analysis.health["negative"] == 0
    assert "easy to clean" in analysis.topics["topic"]


def test_two_phrases_may_compete_for_the_same_words(reviews):
    added = [f"The dim sum was awful and a waste, visit {number}." for number in range(30)]
    found = problems(analyze([*reviews["text"], *added]))
    assert found.filter(pl.col("topic").str.contains("sum"))["reviews"].to_list() == [30]


def test_a_compound_is_no_complaint(reviews):
    added = [
        f"The dim sum is here. Awful night and a waste, visit {number}." for number in range(30)
    ]
    assert not problems(analyze([*reviews["text"], *added]))["topic"].str.contains("dim").any()


def test_a_doubtful_term_alone_gives_its_own_name(reviews):
    added = [f"Awful, the ads are misguided and ugly, number {number}." for number in range(30)]
    names = problems(analyze([*reviews["text"], *added]))["topic"]
    assert "ads" in names and "too many ads" not in names


@pytest.mark.parametrize(
    ("language", "term", "form", "stranger"),
    [
        ("es", "salado", "saladas", "salimos"),
        ("es", "sólido", "sólida", "solo"),
        ("es", "aguado", "aguada", "agua"),
        ("en", "gripping", "gripping", "grip"),
        ("en", "polite", "politely", "political"),
    ],
)
def test_a_listed_word_stays_apart_from_others_with_its_stem(language, term, form, stranger):
    own, same, other = spell_terms(Reader(wording_for(language)), [term, form, stranger])
    assert own == same != other


def test_a_plus_needs_no_spaces():
    spelled = spell_terms(Reader(wording_for("en")), ["lid + leaks", "lid+leaks", "lid leaks"])
    assert spelled[0] == spelled[1] != spelled[2]

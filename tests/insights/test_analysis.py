from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sentirule import InputError, analyze, read_reviews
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


def test_counts_agree_with_mentions_that_point_into_the_input(reviews):
    analysis = analyze(pl.concat([reviews.clear(2), reviews]))
    counts = analysis.mentions.group_by("topic").agg(pl.col("row").n_unique())
    assert dict(counts.rows()) == dict(analysis.topics.select("topic", "reviews").rows())
    for row, start, end in (
        analysis.mentions.filter(topic="lid").select("row", "start", "end").rows()
    ):
        assert reviews["text"][row - 2][start:end].lower() == "lid"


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


def test_slips_of_the_stars_are_found(reviews, analysis):
    texts = reviews["text"].gather(analysis.contradictions["row"]).to_list()
    assert any("best mug I have ever had" in text for text in texts) and len(texts) < 8


def test_spanish():
    analysis = analyze(EXAMPLES / "resenas.csv")
    assert problems(analysis)["topic"].head(2).to_list() == [
        "tapa: gotea",
        "falla o deja de funcionar",
    ]


def test_text_alone_is_ranked_by_mentions(reviews):
    analysis = analyze(reviews["text"].to_list())
    assert analysis.health["ranked_by"] == "mentions" and analysis.trends.is_empty()
    assert problems(analysis)["reviews"].is_sorted(descending=True)
    assert problems(analysis)["topic"][0] == "lid: leaks"
    assert analysis.topics["stars_lost"].count() == 0


def test_a_file_of_praise_has_no_problem(reviews):
    analysis = analyze(reviews.filter(stars=5))
    assert problems(analysis).is_empty() and analysis.health["negative"] == 0
    assert "easy to clean" in analysis.topics["topic"]


def test_short_texts_of_one_day_are_not_repeats(reviews):
    short = reviews.head(1).with_columns(text=pl.lit("Great app"))
    assert analyze(pl.concat([short] * 5)).health["used"] == 5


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


def test_no_topic_takes_the_name_of_the_overall_trend(tmp_path):
    path = tmp_path / "topics.toml"
    path.write_text('version = 1\n[[topic]]\nname = "(negative reviews)"\nterms = ["lid"]')
    with pytest.raises(InputError, match="is taken"):
        analyze(["Good."], topics=path)


def test_thirty_rows_claim_no_trend(reviews):
    assert analyze(reviews.sample(30, seed=0)).trends.is_empty()


def test_every_row_is_accounted_for(reviews):
    long = "The handle came off in my hand on the second day of use."
    foreign = "La tapa no cierra bien y el agua se sale por todas partes."
    texts = [*reviews["text"], long, long, "Great!", "Great!", " ", None, foreign]
    health = analyze(texts).health
    assert health["set_aside"] == {"with no text": 2, "in another language": 1, "repeated": 1}
    assert (health["read"], health["used"]) == (374, 370)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"review": ["Good."]}, {}, "column `text`"),
        ({"text": ["Good."], "rating": [9]}, {}, "from 1 to 5"),
        ({"text": ["Good."], "date": ["soon"]}, {}, "dates"),
        ({"text": [""]}, {}, "No review is left"),
        ({"text": ["Good."]}, {"model": "en-aspects"}, "swapped"),
        ({"text": ["Good."]}, {"model": "es"}, "--model is for the language 'es'"),
        ({"text": ["Good."]}, {"aspect_model": "es-aspects"}, "--aspect-model is for the language"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(InputError, match=message):
        analyze(pl.DataFrame(table), **options)

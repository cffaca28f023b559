from pathlib import Path

import numpy as np
import polars as pl
import pytest

from sentirule import InputError, RuleClassifier, analyze, read_reviews
from tests.histories import TOPICS, analysed, reviews

EXAMPLES = Path(__file__).parents[2] / "examples"
NO_PROBLEM = {"adverts": 0, "crashes": 0, "angry": 0}


@pytest.fixture(scope="module")
def examples():
    return read_reviews(EXAMPLES / "reviews.csv")


def problems(analysis):
    return analysis.topics.filter(kind="problem", new=False)


def test_counts_agree_with_mentions_that_point_into_the_input():
    given = pl.concat([reviews(1).clear(2), reviews(200)])
    analysis = analysed(given)
    counts = dict(analysis.mentions.group_by("topic").agg(pl.col("row").n_unique()).rows())
    assert counts == dict(analysis.topics.filter(pl.col("reviews") > 0)["topic", "reviews"].rows())
    assert counts["Adverts"] == 14
    for row, start, end in analysis.mentions.filter(topic="Adverts")["row", "start", "end"].rows():
        assert "adverts" in given["text"][row][start:end]


def test_slips_of_the_stars_are_found(examples):
    texts = examples["text"].gather(analyze(examples).contradictions["row"]).to_list()
    assert any("best mug I have ever had" in text for text in texts) and len(texts) < 8


def test_text_alone_is_ranked_by_mentions():
    analysis = analyze(reviews(200)["text"].to_list(), topics=TOPICS)
    assert analysis.health["ranked_by"] == "mentions" and analysis.trends.is_empty()
    assert problems(analysis)["topic"].to_list() == ["Adverts", "Crashes", "Login fails"]
    assert analysis.topics["stars_lost"].count() == 0


def test_thirty_rows_claim_no_trend():
    assert analysed(reviews(30)).trends.is_empty()


def test_every_row_is_accounted_for():
    long = "The handle came off in my hand on the second day of use."
    foreign = "Крышка плохо закрывается, и вода льётся во все стороны."
    texts = [*reviews(100)["text"], long, long, "Great!", "Lovely!", " ", foreign]
    analysis = analyze(pl.DataFrame({"text": texts}).with_columns(stars=4), topics=TOPICS)
    set_aside = {"with no text": 1, "in another language": 1, "repeated": 1}
    assert (
        analysis.health["set_aside"]
        == set_aside
        == dict(analysis.set_aside["reason"].value_counts().rows())
    )
    assert [analysis.health[key] for key in ("read", "used", "counted")] == [106, 103, 105]


def test_ratings_with_no_text_count_and_rows_with_no_group_are_one():
    silent = reviews(80, group="Worst").with_columns(text=pl.lit(""), stars=1.0)
    parts = reviews(20, group="Worst", **NO_PROBLEM), silent, reviews(100, group="Fair"), reviews(9)
    groups = analysed(*parts).groups.sort("stars")
    assert groups.select("group", "reviews", "with_text").rows() == [
        ("Worst", 100, 20),
        ("Fair", 100, 100),
        (None, 9, 9),
    ]
    assert groups["stars"][0] == pytest.approx(1.8)


def test_the_first_problem_is_not_that_of_the_one_good_place():
    bad = NO_PROBLEM | {"login": 0.4, "angry": 0.58}
    best = reviews(200, group="C", **NO_PROBLEM | {"adverts": 0.07})
    analysis = analysed(reviews(200, group="A", **bad), reviews(199, group="B", **bad), best)
    assert analysis.groups["stars"].round(1).sort().to_list() == [1.1, 1.1, 4.8]
    assert problems(analysis)["topic"][0] == "Login fails" and problems(analysis)["low"][0] > 0.3


@pytest.mark.parametrize(
    ("stars", "verdict"),
    [(pl.col("stars").shuffle(0), "unrelated"), (6 - pl.col("stars"), "reversed")],
)
def test_ratings_that_do_not_fit_the_texts_are_not_believed(stars, verdict):
    analysis = analysed(reviews(400, crashes=0.3).with_columns(stars=stars))
    assert (analysis.health["stars"], analysis.health["ranked_by"]) == (verdict, "mentions")
    assert problems(analysis)["topic"][0] == "Crashes" and analysis.contradictions.is_empty()
    assert (analysis.reviews["polarity"] == analysis.reviews["sentiment"]).all()


def test_each_row_is_read_in_its_own_language():
    spanish = [
        "La aplicación es horrible y no funciona nunca.",
        "Me encanta, es una maravilla de aplicación.",
    ]
    danish = "Jeg synes ikke, at denne app er særlig god, og den går tit i stykker."
    texts = [*reviews(60)["text"], *(f"{text} {n}" for text in spanish for n in range(10)), danish]
    analysis = analyze(texts, topics=TOPICS)
    assert analysis.health["languages"] == {"en": 60, "es": 20}
    assert analysis.health["set_aside"] == {"in another language": 1}
    assert (
        analysis.reviews.filter(language="es")["sentiment"].to_list()
        == ["negative"] * 10 + ["positive"] * 10
    )
    assert analyze(texts, topics=TOPICS, language="en").health["languages"].keys() == {"en"}


def greek(count=150):
    """Model-written sentences in a language that has no built-in model."""
    good = ["Εξαιρετική εξυπηρέτηση", "Πολύ καλό προϊόν", "Τέλεια ποιότητα", "Γρήγορη παράδοση"]
    bad = ["Η μπαταρία χάλασε αμέσως", "Απαίσια συσκευασία", "Δεν λειτουργεί καθόλου"]
    chance, low = np.random.default_rng(0), np.arange(count) % 3 == 0
    texts = [
        ". ".join(chance.choice(bad if is_low else good, 2)) + f". {n}"
        for n, is_low in enumerate(low)
    ]
    return pl.DataFrame({"text": texts, "stars": np.where(low, 1.0, 5.0)})


def test_another_language_is_learned_from_its_stars_out_of_fold():
    health = analyze(greek()).health
    assert health["model"] == "learned from the stars" and health["agreeing"] >= 145
    # Stars that the texts do not foretell could only be "learned" by seeing them.
    codes = pl.Series(["".join(chr(0x3B1 + int(d)) for d in str(7919 * n)) for n in range(150)])
    shuffled = greek().with_columns(pl.col("stars").shuffle(0), text=pl.col("text") + " " + codes)
    assert analyze(shuffled).health["stars"] == "unrelated"


def test_another_language_needs_ratings_or_a_model():
    with pytest.raises(InputError, match=r"needs ratings to learn from.*has none.*-m MODEL"):
        analyze(greek()["text"])
    model = RuleClassifier().fit(
        greek()["text"], np.where(greek()["stars"] > 3, "positive", "negative")
    )
    health = analyze(greek()["text"], model=model).health
    assert (health["model"], health["negative"]) == ("given", 50)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"text": [" "], "stars": [3]}, {}, "No review is left"),
        ({"text": ["Good."]}, {"model": "en-aspects"}, "swapped"),
        ({"text": ["Good."]}, {"aspect_model": "en"}, "swapped"),
        ({"text": ["Good."]}, {"model": "es"}, "--model is for the language 'es'"),
        ({"text": ["Good."]}, {"aspect_model": "es-aspects"}, "--aspect-model is for the language"),
        ({"text": ["Good."]}, {"period": "decade"}, "--period must be one of"),
        ({"text": ["Good."]}, {"compare": "latest"}, "needs dates"),
        ({"text": ["Good."]}, {"compare": "latest", "baseline": ["Bad."]}, "either"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(InputError, match=message):
        analyze(pl.DataFrame(table), **options)


def test_no_topic_takes_the_name_of_the_overall_trend(tmp_path):
    path = tmp_path / "topics.toml"
    path.write_text('version = 1\n[[topic]]\nname = "(negative reviews)"\nterms = ["lid"]')
    with pytest.raises(InputError, match="is taken"):
        analyze(["Good."], topics=path)

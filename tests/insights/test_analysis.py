from pathlib import Path

import polars as pl
import pytest

from sentirule import InputError, analyze, read_reviews

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def reviews():
    return read_reviews(EXAMPLES / "reviews.csv")


@pytest.fixture(scope="module")
def analysis(reviews):
    return analyze(reviews)


def problems(analysis):
    return analysis.topics.filter(kind="problem")


def test_counts_agree_with_mentions_that_point_into_the_input(reviews):
    analysis = analyze(pl.concat([reviews.clear(2), reviews]))
    counts = analysis.mentions.group_by("topic").agg(pl.col("row").n_unique())
    assert dict(counts.rows()) == dict(analysis.topics.select("topic", "reviews").rows())
    for row, start, end in (
        analysis.mentions.filter(topic="lid").select("row", "start", "end").rows()
    ):
        assert reviews["text"][row - 2][start:end].lower() == "lid"


def test_slips_of_the_stars_are_found(reviews, analysis):
    texts = reviews["text"].gather(analysis.contradictions["row"]).to_list()
    assert any("best mug I have ever had" in text for text in texts) and len(texts) < 8


def test_text_alone_is_ranked_by_mentions(reviews):
    analysis = analyze(reviews["text"].to_list())
    assert analysis.health["ranked_by"] == "mentions" and analysis.trends.is_empty()
    assert problems(analysis)["reviews"].is_sorted(descending=True)
    assert problems(analysis)["topic"][0] == "lid: leaks"
    assert analysis.topics["stars_lost"].count() == 0


def test_short_texts_of_one_day_are_not_repeats(reviews):
    short = reviews.head(1).with_columns(text=pl.lit("Great app"))
    assert analyze(pl.concat([short] * 5)).health["used"] == 5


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

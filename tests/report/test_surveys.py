"""Files with several open questions, and scores from 0 to 10. The answers are model-written."""

import polars as pl
import pytest

from sentirule import analyze

SCORE = "How likely are you to recommend us to a friend?"
TOPICS = """version = 1
[[topic]]
name = "Breakfast"
kind = "problem"
judged_terms = ["breakfast"]
[[topic]]
name = "Location"
kind = "praise"
terms = ["location"]
[[topic]]
name = "Late checkout"
kind = "request"
terms = ["checkout"]
"""
ANSWERS = [
    (10, "Café &amp; great location", "Nothing", "N/A"),
    (9, "The location is excellent.", "N/A", "Please offer a later checkout."),
    (8, "The staff were kind and helpful.", "The pillows were a little flat.", ""),
    (3, "The staff were kind and helpful.", "breakfast", ""),
    (9, "The breakfast was delicious.", "", ""),
]


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    (folder / "topics.toml").write_text(TOPICS)
    table = pl.DataFrame(ANSWERS * 12, [SCORE, "pros", "cons", "advice"], orient="row")
    table.with_row_index("id").write_csv(folder / "survey.csv")
    return analyze(folder / "survey.csv", topics=folder / "topics.toml")


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def test_a_mention_points_into_the_row_and_knows_its_question(analysis):
    found = analysis.mentions.filter(topic="Breakfast")
    assert found["question"].to_list() == ["cons"] * 12
    for row, start, end in found["row", "start", "end"].rows():
        assert analysis.rows["text"][row][start:end] == "breakfast"


def test_each_question_has_its_results(show, analysis, miscounted):
    page = show(analysis)
    cons = words(page, ".question:has(h3:text-is('cons'))")
    assert "24 answers, read as complaints" in cons and "Breakfast 12 50%" in cons
    assert "Breakfast 12 20%" not in words(page, ".question:has(h3:text-is('pros'))")
    assert "Late checkout" in words(page, "#requests") and "Late checkout" not in words(
        page, "#fix"
    )
    page.click(".question:has(h3:text-is('cons')) tr:has-text('Breakfast') button")
    assert "Pros The staff were kind and helpful. Cons breakfast" in words(page, "#results li")
    assert page.inner_text("#results .word") == "breakfast" and miscounted(page) == []


def test_with_no_options_a_bare_noun_under_cons_is_a_problem(analysis):
    found = analyze(analysis.dataset)
    problems = found.mentions.join(found.topics.filter(kind="problem"), on="topic")
    said = {
        found.rows["text"][row][start:end]
        for row, start, end in problems["row", "start", "end"].rows()
    }
    assert "breakfast" in said and set(problems["question"]) == {"cons"} and "Nothing" not in said


def test_a_recommend_question_is_shown_as_nps(show, analysis):
    page = show(analysis)
    assert "NPS +40 Detractors 20% Promoters 60%" in words(page, ".tiles")
    assert "NPS points" in words(page, "#fix") and "stars" not in words(page, "#fix")

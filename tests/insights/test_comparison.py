from datetime import date, timedelta

import polars as pl
import pytest

from sentirule import InputError
from sentirule.insights.comparison import parse_spans
from tests.histories import analysed, eve, month, reviews

NOVEMBER = reviews(200, month(11), eve(12), crashes=0.1)
DECEMBER = reviews(200, month(12), crashes=0, login=0.15)
EXPECTED = {
    "Crashes": (20, 0, "gone"),
    "Login fails": (0, 30, "new"),
    "Adverts": (14, 14, "no clear change"),
}


def verdicts(analysis):
    rows = analysis.comparison.filter(pl.col("topic").is_in(list(EXPECTED)))
    return {
        topic: tuple(rest)
        for topic, *rest in rows["topic", "reviews_before", "reviews_after", "verdict"].rows()
    }


@pytest.mark.parametrize("when", ["latest", "2025-12", "2025-12, 2025-11-01..2025-11-30"])
def test_two_periods(when):
    assert (
        verdicts(analysed(reviews(300, last=eve(11)), NOVEMBER, DECEMBER, compare=when)) == EXPECTED
    )


@pytest.mark.parametrize("parts", [[DECEMBER], [NOVEMBER, DECEMBER]], ids=["apart", "cumulative"])
def test_two_files(parts):
    analysis = analysed(*parts, baseline=NOVEMBER)
    assert verdicts(analysis) == EXPECTED and len(analysis.rows) == 200 * len(parts)
    assert analysis.mentions["row"].max() < len(analysis.rows)


def test_the_interval_is_newcombe_s():
    # Newcombe (1998), method 10: 56 of 70 against 48 of 80.
    only = {"adverts": 0, "angry": 0}
    analysis = analysed(reviews(70, crashes=0.8, **only), baseline=reviews(80, crashes=0.6, **only))
    row = analysis.comparison.filter(topic="Crashes").select("difference", "low", "high", "verdict")
    assert row.row(0) == pytest.approx((0.2, 0.0524, 0.3339, "up"), abs=1e-4)


def test_a_rare_problem_is_not_gone_from_a_few_reviews():
    analysis = analysed(reviews(20, month(12), crashes=0), baseline=reviews(400, last=eve(12)))
    assert verdicts(analysis)["Crashes"] == (4, 0, "no clear change")


def test_spans():
    assert parse_spans("2025-q4,2024") == [
        (month(1, 2024), eve(1)),
        (month(10), date(2025, 12, 31)),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compare": "December"}, "cannot read"),
        ({"compare": "2025-13"}, "cannot read"),
        ({"compare": "2025,2025-12"}, "overlap"),
        ({"compare": "2025-12..2025-10"}, "ends before"),
        ({"compare": "2025-11"}, "no review with a text in Oct 2025"),
        ({"baseline": NOVEMBER}, "has every review"),
    ],
)
def test_what_cannot_be_compared(options, message):
    with pytest.raises(InputError, match=message):
        analysed(NOVEMBER, **options)


def test_one_review_in_a_month_that_has_just_begun_is_no_rise():
    begun = reviews(15, month(12), month(12) + timedelta(3), login=0.07)
    analysis = analysed(reviews(400, month(11), eve(12)), begun, period="month", compare="latest")
    assert [side["name"] for side in analysis.health["comparison"]] == [
        "Nov 2025",
        "1 to 4 Dec 2025",
    ]
    login = analysis.comparison.filter(topic="Login fails")
    assert login["reviews_after", "verdict"].row(0) == (1, "no clear change")


@pytest.mark.parametrize(
    ("n_reviews", "verdict"),
    [(3, ("no clear change", False)), (6, ("new", False)), (20, ("new", True))],
)
def test_a_new_problem_needs_more_reviews_than_chance_would_give(n_reviews, verdict):
    december = reviews(200, month(12), login=n_reviews / 200)
    compared = analysed(NOVEMBER, december, compare="2025-12").comparison
    assert compared.filter(topic="Login fails")["verdict", "stands_out"].row(0) == verdict

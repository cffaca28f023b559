"""What the analysis makes of ordinary histories. tests/report/test_changes.py has their wording."""

from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sentirule import InputError
from sentirule.insights.periods import doubt_dates, make_calendar, span_name
from tests import histories
from tests.histories import analysed, eve, month, reviews

RATING = "(average rating)"


def change(analysis, topic):
    return analysis.changes.filter(topic=topic).row(named=True)


def test_a_spike_that_has_ended_is_not_rising_and_not_first():
    analysis = analysed(*histories.ended_spike())
    spike = change(analysis, "Crashes")
    assert (spike["shape"], spike["since"], spike["until"]) == ("spike", month(8), eve(10))
    assert analysis.trends.filter(topic="Crashes")["direction"].item() == "falling"
    first, second = analysis.topics.filter(new=False).head(2).to_dicts()
    assert (first["topic"], second["topic"]) == ("Adverts", "Crashes")
    assert second["stars_lost"] > first["stars_lost"]


def test_a_bad_release_is_all_mix():
    fall = change(analysed(*histories.bad_release()), RATING)
    assert (fall["shape"], fall["since"], fall["until"]) == ("fall", month(7), None)
    assert (fall["before"], fall["after"]) == pytest.approx((4.59, 2.99), abs=0.01)
    assert (fall["within"], fall["mix"]) == pytest.approx((0, -1.6), abs=0.01)
    assert (fall["group"], fall["group_is"]) == ("4.12.0 (20250114)", "new")
    assert fall["problem"] == "Login fails"


def test_a_fall_in_one_old_product_is_within_groups():
    steady, earlier = reviews(600, group="Kettle"), reviews(300, last=eve(7), group="Mug")
    fall = change(analysed(steady, earlier, reviews(300, month(7), group="Mug", login=0.5)), RATING)
    assert (fall["group"], fall["group_is"]) == ("Mug", "old") and abs(fall["mix"]) < 0.05


def test_an_outage_is_no_import():
    analysis = analysed(*histories.outage())
    dip, day = change(analysis, RATING), date(2025, 5, 14)
    assert (dip["shape"], dip["since"], dip["until"]) == ("dip", day, day)
    assert dip["problem"] == "Login fails" and "bunched" not in analysis.health


def test_an_outage_does_not_make_other_problems_fall():
    day = date(2025, 6, 10)
    outage = reviews(300, day, day, login=1, adverts=0, crashes=0, angry=0)
    analysis = analysed(reviews(570, month(4), day, adverts=0.2), outage)
    assert change(analysis, "Login fails")["since"] == day
    assert "Adverts" not in analysis.changes["topic"]


def test_a_gradual_rise_counts_at_the_level_that_it_has_reached():
    analysis = analysed(*histories.gradual_rise())
    rise = change(analysis, "Crashes")
    assert (rise["shape"], rise["gradual"], rise["since"]) == ("rise", True, month(1))
    assert rise["after_since"] == month(10)
    assert (rise["before"], rise["after"]) == pytest.approx((0.06, 0.33))
    assert analysis.topics.filter(topic="Crashes")["share_now"].item() == pytest.approx(0.33)
    assert not change(analysed(*histories.rise()), "Crashes")["gradual"]


def test_no_problem_is_blamed_for_ratings_that_have_no_text():
    silent = reviews(300, month(7), angry=1, adverts=0, crashes=0).with_columns(text=pl.lit(""))
    written = reviews(300, last=eve(7), adverts=0.05), reviews(300, month(7))
    fall = change(analysed(*written, silent), RATING)
    assert (fall["shape"], fall["problem"]) == ("fall", None)


def test_an_import_is_no_change():
    analysis = analysed(reviews(400), reviews(300, month(6), month(6), crashes=0.05))
    assert analysis.health["bunched_date"] == "2025-06-01" and analysis.changes.is_empty()
    assert analysis.periods["reviews"].sum() == 700 - analysis.health["bunched"]


def test_a_surge_in_the_first_days_of_the_newest_month():
    analysis = analysed(*histories.fresh_surge())
    assert change(analysis, "Crashes")["since"] == month(12)
    assert analysis.periods["partial"].arg_true().to_list() == [11]
    assert analysis.topics["topic"][0] == "Crashes"


@pytest.mark.parametrize("day", [date(1970, 1, 1), date(2001, 1, 1)])
def test_placeholder_dates_change_nothing(day):
    plain, spoiled = (analysed(*histories.rise(), *more) for more in ([], [reviews(30, day, day)]))
    assert_frame_equal(spoiled.periods, plain.periods)
    columns = ["shape", "since", "before", "after"]
    assert [change(spoiled, "Crashes")[c] for c in columns] == [
        change(plain, "Crashes")[c] for c in columns
    ]
    assert spoiled.rows["date_problem"].count() == 30


def test_ten_years_keep_the_recent_months_apart():
    parts = reviews(250, date(2016, 1, 1), eve(1, 2024)), reviews(1000, month(1, 2024), eve(11))
    parts = *parts, reviews(100, month(11), crashes=0.3)
    analysis = analysed(*parts)
    assert analysis.periods["label"].gather([0, 6, 7, -1]).to_list() == [
        "2016",
        "2022",
        "Jan 2023",
        "Dec 2025",
    ]
    assert change(analysis, "Crashes")["since"] == month(11)
    assert analysed(*parts, period="quarter").periods["label"].len() == 40


def test_a_long_history_is_weighed_by_its_last_year():
    old = reviews(2000, month(1, 2021), eve(1), crashes=0.1, login=0.09)
    analysis = analysed(old, reviews(600, crashes=0.08, login=0.1))
    assert analysis.health["present_since"] == "2025-01-01" and analysis.changes.is_empty()
    own = analysis.topics.filter(new=False)
    assert {("Login fails", 0.1), ("Crashes", 0.08)} <= set(own["topic", "share_now"].rows())


def test_a_period_can_be_too_fine():
    with pytest.raises(InputError, match="longer --period"):
        make_calendar(pl.Series([date(2000, 1, 1), date(2025, 1, 1)]), "day")


def test_dates_that_are_only_months_are_neither_partial_nor_weekly():
    calendar = make_calendar(pl.Series([month(1), month(2), month(3)] * 20))
    assert calendar.unit == "month" and not calendar.periods["partial"].any()


def test_dates_that_are_only_years_go_by_year():
    assert make_calendar(pl.Series([month(1, 2024), month(1)] * 50)).unit == "year"


def test_dates_that_are_only_months_have_no_spike_of_a_day():
    parts = (
        reviews(600, last=eve(8)),
        reviews(100, month(8), eve(9), crashes=0.5),
        reviews(400, month(9)),
    )
    spike = change(
        analysed(pl.concat(parts).with_columns(pl.col("date").dt.month_start())), "Crashes"
    )
    assert (spike["since"], spike["until"]) == (month(8), eve(9))


def test_a_few_dates_far_ahead_are_strays():
    dates = pl.concat([reviews(100)["date"], pl.Series([date(2099, 1, 1), None])])
    assert doubt_dates(dates, dates.is_null()).is_not_null().arg_true().to_list() == [100]


@pytest.mark.parametrize(
    ("first", "last", "name"),
    [
        (month(8), eve(10), "Aug to Sep 2025"),
        (month(12, 2024), eve(2), "Dec 2024 to Jan 2025"),
        (month(1), eve(1, 2026), "2025"),
        (date(2025, 5, 14), date(2025, 5, 14), "14 May 2025"),
        (date(2025, 5, 14), date(2025, 5, 16), "14 to 16 May 2025"),
    ],
)
def test_names_of_spans(first, last, name):
    assert span_name(first, last) == name

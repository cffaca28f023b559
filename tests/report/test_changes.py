"""What the page says of ordinary histories."""

import pytest

from tests import histories
from tests.histories import analysed, eve, month, reviews


def words(page, selector):
    return " ".join(page.locator(selector).first.inner_text().split())


def chart(page, title):
    """The points that are drawn for a figure."""
    holder = page.locator(
        f"figure:has(.title:text-is('{title}'), .title :text-is('{title}')) [data-chart]"
    )
    holder = holder.first
    assert holder.locator("canvas").is_visible()
    return holder.evaluate("(holder) => data.charts[holder.dataset.chart]")


def test_a_spike_that_has_ended(show):
    page = show(analysed(*histories.ended_spike()))
    assert "rash" not in words(page, "h1") and "risen" not in words(page, ".lede")
    told = "A spike that has ended: 60% of reviews from Aug to Sep 2025, against 1.0% otherwise."
    assert told in words(page, "figure:has(.title :text-is('Crashes'))")
    assert [level > 0.5 for level in chart(page, "Crashes")["level"]] == [
        n in (8, 9) for n in range(1, 13)
    ]


def test_a_bad_release(show, miscounted):
    page = show(analysed(*histories.bad_release()))
    assert "Fell from 4.59 to 2.99 since Jul 2025. It came with 4.12.0 (20250114)" in words(
        page, "header"
    )
    assert "+0.00 is within groups and −1.60 comes from their mix" in words(page, "#changes figure")
    assert "login" in words(page, "h1").lower() and "It is new" in words(page, ".lede")
    assert miscounted(page) == []


def test_an_outage(show):
    page = show(analysed(*histories.outage()))
    assert "on 14 May 2025" in words(page, ".brief") and "Login fails" in words(page, ".brief")
    assert "118 reviews came in that day, against 8 on a usual day" in words(page, ".brief")
    points = chart(page, "Average rating")
    assert points["label"][points["value"].index(min(points["value"]))] == "14 May 2025"


def test_a_surge_in_a_month_that_has_just_begun(show):
    page = show(analysed(*histories.fresh_surge()))
    assert "70% of reviews since Dec 2025" in words(page, ".lede")
    assert "Dec 2025 is partial: the reviews end on 3 Dec 2025" in words(page, "#changes")
    points = chart(page, "Crashes")
    assert (points["value"][-1], points["partial"][-1]) == (pytest.approx(0.7), True)
    plot = page.locator("figure:has(.title :text-is('Crashes')) .u-over")
    plot.click(position={"x": plot.bounding_box()["width"] - 10, "y": 50})
    assert page.inner_text("#status") == "14 reviews"


def test_a_gradual_rise(show):
    page = show(analysed(*histories.gradual_rise()))
    told = "rising gradually: 33% of reviews since Oct 2025, against 6.0% at first."
    assert told in words(page, ".lede")
    assert "Has been falling gradually" in words(page, ".brief")
    levels = chart(page, "Crashes")["level"]
    assert (levels[0], levels[-1], len(set(levels))) == (0.06, 0.33, 10) and levels[5] == 0.18


def test_a_small_rise_is_not_told_without_the_large_fall_before_it(show):
    high, low = (
        reviews(500, last=eve(5), crashes=0.6),
        reviews(700, month(5), eve(11), crashes=0.02),
    )
    page = show(analysed(high, low, reviews(300, month(11), crashes=0.15)))
    told = "since Nov 2025, against 2.0% before. A larger fall came earlier, from 60% to 2.0%"
    assert told in words(page, ".lede")


def test_a_problem_missing_from_the_topics_file_competes_for_the_headline(show, tmp_path):
    topics = tmp_path / "topics.toml"
    topics.write_text(
        'version = 1\n[[topic]]\nname = "Adverts"\nkind = "problem"\nterms = ["adverts"]'
    )
    page = show(analysed(*histories.fresh_surge(), topics=topics))
    assert "crash" in words(page, "#fix article").lower()
    assert "not in your topics file" in words(page, "#fix article h3") and "Adverts" not in words(
        page, "h1"
    )

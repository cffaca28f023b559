"""The panel of reviews."""

import polars as pl
import pytest

from sentirule import analyze
from sentirule.report.page import render_page
from tests.histories import TOPICS, reviews

MARKUP = '😀 It crashes </script><img src=x onerror="alert(1)"><!-- {{ 7 * 7 }} badly.'
PRIVATE = "It crashes, so write to app.owner@example.com or call +1 (555) 010-4477."
ENTITIES = "On my 5&#34; screen &amp; tablet it crashes, and I can’t use the café menu."


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    given = pl.concat(
        [
            reviews(150, group="Carpet app", crashes=0.2),
            reviews(50, group="<img src=x>'\"", crashes=0),
        ]
    ).cast({"date": pl.String, "stars": int})
    texts = [MARKUP, PRIVATE, ENTITIES, MARKUP, "A car with a scar. I can't use it.", ""]
    dates = ["2025-03-01", "last spring", "1970-01-01", "2025-03-01", "2025-03-02", "2025-03-02"]
    added = pl.DataFrame({"text": texts, "stars": 1, "date": dates, "group": "Carpet app"})
    path = tmp_path_factory.mktemp("reader") / "reviews.csv"
    pl.concat([given, added], how="vertical_relaxed").rename({"group": "product"}).write_csv(path)
    return analyze(path, topics=TOPICS)


@pytest.fixture
def page(show, analysis):
    return show(analysis)


def open_crashes(page):
    page.focus("#fix article:has(h3 :text-is('Crashes')) > .number button")
    page.keyboard.press("Enter")


def test_a_number_opens_its_quotes_by_keyboard_and_focus_survives_show_more(page):
    open_crashes(page)
    assert page.inner_text("#status") == "33 reviews" and "crash" in page.inner_text(
        "#results mark"
    )
    page.focus("#more")
    page.keyboard.press("Enter")
    assert page.locator("#results li").count() == 33 and not page.is_visible("#more")
    assert page.evaluate("[...results.children].indexOf(document.activeElement)") == 25
    page.keyboard.press("Escape")
    assert not page.is_visible("#reader")


@pytest.mark.parametrize("size", [(1200, 800), (360, 640), (640, 360)])
def test_the_title_the_filters_and_close_stay_in_view(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    open_crashes(page)
    page.locator("#more").scroll_into_view_if_needed()
    for part in ("#reader-title", "#close", "[name=search]", "[name=topic]", "#more"):
        assert 0 <= page.locator(part).bounding_box()["y"] < size[1]
    assert page.locator("#scroller").bounding_box()["height"] > size[1] / 2


def test_back_closes_it_and_closing_leaves_no_history(page):
    address = page.url
    open_crashes(page)
    page.go_back()
    assert not page.is_visible("#reader") and page.url == address
    open_crashes(page)
    page.click("#close")
    page.wait_for_function("() => history.state === null")
    assert page.url == address


def test_search(page):
    page.click("nav button")
    for query, found in {
        "car": ["car"],
        "can't": ["can't", "can’t"],
        "CAN’T cafe": ["can’t", "café"],
        '"use it"': ["use it"],
        "“screen & tablet”": ["screen & tablet"],
        "tab*": ["tablet"],
        "carpet": [],
        "amp": [],
        "(((": [],
    }.items():
        page.fill("[name=search]", query)
        assert sorted(page.locator("#results .found").all_inner_texts()) == sorted(found), query
        assert (page.inner_text("#status") == "0 reviews") == (not found)


def test_filters_combine(page, analysis):
    page.click("nav button")
    page.select_option("[name=group]", label="Carpet app")
    page.select_option("[name=polarity]", label="Negative")
    page.fill("[name=from]", "2025-07-01")
    page.fill("[name=search]", "awful")
    expected = analysis.reviews.filter(
        pl.col("text").str.contains("awful"), pl.col("date").dt.month() >= 7, group="Carpet app"
    )
    assert page.locator("#results li").count() == len(expected) > 0


def test_markup_stays_text_and_marks_stay_on_their_words(page):
    open_crashes(page)
    for word, shown in (("badly", MARKUP), ("menu", 'On my 5" screen & tablet it crashes,')):
        page.fill("[name=search]", word)
        assert page.inner_text("#results p").startswith(shown)
        assert "crashes" in page.locator("#results .word").all_inner_texts()
    assert page.locator("img").count() == 0 and page.title().endswith("<b>.csv")


def test_set_aside_rows_and_unusable_dates_are_listed_with_their_reason(page, miscounted):
    for label, fact in {
        "set aside: repeated": "set aside: repeated · row 203",
        "set aside: with no text": "set aside: with no text · row 205",
        "date: unreadable": "date: unreadable, “last spring” · row 201",
        "date: placeholder": "date: placeholder, “1970-01-01” · row 202",
    }.items():
        page.click(f"#health tr:has-text('{label}') button")
        assert page.inner_text("#results small").endswith(fact)
        page.keyboard.press("Escape")
        page.wait_for_function("() => history.state === null")
    assert miscounted(page) == []


def test_negative_reviews_in_no_problem_can_be_opened(page, analysis):
    page.click("#unexplained button")
    assert page.locator("#results li").count() == analysis.health["unexplained"] > 0
    assert page.locator("#results .dot.problem").count() == 0


def test_contacts_are_not_in_the_file(analysis):
    page = render_page(analysis, "reviews.csv")
    assert "so write to" in page and "example.com" not in page and "010-4477" not in page

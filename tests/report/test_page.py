import shutil
from pathlib import Path

import polars as pl
import pytest

from sentirule import analyze, read_reviews
from sentirule.report import quotes
from sentirule.report.page import render_page

REVIEWS = Path(__file__).parents[2] / "examples" / "reviews.csv"
MARKUP = '😀 The lid leaks </script><img src=x onerror="alert(1)"><!-- {{ 7 * 7 }} badly.'
PRIVATE = "The lid leaks, so write to mug.owner@example.com or call +1 (555) 010-4477."


@pytest.fixture(scope="module")
def analysis():
    reviews = read_reviews(REVIEWS)
    added = reviews.filter(stars=1).tail(2).with_columns(text=pl.Series([MARKUP, PRIVATE]))
    reviews = pl.concat([reviews, added, added.head(1)])
    return analyze(
        reviews.with_columns(pl.col("group").replace("Whirlo blender", "<img src=x>'\""))
    )


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report. The test fails on any console error, alert or request."""
    page, trouble, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def open_report(analysis):
        path.write_text(render_page(analysis, "<b>.csv"), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []


def promised_and_found(page):
    """For every number on the page: its count, and the status line that it opens."""
    return page.evaluate(
        """[...document.querySelectorAll("[data-query]")].map((button) => {
            button.click();
            document.getElementById("reader").close();
            return [Number(button.dataset.count), document.getElementById("status").textContent];
        })"""
    )


def test_a_number_opens_its_quotes_by_keyboard(show, analysis):
    page = show(analysis)
    page.focus("#fix article .number button")
    page.keyboard.press("Enter")
    assert page.inner_text("#status") == f"{analysis.topics['reviews'][0]} reviews"
    assert "leak" in page.inner_text("#results li mark").lower()
    page.click("#more")
    assert page.locator("#results li").count() == analysis.topics["reviews"][0]
    page.keyboard.press("Escape")
    assert not page.is_visible("#reader")


def test_every_number_opens_as_many_reviews_as_it_counts(show, analysis):
    pairs = promised_and_found(show(analysis))
    assert len(pairs) > 100
    assert [pair for pair in pairs if not pair[1].startswith(f"{pair[0]} review")] == []


def test_filters_combine(show, analysis):
    page = show(analysis)
    page.click("nav button")
    page.select_option("[name=group]", label="Kettora kettle")
    page.select_option("[name=polarity]", label="Negative")
    page.select_option("[name=from]", label="Jul 2025")
    page.fill("[name=search]", "PLÁSTIC")
    expected = analysis.reviews.filter(
        pl.col("text").str.contains("plastic"),
        pl.col("date").dt.month() >= 7,
        group="Kettora kettle",
        polarity="negative",
    )
    assert page.locator("#results li").count() == len(expected) > 0
    assert page.inner_text("#results mark.found") == "plastic"


def test_a_chart_opens_a_period(show, analysis):
    page = show(analysis)
    page.locator("[data-chart=volume] .u-over").click(position={"x": 10, "y": 50})
    assert page.inner_text("#status") == f"{analysis.periods['reviews'][0]} reviews"


def test_markup_stays_text(show, analysis):
    page = show(analysis)
    page.click("#fix article .number button")
    page.fill("[name=search]", "badly")
    assert MARKUP in page.locator("#results p").all_inner_texts()
    assert "leaks" in page.locator("#results li:has-text('onerror') mark").all_inner_texts()
    assert page.locator("img").count() == 0 and page.title().endswith("<b>.csv")


def test_a_phone_needs_no_sideways_scrolling(show, analysis):
    page = show(analysis)
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 360")


def test_a_sample_says_so_and_serves_every_topic(show, analysis, monkeypatch):
    monkeypatch.setattr(quotes, "MOST_BYTES", 60_000)
    page = show(analysis)
    assert "holds a sample" in page.inner_text("#health")
    statuses = [status for _, status in promised_and_found(page)]
    assert any(status.endswith("of the 369 reviews") for status in statuses)
    assert not any(status.startswith("A sample of 0") for status in statuses)


@pytest.mark.parametrize(
    ("choose", "claim"),
    [
        (lambda reviews: reviews["text"], "no dates"),
        (lambda reviews: reviews.filter(stars=5), "None of the reviews is negative"),
        (lambda reviews: reviews.sample(30, seed=0), "Too few reviews over time"),
        (lambda reviews: reviews.head(1), "Only 1 review:"),
        (lambda reviews: reviews.with_columns(pl.col("date").shuffle(0)), "Nothing changed"),
    ],
)
def test_thin_files_claim_no_more_than_they_can(show, choose, claim):
    assert claim in show(analyze(choose(read_reviews(REVIEWS)))).inner_text("body")


def test_contacts_are_not_in_the_file(analysis):
    page = render_page(analysis, "reviews.csv")
    assert "so write to" in page and "example.com" not in page and "4477" not in page


@pytest.mark.parametrize(
    "contact",
    [
        *("a.b+c@mail.example.org", "jo @ example.com", "jo [at] example [dot] com"),
        *("jo\uff20example.com", "jo&#64;example.com", "jo@example punto com"),
        *("555-010-4477", "+34 600 12 34 56", "(020) 7946 0000", "0171/23/4567", "555-01-4477"),
        *("555\u2011010\u20114477", "555\u2014010\u20144477", "555\u200b010\u200b4477"),
    ],
)
def test_masks_keep_offsets(contact):
    assert quotes.masked(f"Try {contact}, ok") == f"Try {'•' * len(contact)}, ok"


def test_dates_and_prices_are_not_masked():
    text = "On 2025-03-04 and 3/4/2025, in 1999-2005, for $1,299.99 or 1.200.000 pesos, 2 @ 9.99."
    assert quotes.masked(text) == text


def test_names_keep_their_codes_but_not_their_contacts():
    for name in ("B000123456", "0307277674", "10.0.19041.1", "reviews-20250101.csv"):
        assert quotes.masked_name(name) == name
    for name in ("jo@example.com", "555-010-4477", "+15550104477", "Shop 555 010 4477"):
        assert quotes.masked_name(name).endswith("•" * 12)

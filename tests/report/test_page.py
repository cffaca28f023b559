import re
import shutil
import subprocess

import polars as pl
import pytest

from sentirule import analyze
from sentirule.report import quotes
from sentirule.report.page import render_page
from tests import histories
from tests.histories import TOPICS, analysed, eve, month, reviews

LONG = "Acme stainless steel vacuum insulated travel mug " * 3
ALL_ANGRY = {"adverts": 0, "crashes": 0, "angry": 1}


@pytest.fixture(scope="module")
def analysis():
    return analysed(
        reviews(200, group="Store 1234567", crashes=0.2),
        reviews(100, last=eve(7), group="4.12.0 (20250114)"),
        reviews(100, month(7), group="4.12.0 (20250114)", login=0.5),
        reviews(10, group=LONG + "red"),
        reviews(10, group=LONG + "blue", seed=1).with_columns(text=pl.lit("")),
        reviews(8),
        compare="2025-01..2025-06,2025-07..2025-12",
    )


def cells(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def test_every_number_opens_as_many_reviews_as_it_counts(show, analysis, miscounted):
    page = show(analysis)
    assert page.locator("[data-query]").count() > 80 and miscounted(page) == []


def test_a_sample_says_so_and_serves_every_topic(show, analysis, opened_by, monkeypatch):
    monkeypatch.setattr(quotes, "MOST_BYTES", 40_000)
    page = show(analysis)
    assert "holds a sample" in page.inner_text("#health")
    page.select_option("[name=within]", label="Store 1234567")
    assert "Crashes" in cells(page, "#focused h3")[0] and "40" in cells(page, "#focused .number")
    statuses = [status for _, status in opened_by(page)]
    assert any(status.endswith("of the 428 reviews") for status in statuses)
    assert not any(status.startswith("A sample of 0") for status in statuses)


def test_groups_keep_their_whole_names(show, analysis):
    names = cells(show(analysis), "#groups .stacked tbody th")
    assert set(names) == {
        "Store 1234567",
        "4.12.0 (20250114)",
        LONG + "red",
        LONG + "blue",
        "(no group)",
    }


@pytest.mark.parametrize("n_groups", [35, 60])
def test_the_worst_group_is_first_and_every_group_can_be_reached(show, n_groups):
    parts = [reviews(8 if n < 32 else 5, group=f"Product {n}", seed=n) for n in range(n_groups - 1)]
    page = show(analysed(*parts, reviews(6, group="The worst", **ALL_ANGRY)))
    assert cells(page, "#groups .stacked tbody th")[
        0
    ] == "The worst" and "The worst" in page.inner_text("header")
    if n_groups > 40:
        page.click("#groups .expand")
    assert page.locator("#groups .stacked tbody tr:visible").count() == n_groups


def test_a_cell_of_the_grid_opens_its_reviews(show, analysis):
    page = show(analysis)
    column = cells(page, "#grid thead th").index("Crashes")
    cell = page.locator("#grid tr:has-text('Store 1234567') td").nth(column)
    assert cell.inner_text() == "20%"
    cell.locator("button").click()
    assert (
        page.inner_text("#status") == "40 reviews" and page.inner_text("#reader-title") == "Crashes"
    )


def test_a_group_or_some_dates_rank_the_problems_again(show, analysis, miscounted):
    page = show(analysis)

    def first_own():
        rows = zip(
            cells(page, "#focused h3"), cells(page, "#focused article > .number"), strict=True
        )
        return next(row for row in rows if row[0] in ("Crashes", "Login fails", "Adverts"))

    page.select_option("[name=within]", label="4.12.0 (20250114)")
    assert first_own() == ("Login fails", "50") and not page.is_visible("#whole")
    page.select_option("[name=until]", label="Jun 2025")
    assert first_own() == ("Adverts", "7") and "100 reviews" in page.inner_text("#focused .note")
    assert miscounted(page) == []


def test_a_broad_problem_opens_into_narrower_ones_that_are_not_ranked(show, tmp_path, miscounted):
    (topics := tmp_path / "topics.toml").write_text(
        'version = 2\n[[topic]]\nname = "Faults"\nkind = "problem"\nterms = ["crashes", "login"]\n'
        '[[topic.narrower]]\nname = "Login fails"\nterms = ["login"]'
    )
    both = reviews(1).with_columns(text=pl.lit("It crashes. The login fails too."), stars=1.0)
    analysis = analysed(reviews(200, crashes=0.1, login=0.05), both, topics=topics)
    own = analysis.topics.filter(new=False).select("topic", "reviews", pl.col("cost").is_not_null())
    assert own.rows() == [("Faults", 31, True), ("Login fails", 11, False)]
    page = show(analysis)
    assert "Login fails" not in cells(page, "#fix h3") and not page.is_visible(".narrower li")
    page.click("article:has-text('Faults') .narrower summary")
    page.click(".narrower li:has-text('Login fails') button")
    assert page.inner_text("#status") == "11 reviews" and miscounted(page) == []


def test_a_mention_shows_its_clause_with_its_words_marked(show, tmp_path):
    (topics := tmp_path / "topics.toml").write_text(
        'version = 2\n[[topic]]\nname = "Crashes"\nexamples = ["The app crashes when I open it"]'
    )
    text = "The colours are lovely. The app crashes whenever I try to open it."
    page = show(
        analysed(reviews(60), reviews(1).with_columns(text=pl.lit(text), stars=2.0), topics=topics)
    )
    page.click("article:has(h3 :text-is('Crashes')) > .number button")
    card = "#results li:has-text('colours')"
    assert "crashes" in " ".join(cells(page, f"{card} .word"))
    tinted = "".join(page.locator(f"{card} :is(.clause, .word)").all_inner_texts())
    assert tinted.startswith("The app crashes") and "colours" not in tinted


def test_before_and_after(show, analysis):
    row = cells(show(analysis), "#compared tr:has-text('Login fails')")[0]
    assert re.fullmatch(r"Login fails 0% \(0\) 2\d% \(50\) \+2\d\.\d \(\+1.* to \+.*\) new", row)


def test_a_subject_s_bar_is_its_share_of_reviews(show):
    texts = ["The design is awful and ugly."] * 50 + ["The design is wonderful."] * 29
    texts += ["The design is awful and ugly. Other than that, the new design is wonderful."] * 5
    analysis = analyze([f"{text} {n}" for n, text in enumerate(texts)], topics=TOPICS)
    design = analysis.topics.filter(topic="Design").row(named=True)
    assert design["reviews"] == 84 < design["negative"] + design["positive"]
    shares = " ".join(f"{design[side] / 84:.0%}" for side in ("negative", "positive"))
    assert f"Design 84 {shares}" in cells(show(analysis), "#topics tr")


def test_printing_shows_everything(show, tmp_path):
    parts = [
        "lid",
        "seal",
        "hinge",
        "motor",
        "cable",
        "handle",
        "spout",
        "timer",
        "filter",
        "base",
        "dial",
        "jug",
    ]
    topics = [
        f'[[topic]]\nname = "Bad {part}"\nkind = "problem"\nterms = ["{part}"]' for part in parts
    ]
    (tmp_path / "topics.toml").write_text("\n".join(["version = 1", *topics]))
    given = reviews(60).with_columns(
        text=pl.Series([f"The {part} is awful." for part in parts] * 5)
    )
    page = show(analysed(given, topics=tmp_path / "topics.toml"))
    assert page.locator("#fix article:visible").count() == 10
    page.emulate_media(media="print")
    assert all(f"Bad {part}" in page.inner_text("#fix") for part in parts)
    assert page.locator("main :is(article, tr, figure):not(:visible)").count() == 0


def contrast(page, selector):
    """The WCAG ratio of an element's text to the nearest background behind it."""
    colours = page.locator(selector).first.evaluate(
        """(node) => {
            let back = node;
            const clear = /^rgba.*, 0[)]$/;
            while (clear.test(getComputedStyle(back).backgroundColor)) back = back.parentNode;
            return [getComputedStyle(node).color, getComputedStyle(back).backgroundColor];
        }"""
    )
    light = []
    for colour in colours:
        channels = [float(part) / 255 for part in re.findall(r"[\d.]+", colour)[:3]]
        linear = [c / 12.92 if c < 0.04 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        light.append(0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])
    return max(light) / min(light)


def test_dark_mode_and_forced_colours_are_readable(show, analysis):
    page, seen = show(analysis), set()
    for scheme, forced in (
        ("light", "none"),
        ("dark", "none"),
        ("light", "active"),
        ("dark", "active"),
    ):
        page.emulate_media(color_scheme=scheme, forced_colors=forced)
        for part in (
            "h1 em",
            ".note",
            "q mark",
            ".badge.bad",
            ".split .negative",
            ".split .positive",
            ".primary",
        ):
            assert contrast(page, part) >= 4.5, (scheme, forced, part)
        bar, paper = (
            page.eval_on_selector(s, "(n) => getComputedStyle(n).backgroundColor")
            for s in (".track i", "body")
        )
        assert bar != paper
        seen.add(paper)
    assert len(seen) >= 3


def test_a_phone_needs_no_sideways_scrolling(show, analysis):
    page = show(analysis)
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 360")


@pytest.mark.parametrize(
    ("given", "place", "claim"),
    [
        (reviews(100).select("text"), "#changes", "No date column was found"),
        (
            reviews(100, adverts=0, crashes=0, angry=0),
            "header",
            "None of the written reviews is negative",
        ),
        (reviews(30), "#changes", "Too few reviews over time"),
        (reviews(1), "header", "Only 1 review:"),
        (reviews(400), "#changes", "Nothing changed"),
        (reviews(400).with_columns(pl.col("stars").shuffle(0)), "header", "ratings hardly agree"),
    ],
    ids=range(6),
)
def test_thin_files_claim_no_more_than_they_can(show, given, place, claim):
    assert claim in show(analysed(given)).inner_text(place)


def test_the_page_works_in_firefox(tmp_path):
    """Debian's Firefox cannot be driven by Playwright, so the page runs its own check."""
    if not (firefox := shutil.which("firefox-esr")):
        pytest.skip("firefox-esr is not on PATH")
    check = """<script>
        document.querySelector(".lede button").click();
        const search = document.querySelector("[name=search]");
        search.value = '"my phone"';
        search.dispatchEvent(new Event("input", { bubbles: true }));
        const drawn = document.querySelectorAll("canvas").length;
        const found = document.querySelector("dialog[open] .found").textContent;
        dump(`CHECKED ${drawn > 2}, ${found}, ${document.getElementById("status").textContent}\\n`);
    </script>"""
    analysis = analysed(*histories.rise())
    (tmp_path / "report.html").write_text(render_page(analysis, "a.csv") + check, encoding="utf-8")
    (tmp_path / "user.js").write_text('user_pref("browser.dom.window.dump.enabled", true);')
    command = [
        firefox,
        "--headless",
        "--offline",
        "--no-remote",
        "--profile",
        tmp_path,
        "--screenshot",
    ]
    command += [tmp_path / "shot.png", (tmp_path / "report.html").as_uri()]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=120, env={"HOME": str(tmp_path)}
    )
    expected = analysis.reviews["text"].str.contains("my phone").sum()
    assert f"CHECKED true, my phone, {expected} reviews" in done.stdout

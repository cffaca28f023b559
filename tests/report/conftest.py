import shutil

import pytest

from sentirule.report.page import render_page


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def context(browser):
    context = browser.new_context()
    context.set_default_timeout(15_000)
    return context


@pytest.fixture
def show(context, tmp_path):
    """Open a report. The test fails on any console error, alert or request."""
    page, trouble, path = context.new_page(), [], tmp_path / "report.html"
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


@pytest.fixture
def opened_by():
    """For every number on a page: its count, and the status line that it opens."""
    return lambda page: page.evaluate(
        """[...document.querySelectorAll("[data-query]")].map((button) => {
            button.click();
            return [Number(button.dataset.count), document.getElementById("status").textContent];
        })"""
    )


@pytest.fixture
def miscounted(opened_by):
    """The numbers that open more or fewer reviews than they count."""
    return lambda page: [
        pair for pair in opened_by(page) if not pair[1].startswith(f"{pair[0]:,} r")
    ]

"""Draw docs/images/report.png: the top of the report on examples/reviews.csv, and its grid.

`python -m scripts.report_picture` needs Playwright and Chromium.
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from sentirule import analyze
from sentirule.report.page import render_page

ROOT = Path(__file__).parent.parent
LEFT_OUT = (
    "footer, section:not(#fix, #groups), #fix article:nth-of-type(n+5), .expand, .after, "
    "#groups > :is(h2, .note, h2 + p + div)"
)


def main() -> None:
    html = render_page(analyze(ROOT / "examples" / "reviews.csv"), "reviews.csv")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1120, "height": 600}, device_scale_factor=1.5)
        page.set_content(html)
        page.add_style_tag(
            content=f"{LEFT_OUT} {{ display: none !important }} section {{ margin-bottom: 1.5rem }}"
        )
        page.screenshot(path=ROOT / "docs" / "images" / "report.png", full_page=True)


if __name__ == "__main__":
    main()

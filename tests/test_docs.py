"""Every Python and shell block of the manual runs, page by page, in an empty folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\s*)?```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# One interpreter for a page, so that its blocks share names, as they would for a reader.
RUNNER = """
import subprocess, sys
names = {"__name__": "__main__"}
for language, code in zip(sys.argv[1::2], sys.argv[2::2]):
    if language == "sh":
        subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True)
    else:
        exec(code, names)
"""


def blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [part for skipped, language, code in found if not skipped for part in (language, code)]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_snippets_run(page, tmp_path):
    shutil.copy(ROOT / "examples" / "reviews.csv", tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "-c", RUNNER, *blocks(page)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    if done.returncode and 'pip install ".[' in done.stderr:
        pytest.skip("needs an extra")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]

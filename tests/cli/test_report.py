import shutil
from pathlib import Path

import polars as pl
import pytest

REVIEWS = Path(__file__).parents[2] / "examples" / "reviews.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_page_and_tables(cli):
    pl.read_csv(REVIEWS).with_columns(account=pl.lit("ACCOUNT-7")).write_csv("in.csv")
    run = cli("report", "in.csv", "--export", "out", "--json")
    assert run.status == 0 and run.json["topics"][0]["topic"] == "lid: leaks"
    assert "ACCOUNT-7" not in Path("report.html").read_text(encoding="utf-8")
    headers = {
        path.stem: path.read_text().split()[0].replace('"', "") for path in Path().glob("out/*.csv")
    }
    assert headers == {
        "topics": "topic,kind,terms,reviews,negative,positive,stars_lost,low,high",
        "mentions": "row,topic,start,end,polarity",
        "trends": "topic,direction,q_value,flagged",
    }


def test_exported_topics_give_the_same_counts_and_edits_are_never_lost(cli):
    assert "lid: leaks" in cli("report", REVIEWS, "--export", "out").out
    first, topics = pl.read_csv("out/mentions.csv"), Path("out/topics.toml")
    edited = topics.read_text(encoding="utf-8").replace('name = "lid: leaks"', 'name = "Leaks"')
    topics.write_text(edited, encoding="utf-8")

    refused = cli("report", REVIEWS, "--export", "out")
    assert refused.status == 2 and "has been edited" in refused.err
    assert cli("report", REVIEWS, "--export", "out", "--topics", topics).status == 0
    assert topics.read_text(encoding="utf-8") == edited and Path("out/new-topics.toml").exists()
    renamed = first.with_columns(pl.col("topic").replace("lid: leaks", "Leaks"))
    assert sorted(pl.read_csv("out/mentions.csv").rows()) == sorted(renamed.rows())


def test_an_input_is_never_replaced(cli):
    shutil.copy(REVIEWS, "topics.csv")
    assert cli("report", "topics.csv", "--export", ".").status == 2
    assert cli("report", "topics.csv", "-o", "topics.csv").status == 2
    assert Path("topics.csv").read_bytes() == REVIEWS.read_bytes()

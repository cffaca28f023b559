import shutil
from pathlib import Path

import fastexcel
import polars as pl
import pytest

from tests import histories
from tests.histories import TOPICS, eve, month, reviews

REVIEWS = Path(__file__).parents[2] / "examples" / "reviews.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def export():
    """A file with blank lines, a repeat, a rating with no text and a column of its own."""
    rows = pl.concat(histories.bad_release()).gather_every(3).rename({"group": "version"})
    rows = pl.concat([rows, rows.tail(1), rows.tail(1).with_columns(text=None)])
    lines = rows.with_columns(Crashes=pl.lit("0070077")).write_csv().splitlines()
    Path("in.csv").write_text("\n".join([*lines[:5], "", "", "", *lines[5:]]) + "\n")
    return ["report", "in.csv", "--topics", TOPICS, "--group", "version"]


def test_the_page_s_figures_can_be_recomputed_from_the_tagged_reviews(cli, export):
    run = cli(*export, "--export", "out", "--json")
    assert run.status == 0 and "0070077" not in Path("report.html").read_text(encoding="utf-8")
    tagged = pl.read_csv("out/tagged-reviews.csv", schema_overrides={"Crashes": pl.String})
    assert tagged.columns[:8] == [
        "text",
        "stars",
        "date",
        "version",
        "Crashes",
        "row",
        "sentiment",
        "polarity",
    ]
    assert tagged["row"].to_list() == list(range(439)) and tagged["Crashes"][0] == "0070077"
    assert tagged["set_aside"].drop_nulls().to_list() == [
        *["blank"] * 3,
        "repeated",
        "with no text",
    ]

    login = pl.read_csv("out/topics.csv").filter(topic="Login fails").row(named=True)
    assert (tagged["Login fails"].sum(), tagged["Login fails"].mean()) == pytest.approx(
        (login["reviews"], login["share"])
    )
    assert tagged["Crashes (problem)"].sum() > 0
    groups = pl.read_csv("out/groups.csv").sort("group")
    by_group = (
        tagged.drop_nulls("polarity")
        .group_by("version")
        .agg(pl.col("counted_stars").mean(), pl.len())
    )
    assert by_group.sort("version")["counted_stars"].to_list() == pytest.approx(
        groups["stars"].to_list()
    )
    for name, column in (("group", "version"), ("period", "period")):
        table = pl.read_csv(f"out/topics-by-{name}.csv").filter(topic="Login fails")
        shares = dict(tagged.group_by(column).agg(pl.col("Login fails").mean()).rows())
        assert len(table) and table["share"].to_list() == pytest.approx(
            [shares[key] for key in table[name]]
        )
    for row, start, end in (
        pl.read_csv("out/mentions.csv").filter(topic="Login fails")["row", "start", "end"].rows()
    ):
        assert "login" in tagged["text"][row][start:end]


def test_one_workbook(cli, export):
    assert cli(*export, "--export", "out.xlsx", "--compare", "2025-Q3").status == 0
    book = fastexcel.read_excel("out.xlsx")
    assert {"tagged-reviews", "topics", "comparison", "topics-by-group"} <= set(book.sheet_names)
    assert book.load_sheet("tagged-reviews").height == 439
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.xlsx", "report.html"]


def test_a_second_export_leaves_no_table_of_the_first(cli, export):
    cli(*export, "--export", "out", "--compare", "2025-Q3")
    assert Path("out/comparison.csv").exists()
    Path("out/answers.csv").write_text("my,own\n")
    assert cli(*export, "--export", "out").status == 0
    assert not Path("out/comparison.csv").exists() and Path("out/answers.csv").exists()


def test_an_earlier_file(cli):
    reviews(200, month(11), eve(12), crashes=0.1).drop("group").write_csv("old.csv")
    reviews(200, month(12), crashes=0).drop("group").write_csv("new.csv")
    run = cli("report", "new.csv", "--baseline", "old.csv", "--topics", TOPICS, "--json")
    assert [row["verdict"] for row in run.json["comparison"] if row["topic"] == "Crashes"] == [
        "gone"
    ]
    assert "in the earlier file" in Path("report.html").read_text(encoding="utf-8")


def test_exported_topics_give_the_same_counts_and_edits_are_never_lost(cli):
    printed = cli("report", REVIEWS, "--export", "out").out
    first, topics = pl.read_csv("out/mentions.csv"), Path("out/topics.toml")
    name = pl.read_csv("out/topics.csv")["topic"][0]
    edited = topics.read_text(encoding="utf-8").replace(f'name = "{name}"', 'name = "Renamed"')
    topics.write_text(edited.replace(f'parent = "{name}"', 'parent = "Renamed"'), encoding="utf-8")
    edited = topics.read_bytes()

    refused = cli("report", REVIEWS, "--export", "out")
    assert name in printed and refused.status == 2 and "has been edited" in refused.err
    assert cli("report", REVIEWS, "--export", "out", "--topics", topics).status == 0
    assert topics.read_bytes() == edited and Path("out/new-topics.toml").exists()
    renamed = first.with_columns(pl.col("topic").replace(name, "Renamed"))
    assert sorted(pl.read_csv("out/mentions.csv").rows()) == sorted(renamed.rows())


def test_an_input_is_never_replaced(cli):
    shutil.copy(REVIEWS, "topics.csv")
    assert cli("report", "topics.csv", "--export", ".").status == 2
    assert cli("report", REVIEWS, "--baseline", "topics.csv", "--export", ".").status == 2
    assert cli("report", "topics.csv", "-o", "topics.csv").status == 2
    assert Path("topics.csv").read_bytes() == REVIEWS.read_bytes()

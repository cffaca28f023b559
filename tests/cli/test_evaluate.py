import csv

import pytest


def test_stars_follow_the_models_classes(cli, starred, trained):
    result = cli("evaluate", starred, "-m", trained, "--json").json
    assert result["labels"] == ["negative", "positive"]
    assert result["rows"]["set_aside"] == {"with a middle rating": 40}
    assert result["confusion"] == [[80, 0], [0, 80]]
    assert result["majority"]["accuracy"] == 0.5


def test_a_row_with_no_prediction_counts_as_wrong(cli, trained, tmp_path):
    (path := tmp_path / "in.csv").write_text("text,label\nsuperb,1\nawful,0\n,1\nbroken,0\n")
    result = cli("evaluate", path, "-m", trained, "--json").json
    assert (result["accuracy"], result["coverage"]) == (0.75, 0.75)
    printed = cli("evaluate", path, "-m", trained).out
    for part in ("majority", "macro F1", "Confusion", "(none)", "Calibration", "1 of 4"):
        assert part in printed


def test_cross_validation_scores_every_row(cli, starred):
    result = cli("evaluate", starred, "--cv", 3, "--prior", "none", "--no-extend", "--json").json
    assert sum(map(sum, result["confusion"])) == 200
    assert result["accuracy"] > 0.8


@pytest.mark.parametrize("options", [[], ["--cv", 3], ["--cv", 3, "--method", "kernel"]])
def test_mistakes_lead_with_the_wrong_labels(cli, starred, tmp_path, options):
    lines = starred.read_text().splitlines()
    lines[1], lines[5] = lines[1].replace(",1,", ",5,"), lines[5].replace(",5,", ",1,")
    (path := tmp_path / "in.csv").write_text("\n".join([*lines, "", "0199,,unrated", "0200,5,"]))
    output = tmp_path / "mistakes.csv"
    result = cli("evaluate", path, "--classes", 2, "--mistakes", output, "--json", *options).json
    rows = list(csv.DictReader(output.read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == round(161 * (1 - result["accuracy"]))
    assert {(row["id"], row["expected"], row["predicted"]) for row in rows[:2]} == {
        ("0000", "positive", "negative"),
        ("0004", "negative", "positive"),
    }
    assert {rows[0]["row"], rows[1]["row"], rows[-1]["row"]} == {"0", "4", "202"}
    assert float(rows[0]["confidence"]) >= float(rows[1]["confidence"])
    assert ("(+" in rows[0]["evidence"]) == ("kernel" not in options)
    assert (rows[-1]["id"], rows[-1]["predicted"], rows[-1]["status"]) == ("0200", "", "empty")


def test_mistakes_never_replace_the_input(cli, starred):
    assert "also an input" in cli("evaluate", starred, "--mistakes", starred).err


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--cv", "3", "-m", "en"], "Leave out --model"),
        (["--max-rules", "9"], "Add --cv"),
        (["--cv", "999"], "different texts"),
        (["--cv", "1"], "--cv"),
    ],
)
def test_options_that_do_not_fit_are_refused(cli, starred, options, named):
    run = cli("evaluate", starred, *options)
    assert run.status == 2
    assert named in run.err

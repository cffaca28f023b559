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

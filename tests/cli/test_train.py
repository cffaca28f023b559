import pytest

import sentirule

PLAIN = ["--prior", "none", "--no-extend"]


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model.sentirule"


@pytest.mark.parametrize(
    ("classes", "rows"),
    [
        (2, {"negative": 80, "positive": 80}),
        (3, {"negative": 80, "neutral": 40, "positive": 80}),
        (5, dict.fromkeys("12345", 40)),
    ],
)
def test_stars_become_ordered_classes(cli, starred, model, classes, rows):
    summary = cli("train", starred, "-o", model, "--classes", classes, "--json", *PLAIN).json
    assert summary["classes"] == rows
    assert summary["rows"]["used"] == sum(rows.values())
    assert sentirule.load(model).classes.order == (None if classes == 3 else tuple(range(classes)))


@pytest.mark.parametrize("method", ["rules", "kernel", "lexicon"])
def test_each_method_learns(cli, starred, model, method):
    assert cli("train", starred, "-o", model, "--method", method, "--classes", 2).status == 0
    assert sentirule.load(model).kind == method
    assert cli("evaluate", starred, "-m", model, "--json").json["accuracy"] > 0.9


def test_max_rules_limits_the_listed_rules(cli, starred, model):
    cli("train", starred, "-o", model, "--max-rules", 12, "--classes", 2, *PLAIN)
    listed = cli("rules", model).rows
    assert 0 < len(listed) <= 12
    assert [row["rule"] for row in listed] == [
        row["rule"] for row in cli("rules", model, "--json").json
    ]


def test_ordered_and_class_weight_take_integer_labels(cli, starred, model):
    options = ["--label", "stars", "--ordered", "5,4,3,2,1", "--class-weight", "1=2,5=0.5", *PLAIN]
    assert cli("train", starred, "-o", model, *options).status == 0
    assert sentirule.load(model).classes.order == (4, 3, 2, 1, 0)


def test_the_same_seed_gives_the_same_model(cli, starred, model):
    listings = []
    for _ in range(2):
        cli("train", starred, "-o", model, "--seed", 7, *PLAIN)
        listings.append(cli("rules", model).out)
    assert listings[0] == listings[1] != ""


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--method", "forest"], "rules, kernel, lexicon"),
        (["--method", "lexicon", "--max-rules", "5"], "--max-rules does not apply"),
        (["--method", "rules", "--encoder", "any"], "--encoder does not apply"),
        (["--class-weight", "heavy"], "negative=3"),
        (["--class-weight", "negativ=2,positive=1"], "'negativ', which no row has"),
        (["--label", "stars", "--ordered", "low,high"], "whole numbers"),
        (["--label", "nothing"], "'stars'"),
        (["--classes", "4"], "2, 3 or 5"),
        (["--prior", "missing.sentirule"], "no model file"),
    ],
)
def test_a_bad_option_is_one_message(cli, starred, model, options, named):
    run = cli("train", starred, "-o", model, *options)
    assert run.status == 2
    assert named in run.err.splitlines()[-1]
    assert not model.exists()


@pytest.mark.parametrize(
    ("rows", "named"), [("fine,good\nnice,good\n", "one class"), (",good\n,bad\n", "No row")]
)
def test_a_file_with_nothing_to_learn_is_refused(cli, tmp_path, model, rows, named):
    (path := tmp_path / "in.csv").write_text(f"text,label\n{rows}")
    run = cli("train", path, "-o", model, "--text", "text")
    assert run.status == 2
    assert named in run.err


def test_a_model_cannot_replace_its_data_or_hide_behind_a_built_in_name(cli, starred):
    assert "also an input" in cli("train", starred, "-o", starred).err
    assert "cannot be named" in cli("train", starred, "-o", "en").err

import json

import pytest

from sentirule.cli import main


@pytest.fixture
def reviews(tmp_path):
    rows = ["The lid is terrible and it leaks,1", "This is a sturdy kettle and it is great,5"] * 10
    (path := tmp_path / "reviews.csv").write_text("\n".join(["review,stars", *rows]))
    return str(path)


def test_stars_give_class_rules(reviews, capsys):
    assert main(["mine", reviews, "--prune"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "antecedent,consequent,count,support,confidence,lift,adsup"
    assert len(lines) == 7 and any(line.startswith("leaks,negative,10,") for line in lines)


def test_neighbours_extend_both_sides_without_labels(reviews, capsys):
    assert main(["mine", reviews, "--no-labels", "--neighbours", "2", "--json"]) == 0
    rules = json.loads(capsys.readouterr().out)
    assert {rule["origin"] for rule in rules} == {"mined", "extended"}
    assert [rule["score"] for rule in rules] == sorted((r["score"] for r in rules), reverse=True)


def test_one_class_points_to_rules_between_words(tmp_path, capsys):
    (path := tmp_path / "praise.csv").write_text("review,label\ngood lamp,pos\nfine lamp,pos\n")
    assert main(["mine", str(path)]) == 2
    assert "--no-labels" in capsys.readouterr().err


def test_the_input_is_never_overwritten(reviews, capsys):
    assert main(["mine", reviews, "-o", reviews]) == 2
    assert "also an input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["ar-svs", "--table", "7"], "has the tables"), (["ar-svs", "--table", "4"], "Get it from")],
)
def test_reproduce_explains_what_it_lacks(tmp_path, capsys, arguments, message):
    assert main(["reproduce", *arguments, "--data", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err

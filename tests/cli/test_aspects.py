import pytest

from sentirule.reviews.semeval import Corpus, Opinion, Sentence, read_semeval, write_semeval

TEXT = "Great food, rude staff."


@pytest.fixture
def labelled(tmp_path):
    rows = [
        f"The {thing} was {word} on day {day}.,{thing},{category},{polarity}"
        for thing, category in (("soup", "food"), ("waiter", "service"))
        for word, polarity in (("great", "positive"), ("awful", "negative"))
        for day in range(8)
    ]
    path = tmp_path / "labelled.csv"
    path.write_text("\n".join(["text,target,category,polarity", *rows]))
    return path


def test_predict_numbers_rows_across_files_and_keeps_other_columns(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f'category,review\n007,\n{name},"{TEXT}"\n')
    run = cli("aspects", "predict", tmp_path / "*.csv", "--text", "review")
    columns = "category", "sentirule_row", "sentirule_target", "sentirule_polarity"
    assert [tuple(map(row.get, columns)) for row in run.rows] == [
        (name, row, *verdict)
        for name, row in (("a", "1"), ("b", "3"))
        for verdict in (("food", "positive"), ("staff", "negative"))
    ]
    assert "in 2 of 4 rows" in run.err


def test_predict_takes_a_list_of_aspects(cli, tmp_path):
    (path := tmp_path / "one.csv").write_text(f'review\n"{TEXT}"\n')
    run = cli("aspects", "predict", path, "--aspect", "people=waiter,staff", "--json")
    assert [(row["category"], row["opinion"]) for row in run.json] == [("people", "rude")]


@pytest.mark.parametrize("dialect", ["2014", "2015"])
def test_xml_keeps_its_dialect_and_given_aspects(cli, tmp_path, dialect):
    def corpus(*polarities):
        food, staff = polarities
        opinions = [Opinion("food", (6, 10), None, food), Opinion("staff", (17, 22), None, staff)]
        return Corpus([Sentence(TEXT, opinions, "1")], dialect)

    write_semeval(source := tmp_path / "in.xml", corpus("neutral", None))
    assert cli("aspects", "predict", source, "--given", "-o", tmp_path / "out.xml").status == 0
    assert read_semeval(tmp_path / "out.xml") == corpus("positive", "negative")
    assert [row["target"] for row in cli("aspects", "predict", source).rows] == ["food", "staff"]
    assert cli("aspects", "predict", source, "-o", source).status == 2


def test_given_categories_that_the_model_lacks_are_found_by_name(cli, tmp_path):
    (path := tmp_path / "given.csv").write_text(f'text,category\n"{TEXT}",Food\n"{TEXT}",staff\n')
    rows = cli("aspects", "predict", path, "--given").rows
    assert [(row["target"], row["polarity"]) for row in rows] == [
        ("", "positive"),
        ("", "negative"),
    ]


def test_train_then_evaluate(cli, labelled, tmp_path):
    model = tmp_path / "shop.sentirule"
    assert cli("aspects", "train", labelled, "-o", model, "--json").json["opinions"] == 32
    results = cli("aspects", "evaluate", labelled, "-m", model, "--json").json
    assert [result["value"] for result in results.values()] == [1, 1, 1, 1]
    assert "polarity accuracy" in cli("aspects", "evaluate", labelled).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "-m", "en"], "whole texts"),
        (["predict", "--given"], "lists no targets"),
        (["predict", "--given", "--aspect", "fan"], "Leave out"),
        (["evaluate"], "nothing to measure"),
        (["train", "-o", "never.sentirule"], "two polarities"),
    ],
)
def test_mistakes_give_one_message(cli, starred, arguments, message):
    run = cli("aspects", *arguments, starred)
    assert run.status == 2 and message in run.err


def test_predict_counts_blank_lines_as_data_rows(cli, tmp_path):
    (path := tmp_path / "in.csv").write_text(f'id,review\n1,\n\n\n,\n2,"{TEXT}"\n')
    assert {(row["id"], row["row"]) for row in cli("aspects", "predict", path).rows} == {("2", "4")}

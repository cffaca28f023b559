import csv
import json
import threading

import numpy as np
import pyarrow.parquet as pq
import pytest

import sentirule
from sentirule.cli.streaming import worked_ahead
from sentirule.io import streams

OURS = ["predicted", "confidence", "p_negative", "p_positive", "mixed", "status"]


def test_rows_keep_their_order_and_values_and_match_the_library(cli, starred, trained):
    run = cli("predict", starred, "-m", trained)
    with starred.open() as file:
        given = list(csv.DictReader(file))
    assert list(run.rows[0]) == ["id", "stars", "review", *OURS]
    assert [{name: row[name] for name in given[0]} for row in run.rows] == given
    expected = sentirule.load(trained).predict_proba([row["review"] for row in given])
    assert np.allclose([float(row["p_positive"]) for row in run.rows], expected[:, 1])
    assert "Rows: 200 read, 200 used" in run.err


@pytest.mark.parametrize("threads", ["1", "3"])
def test_many_batches_of_many_files_stay_in_order(cli, trained, tmp_path, monkeypatch, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 2000)
    for part in range(6):
        rows = [{"n": 50 * part + n, "text": ("awful", "superb")[n % 2]} for n in range(50)]
        (tmp_path / f"part{part}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = tmp_path / "out.parquet"
    assert cli("predict", tmp_path / "part*.jsonl", "-m", trained, "-o", output).status == 0
    table = pq.read_table(output)
    assert list(map(int, table["n"].to_pylist())) == list(range(300))
    assert table["predicted"].to_pylist() == ["negative", "positive"] * 150


def test_reading_runs_only_a_few_batches_ahead(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    read, workers = [], set()

    def work(number):
        workers.add(threading.current_thread())
        return -number

    for number, result in worked_ahead(work, (read.append(n) or n for n in range(30)), None):
        assert result == -number
        assert len(read) <= number + 3
    assert len(read) == 30
    assert len(workers) == 2


def test_an_empty_text_keeps_its_row_and_has_no_prediction(cli, trained, tmp_path):
    (path := tmp_path / "in.csv").write_text("id,text\n1,superb\n2,\n3,Monday\n")
    run = cli("predict", path, "-m", trained, "--json")
    assert [row["status"] for row in run.json] == ["ok", "empty", "no-evidence"]
    assert [row["predicted"] for row in run.json] == ["positive", None, None]
    assert "1 empty" in run.err


def test_a_clashing_name_gives_our_columns_a_prefix(cli, trained, tmp_path):
    (path := tmp_path / "in.csv").write_text("text,Status\nsuperb,open\n")
    (row,) = cli("predict", path, "-m", trained).rows
    assert list(row) == ["text", "Status", *(f"sentirule_{name}" for name in OURS)]
    assert row["Status"] == "open"


def test_a_clash_in_a_later_file_is_refused(cli, trained, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "superb"}\n')
    (tmp_path / "b.jsonl").write_text('{"text": "awful", "status": "open"}\n')
    run = cli("predict", tmp_path / "?.jsonl", "-m", trained, "-o", tmp_path / "out.jsonl")
    assert run.status == 2
    assert "'status'" in run.err
    assert not (tmp_path / "out.jsonl").exists()


def test_explain_adds_the_strongest_rules(cli, trained, tmp_path):
    (path := tmp_path / "in.txt").write_text("The lamp is useless\n")
    (row,) = cli("predict", path, "-m", trained, "--explain").rows
    assert "useless" in row["evidence"].split(";")[0]


@pytest.mark.parametrize(("label", "written"), [("=SUM(A1)", "'=SUM(A1)"), ("+", "+")])
def test_a_label_never_becomes_a_formula(cli, tmp_path, label, written):
    model = tmp_path / "odd.sentirule"
    classifier = sentirule.RuleClassifier(prior=None, extend=False)
    classifier.fit(["fine thing", "bad thing"] * 10, [label, "-"] * 10).save(model)
    (path := tmp_path / "in.txt").write_text("fine\n")
    assert cli("predict", path, "-m", model).rows[0]["predicted"] == written


def test_an_input_is_never_overwritten(cli, starred, trained, tmp_path):
    (disguised := tmp_path / "model.csv").write_bytes(trained.read_bytes())
    for target in (starred, disguised):
        before = target.read_bytes()
        run = cli("predict", starred, "-m", disguised, "-o", target)
        assert (run.status, target.read_bytes()) == (2, before)


def test_an_explanation_adds_up(cli, trained):
    text = "Superb lamp, but the cable is broken"
    why = cli("explain", text, "-m", trained, "--json").json
    for label, score in why["scores"].items():
        parts = sum(evidence["contribution"][label] for evidence in why["evidence"])
        assert why["baseline"][label] + parts == pytest.approx(score, abs=1e-5)
    spans = {e["rule"]: text[slice(*e["spans"][0])] for e in why["evidence"]}
    assert spans["superb"] == "Superb"


def test_explained_text_cannot_drive_the_terminal(cli, trained):
    run = cli("explain", "[bold]awful[/nope] \x1b[2J :smile:", "-m", trained)
    assert "[bold]awful[/nope]" in run.out
    assert ":smile:" in run.out
    assert "\x1b" not in run.out


@pytest.mark.parametrize(
    ("text", "language"),
    [("It broke and the seller was awful", "en"), ("Es el peor producto que he comprado", "es")],
)
def test_the_built_in_model_follows_the_language(cli, tmp_path, text, language):
    (path := tmp_path / "in.txt").write_text(f"{text}\n")
    run = cli("predict", path)
    assert f"Languages: 1 {language}" in run.err
    assert (run.rows[0]["predicted"], run.rows[0]["language"]) == ("negative", language)


def test_a_language_that_starts_late_in_a_stream_gets_its_own_model(cli, tmp_path):
    for number, text in enumerate(
        ["They would not answer my awful emails", "Llegó rota y es muy mala"]
    ):
        (tmp_path / f"{number}.csv").write_text("review,language\n" + f"{text},?\n" * 50)
    rows = cli("predict", tmp_path).rows
    assert [row["sentirule_language"] for row in rows] == ["en"] * 50 + ["es"] * 50
    assert {(row["predicted"], row["language"]) for row in rows} == {("negative", "?")}
    forced = cli("predict", tmp_path, "--language", "Spanish").rows
    assert [row["sentirule_language"] for row in forced] == ["other"] * 50 + ["es"] * 50
    assert "sentirule_language" not in cli("predict", tmp_path, "-m", "en").rows[0]


def test_another_language_is_told_how_to_train(cli, tmp_path):
    (path := tmp_path / "in.txt").write_text("Det er ikke godt, og jeg er meget skuffet\n" * 5)
    run = cli("predict", path)
    assert (run.status, run.out) == (2, "")
    assert "sentirule train" in run.err
    assert cli("predict", path, "-m", "auto").rows[0]["status"] == "other-language"


def test_overrides_correct_the_model(cli, trained, tmp_path):
    (path := tmp_path / "in.txt").write_text("superb\n")
    (table := tmp_path / "mine.csv").write_text("phrase,class,strength\nsuperb,negative,3\n")
    (row,) = cli("predict", path, "-m", trained, "--overrides", table).rows
    assert row["predicted"] == "negative"

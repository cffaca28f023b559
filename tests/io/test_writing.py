import csv
import json
import sys
import zipfile

import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentirule import InputError
from sentirule.io.tables import read_table
from sentirule.io.writing import new_column_prefix, table_writer, write_table, write_workbook
from sentirule.reviews.source import open_reviews
from sentirule.terminal import safe_for_terminal

CELLS = {
    "id": ["007", "12345678901234567890", "1e5"],
    "day": ["01/02/2024", "2024-02-01", ""],
    "text": ['Say "hi", ok', "two\nlines\tand é", "1+1="],
}


def copy(source, target):
    with table_writer(target) as write:
        for batch in open_reviews(source):
            write(batch.table)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "xlsx"])
def test_values_pass_through_as_written(tmp_path, suffix):
    table, path = pa.table(CELLS), tmp_path / f"out.{suffix}"
    with table_writer(path) as write:
        write(table.slice(0, 0))
        write(table.slice(0, 1))
        write(pl.from_arrow(table.slice(1)))
    assert read_table(path).to_pydict() == CELLS


def test_csv_is_copied_byte_for_byte(save, tmp_path):
    source = save(',text,n,n\n0,"Good, very good",007,1.50\n1,,,-3\n')
    copy(source, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == source.read_bytes()


def test_json_keeps_its_types_and_late_keys(save, tmp_path, small_blocks):
    line = '{"id": 123456789012345678901, "p": 1.50, "text": "a b", "u": {"ok": [true, "x"]}}\n'
    source = save(line * 20 + line.replace('{"id"', '{"late": 1, "id"'), "a.jsonl")
    copy(source, tmp_path / "out.jsonl")
    written = (tmp_path / "out.jsonl").read_text().splitlines(keepends=True)
    assert written[0] == line
    assert json.loads(written[-1])["late"] == 1
    with pytest.raises(InputError, match=r"'late'.*\.jsonl"):
        copy(source, tmp_path / "out.csv")


@given(st.lists(st.text(), min_size=1))
def test_other_readers_agree(tmp_path_factory, cells):
    folder = tmp_path_factory.getbasetemp()
    cells = ["a" + cell for cell in cells]  # so that none is a formula
    table = pa.table({"text": cells, "p": [float("nan")] * len(cells)})
    write_table(table, folder / "any.csv")
    write_table(table, folder / "any.json")
    with (folder / "any.csv").open(newline="", encoding="utf-8") as stream:
        assert [row["text"] for row in csv.DictReader(stream)] == cells
    assert json.loads((folder / "any.json").read_bytes()) == [{"text": c, "p": None} for c in cells]


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_no_cell_or_header_is_a_formula(tmp_path, suffix):
    formulas = ['=HYPERLINK("http://a.test","x")', "@home", " -ish", "\tx", "+1+A1", "＝1", "\n=1"]
    plain = ["-2", "+1,5", "-1.5e-3", "-20%", "-", "+", "fine", "a=b", ""]
    table = pa.table({"=text": formulas + plain, "n": [-1.5] * 16})
    write_table(table, path := tmp_path / f"a.{suffix}")
    with path.open(newline="", encoding="utf-8") as stream:
        rows = list(csv.reader(stream, delimiter="," if suffix == "csv" else "\t"))
    assert rows[0] == ["'=text", "n"]
    assert rows[1:] == [[cell, "-1.5"] for cell in ["'" + cell for cell in formulas] + plain]


@pytest.mark.parametrize("suffix", ["json", "parquet", "xlsx"])
def test_other_formats_keep_formulas_as_text(tmp_path, suffix):
    write_table(pa.table({"text": ["=1+1"]}), path := tmp_path / f"a.{suffix}")
    assert read_table(path)["text"].to_pylist() == ["=1+1"]


def test_json_has_no_nan_inside_lists(tmp_path):
    cells = [{"xs": [float("nan"), 1.5], "s": {"x": float("inf")}}]
    write_table(pa.Table.from_pylist(cells), tmp_path / "a.json")
    written = json.loads((tmp_path / "a.json").read_text(), parse_constant=pytest.fail)
    assert written == [{"xs": [None, 1.5], "s": {"x": None}}]


def test_several_sheets(tmp_path):
    sheets = {"Topics": pl.DataFrame({"topic": ["=lid"]}), "Rows": pa.table(CELLS)}
    write_workbook(sheets, tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", sheet="Topics").to_pydict() == {"topic": ["=lid"]}
    assert read_table(tmp_path / "a.xlsx", sheet="Rows").to_pydict() == CELLS


def test_a_workbook_holds_no_formula(tmp_path):
    cells = ["=1+1", "{=1+1}", "<r></r></is><f>1+1</f><is><r></r>", "https://example.org"]
    write_table(pa.table({"text": cells, "p": [float("inf")] * 4}), tmp_path / "a.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b"hyperlink" not in sheet
    assert read_table(tmp_path / "a.xlsx")["text"].to_pylist() == cells


def test_a_workbook_never_truncates(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        write_table(pa.table({"text": ["x" * 40_000]}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.json", "a.parquet", "a.xlsx"])
def test_an_interruption_leaves_the_previous_file(save, tmp_path, name):
    path = save("previous", name)
    with pytest.raises(KeyboardInterrupt), table_writer(path) as write:
        write(pa.table(CELLS))
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "previous"


def test_outputs_that_are_refused(save, tmp_path):
    source = save("text\nfine\n")
    (tmp_path / "link.csv").symlink_to(source)
    for name, message in [
        ("reviews.csv", "also an input"),
        ("link.csv", "also an input"),
        ("out.doc", "must end in"),
        ("nowhere/out.csv", "does not exist"),
    ]:
        with pytest.raises(InputError, match=message):
            write_table(pa.table(CELLS), tmp_path / name, inputs=[source])
    assert source.read_text() == "text\nfine\n"


def test_a_terminal_gets_no_control_codes(capsys, monkeypatch):
    text = "a\x1b[2Jb\x9b\u202e\rc"
    assert safe_for_terminal(text) == "a�[2Jb�� c"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_table(pa.table({"text": [text]}), None)
    assert capsys.readouterr().out == 'text\n"a�[2Jb�� c"\n'


def test_new_columns_avoid_old_names():
    new = ["predicted", "status"]
    assert new_column_prefix(["text"], new) == ""
    assert new_column_prefix(["Status"], new) == "sentirule_"
    assert new_column_prefix(["status", "sentirule_status"], new) == "sentirule2_"

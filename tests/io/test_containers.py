"""JSON, workbooks, Parquet, folders and globs."""

import datetime
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from sentirule import InputError, read_reviews
from sentirule.io import limits
from sentirule.io.tables import read_table
from sentirule.reviews.source import open_reviews

RECORDS = [{"text": "It works very well.", "stars": 5}, {"text": "It broke at once.", "stars": 1}]
EXPECTED = [("It works very well.", 5), ("It broke at once.", 1)]


def pairs(path, **options):
    return read_reviews(path, **options).select("text", "rating").rows()


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return path


@pytest.mark.parametrize(
    "document",
    [
        RECORDS,
        {"count": 2, "data": {"reviews": RECORDS}, "links": [{"next": None}]},
        [{"id": 1, "review": record, "reply": {"text": "We are so sorry."}} for record in RECORDS],
        [{"sku": "a", "reviews": RECORDS[:1]}, {"sku": "b", "reviews": RECORDS[1:]}],
        {key: [record[key] for record in RECORDS] for key in RECORDS[0]},
        {key: {at: record[key] for at, record in enumerate(RECORDS)} for key in RECORDS[0]},
        {"first": RECORDS[0], "second": RECORDS[1]},
        {"columns": ["text", "stars"], "index": [0, 1], "data": EXPECTED},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_shapes(save, document, indent):
    assert pairs(save(json.dumps(document, indent=indent), "a.json")) == EXPECTED


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt"])
def test_json_lines(save, name):
    assert pairs(save(lines(RECORDS) + "\n", name)) == EXPECTED


def test_json_texts_of_any_type_keep_their_rows(save):
    content = lines(
        [{"text": "Nice \ud83d"}, {"text": 10}, {"text": None}, {}, {"text": "a\u2028b"}]
    )
    assert read_reviews(save(content, "a.jsonl"))["text"].to_list() == [
        *("Nice ?", "10", "", "", "a\u2028b")
    ]


def test_two_lists_need_a_choice(save):
    path = save(json.dumps({"train": RECORDS, "test": RECORDS[:1]}), "a.json")
    with pytest.raises(InputError, match=r"'train', 'test'.*--sheet"):
        read_reviews(path)
    assert pairs(path, sheet="test") == EXPECTED[:1]


def test_bad_json_names_its_line(save):
    with pytest.raises(InputError, match="Line 3 "):
        read_reviews(save(lines(RECORDS) + '{"text": \n', "a.jsonl"))


@pytest.mark.parametrize("depth", [limits.MAX_NESTING + 5, 200_000])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_deep_json(save, depth, name):
    with pytest.raises(InputError, match="nested more than"):
        read_reviews(save('{"text": "a", "b": ' + "[" * depth + "]" * depth + "}", name))


def test_a_late_key_that_would_change_the_text(save, small_blocks):
    path = save(lines(RECORDS * 30 + [{"title": "Late", **RECORDS[0]}]), "a.jsonl")
    with pytest.raises(InputError, match=r"'title' first appears.*--text"):
        list(open_reviews(path))
    assert sum(map(len, open_reviews(path, text="text"))) == 61
    assert read_reviews(path)["text"][-1] == "Late\nIt works very well."


def test_a_survey_workbook(tmp_path):
    header = ["Respondent", "Submitted", "How would you rate us?", "What could we do better?"]
    answers = [
        ["Spring survey"],
        [],
        header,
        ["007", datetime.date(2024, 2, 1), 5, "Nothing at all, thank you."],
        [],
        [12, datetime.date(2024, 3, 1), 2, "Answer the phone sooner."],
    ]
    notes = [["About this file"], ["It was exported by the survey tool."]]
    path = workbook(tmp_path / "a.xlsx", Notes=notes, Answers=answers, Empty=[])
    assert read_reviews(path).select("text", "rating", "date").rows() == [
        ("Nothing at all, thank you.", 5, datetime.date(2024, 2, 1)),
        ("Answer the phone sooner.", 2, datetime.date(2024, 3, 1)),
    ]
    table = read_table(path)
    assert table["Respondent"].to_pylist() == ["007", "12"]
    assert table["Submitted"].to_pylist() == ["2024-02-01", "2024-03-01"]


def test_two_sheets_of_reviews_need_a_choice(tmp_path):
    rows = [("text", "stars"), *EXPECTED]
    path = workbook(tmp_path / "a.xlsx", May=rows, June=rows[:2])
    with pytest.raises(InputError, match=r"'May', 'June'.*--sheet"):
        read_reviews(path)
    assert pairs(path, sheet="june") == pairs(path, sheet=2) == EXPECTED[:1]
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_reviews(path, sheet="July")


def test_workbooks_that_would_fill_memory(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="stray cells"):
        read_reviews(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 200_000)
    long = workbook(tmp_path / "long.xlsx", A=[[f"{at}" + "x" * 30_000] for at in range(9)])
    shared = workbook(tmp_path / "shared.xlsx", A=[["x" * 30_000]] * 9)
    for path in (long, shared):
        with pytest.raises(InputError, match="unpacks to more"):
            read_reviews(path)


def test_damaged_containers(tmp_path, save):
    whole = workbook(tmp_path / "a.xlsx", A=[("text", "stars"), *EXPECTED]).read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "text\nfine\n")
    for path in (save(whole[:900], "cut.xlsx"), tmp_path / "a.zip", save("PAR1 no", "a.parquet")):
        with pytest.raises(InputError, match=path.name):
            read_reviews(path)


def test_parquet_with_types_and_structs(tmp_path):
    noon = datetime.datetime(2024, 2, 1, 12, tzinfo=datetime.UTC)
    records = [{"review": record, "date": noon, "label": 1, "tags": ["a"]} for record in RECORDS]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    frame = read_reviews(tmp_path / "a.parquet")
    assert frame.select("text", "rating").rows() == EXPECTED
    assert frame.select("label", "date").row(0) == (1, noon.date())


def test_a_folder_for_each_class(save, tmp_path):
    save("Muy rápido, señor.", "set/pos/1.txt", "cp1252")
    save("Slow.\nAnd loud.", "set/neg/1.txt")
    save("", "set/neg/2.txt")
    save("About the set", "set/README.txt")
    save(b"\x00\x01", "set/pos/.DS_Store")
    assert read_reviews(tmp_path / "set").rows() == [
        ("Slow.\nAnd loud.", "neg"),
        ("", "neg"),
        ("Muy rápido, señor.", "pos"),
    ]


def test_a_glob_lines_up_columns_by_name(save, tmp_path):
    save("text,stars\nIt works very well.,5\n", "r[1].csv")
    save("Stars;Text\n1;It broke at once.\n", "r[2].csv")
    assert pairs(tmp_path / "r[1].csv") == EXPECTED[:1]
    assert pairs(tmp_path / "r*.csv") == EXPECTED
    assert [len(batch) for batch in open_reviews(tmp_path / "r*.csv")] == [1, 1]
    save("words,stars\nAnother layout,3\n", "r[3].csv")
    with pytest.raises(InputError, match=r"r\[3\].csv: there is no column 'text'"):
        list(open_reviews(tmp_path / "r*.csv"))
    with pytest.raises(InputError, match="no such file"):
        read_reviews(tmp_path / "*.tsv")


def test_a_subfolder_hides_no_review(save, tmp_path):
    for name in ("a.txt", "b.txt", "old/c.txt", "README.txt", "_SUCCESS"):
        save(name, f"set/{name}")
    assert read_reviews(tmp_path / "set").rows() == [("a.txt",), ("b.txt",), ("old/c.txt",)]
    save("new/d.txt", "set/new/d.txt")
    assert read_reviews(tmp_path / "set")["label"].to_list() == [None, None, "new", "old"]


def test_a_folder_of_parquet_with_its_partitions(save, tmp_path):
    for record, shop in zip(RECORDS, ("A%2FB", "__HIVE_DEFAULT_PARTITION__"), strict=True):
        part = save("", f"set.parquet/year=2024/store={shop}/part-0.snappy.parquet")
        pq.write_table(pa.Table.from_pylist([record]), part)
    for marker in ("_SUCCESS", ".part-0.crc", "_temporary/0/part-1.parquet"):
        save("", f"set.parquet/{marker}")
    for note in ("notes.txt", "VERSION"):
        save("Made by the nightly job.", f"set.parquet/{note}")
    assert pairs(tmp_path / "set.parquet") == EXPECTED
    assert read_reviews(tmp_path / "set.parquet")["group"].to_list() == ["A/B", None]
    assert read_table(tmp_path / "set.parquet")["year"].to_pylist() == ["2024"] * 2


@pytest.mark.parametrize(
    "nest", [lambda cells: cells, lambda c: pa.StructArray.from_arrays([c], "a")]
)
def test_parquet_that_would_fill_memory(tmp_path, monkeypatch, nest):
    cells = pa.DictionaryArray.from_arrays([0] * 8000, ["word " * 100_000])
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": nest(cells)}), path, store_schema=False)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    sizes, read = [], pq.ParquetFile.iter_batches

    def watched(*arguments, **options):
        return (sizes.append(batch.nbytes) or batch for batch in read(*arguments, **options))

    monkeypatch.setattr(pq.ParquetFile, "iter_batches", watched)
    with pytest.raises(InputError, match="unpack to more"):
        read_reviews(path)
    assert sum(sizes) < 100_000_000  # of 4 GB


@pytest.mark.parametrize(("top", "left"), [(0, 0), (3, 2)])
def test_merged_cells_belong_to_each_of_their_rows(tmp_path, top, left):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        sheet.write_row(top, left, ["product", "review"])
        sheet.merge_range(top + 1, left, top + 3, left, "Bottle")
        sheet.write(top + 1, left + 1, EXPECTED[0][0])
        sheet.merge_range(top + 2, left + 1, top + 3, left + 1, EXPECTED[1][0])
        sheet.write(top + 4, left + 1, "It has no product.")
    assert read_reviews(tmp_path / "a.xlsx")["group"].to_list() == ["Bottle", "Bottle", None]


def with_sheet_data(path, xml):
    with zipfile.ZipFile(workbook(path, A=[["text"], ["It works very well."]])) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace("</sheetData>", xml + "</sheetData>"))
    return path


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (
            f"<row>{'<c/>' * 16_000}<c><v>1</v></c></row><row r='1048576'><c><v>1</v></c></row>",
            "spans",
        ),
        (f"<row r='3'><c r='XFA3'/><c><v>1</v></c></row>{'<row/>' * 9_000}", "spans"),
        ("<a>" * 100_000 + "</a>" * 100_000, "nested"),
    ],
    ids=["cells", "rows", "depth"],
)
def test_workbooks_with_cells_that_have_no_place(tmp_path, xml, message):
    with pytest.raises(InputError, match=message):
        read_reviews(with_sheet_data(tmp_path / "a.xlsx", xml))
    row = '<row><c t="inlineStr"><is><t>It broke at once.</t></is></c></row>'
    assert len(read_reviews(with_sheet_data(tmp_path / "b.xlsx", row))) == 2


def test_a_deep_subfolder_hides_no_review(save, tmp_path):
    for name in ("a.txt", "old/2023/b.txt"):
        save(name, f"set/{name}")
    assert read_reviews(tmp_path / "set").rows() == [("a.txt",), ("old/2023/b.txt",)]


def test_a_glob_over_partitions_keeps_their_columns(save, tmp_path):
    for shop in "AB":
        save("text\nIt works very well.\n", f"run=1/store={shop}/part.csv")
    table = read_table(tmp_path / "run=1/*/*.csv")
    assert (table.column_names, table["store"].to_pylist()) == (["text", "store"], ["A", "B"])


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_parquet_in_any_encoding(tmp_path, encoding):
    table, path = pa.Table.from_pylist(RECORDS), tmp_path / "a.parquet"
    pq.write_table(table, path, use_dictionary=False, column_encoding={"text": encoding})
    assert pairs(path) == EXPECTED


def test_a_workbook_that_declares_more_strings_than_fit(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", '<sst uniqueCount="4000000000"/>')
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_reviews(path)

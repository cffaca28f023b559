import csv
import gzip
import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentirule import InputError, read_reviews
from sentirule.io import limits, quoting, streams
from sentirule.io.tables import read_table
from sentirule.reviews.source import open_reviews

TEXTS = [
    "Boils fast, and the café loves it.",
    'It burnt the "toast"; awful.',
    "El niño dijo “qué rápido” y se fue.",
]


def as_csv(rows, delimiter=",", ending="\n", **options):
    out = io.StringIO(newline="")
    csv.writer(out, delimiter=delimiter, lineterminator=ending, **options).writerows(rows)
    return out.getvalue()


def sample(**options):
    return as_csv([("review", "stars"), *zip(TEXTS, (5, 1, 3), strict=True)], **options)


def texts(path, **options):
    return [text for batch in open_reviews(path, **options) for text in batch.text.to_pylist()]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_dialects_and_encodings(save, delimiter, encoding, ending):
    frame = read_reviews(save(sample(delimiter=delimiter, ending=ending), encoding=encoding))
    assert frame["text"].to_list() == TEXTS
    assert frame["rating"].to_list() == [5, 1, 3]


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\n" + sample(delimiter=";"),
        "Customer reviews, spring export\n\nExported:,2024-05-01\n\n" + sample(),
        "Reviews,\n,\n" + sample() + "\n   \n",
        sample().rstrip("\n"),
        sample(quoting=csv.QUOTE_ALL),
        sample(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
        sample().replace("\n", ",\n"),
        sample().replace("\n", ",\n").replace("stars,", "stars"),
        sample().replace("\n", "\n\ufeffreview,stars\n", 2),
        sample().partition("\n")[2],
    ],
)
def test_things_around_the_table(save, content):
    assert texts(save(content)) == TEXTS


def test_line_breaks_inside_quotes_stay(save):
    path = save('review,stars\r\n"one\ntwo",5\r\n"three\r\r\nfour",1\r\n')
    assert texts(path) == ["one\ntwo", "three\r\r\nfour"]


def test_quotes_that_quote_nothing(save):
    assert texts(save('review,stars\nA 5" screen,5\n"Dim, sadly",2\n')) == [
        'A 5" screen',
        "Dim, sadly",
    ]
    rows = ["Plain and fine"] * 300 + ['"Best" is a stretch', '"Never closed', "The last one"]
    path = save("review\tstars\n" + "".join(f"{row}\t3\n" for row in rows), "a.tsv")
    assert texts(path) == rows


def test_a_lone_column_keeps_commas_and_empty_rows(save):
    assert texts(save('review\nGood, cheap\n\n"Bad, dear"\nNA\n')) == [
        "Good, cheap",
        "",
        "Bad, dear",
        "NA",
    ]


def test_texts_that_look_like_values(save):
    assert texts(save("id,text\n1,NA\n2,null\n3,10\n4,\n")) == ["NA", "null", "10", ""]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_gzip_and_standard_input(save, monkeypatch, pack):
    data = pack(sample().encode())
    assert texts(save(data, "a.csv.gz")) == TEXTS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert texts("-") == TEXTS


@pytest.mark.parametrize("name", ["-", "lines.txt"])
@pytest.mark.parametrize(
    "lines", [["Great, love it"], ["Good, cheap", "", '"Bad" is kind, really', "text"]]
)
def test_plain_lines(save, monkeypatch, name, lines):
    content = "\r\n".join(lines) + "\r\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert texts(name if name == "-" else save(content, name)) == lines


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_table_without_its_extension(save, delimiter):
    rows = [("id", "description"), *enumerate(TEXTS)]
    assert texts(save(as_csv(rows, delimiter), "export.txt")) == TEXTS


@pytest.mark.parametrize("start", ["", "a bell \x07,pos\n"])
def test_a_late_accent_is_right_or_refused(save, small_blocks, start):
    content = f"text,label\n{start}" + "plain words,pos\n" * 200 + "un café,neg\n"
    assert texts(save(content))[-1] == "un café"
    path = save(content, encoding="cp1252")
    with pytest.raises(InputError, match="--encoding"):
        texts(path)
    assert texts(path, encoding="cp1252")[-1] == "un café"


@pytest.mark.parametrize(
    "word", ["año", "café", "it’s", "5 €", "¿qué?", "naïve – ok", "„groß“", "«\xa0café\xa0»"]
)
def test_one_windows_character_is_enough(save, word):
    content = "text,label\n" + "it works well enough,pos\n" * 30 + f"{word},neg\n"
    assert texts(save(content, encoding="cp1252"))[-1] == word


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("text,label\nfine,pos\ngood, cheap,pos\nbad,neg\n", "line 3"),
        ("text,label\na, b, c,pos\nd, e, f,neg\ng, h, i,neg\n", "line 2"),
        ('text,label\n"two\nlines",pos\n\nbad, dear,neg\n', "line 5"),
        ("text,label,,\nfine,pos,,\ngood, cheap, fast,pos\n", "line 3"),
        ("text,label,note\nfine,pos,\nnice,pos,\ngood, cheap,pos\n", "data row 3"),
        ("text,label\nfine,pos\nnice,pos\ngood, but it broke soon\n", "data row 3"),
        ("text,stars,note\nfine,4,\ngood, cheap,5\n", "data row 2"),
        ("text,label\nfine,pos\nsplit in\ntwo,neg\n", "line 3"),
        ('text,label\n"a, b",pos\n"never closed,neg\n"c, d",pos\n', "line 3"),
        ('"text","label"\n"fine","pos"\n"cut","ne', "line 3"),
    ],
)
def test_damage_is_refused_at_its_first_row(save, content, place):
    with pytest.raises(InputError, match=rf"{place}\b"):
        read_reviews(save(content))


def test_a_late_bad_row_is_numbered(save, small_blocks):
    path = save("text,label\n" + "fine,pos\n" * 500 + "good, cheap,pos\n")
    with pytest.raises(InputError, match="line 502 "):
        read_reviews(path)


def test_a_row_past_the_limit(save, small_blocks, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 2000)
    for name in ("a.csv", "a.txt"):
        with pytest.raises(InputError, match="limit of 2,000"):
            texts(save("text,id\nshort,1\n" + "x" * 5000 + ",2\n", name))
    assert texts(save("text,id\nshort,1\n" + "x" * 1900 + ",2\n"))[1] == "x" * 1900


@pytest.mark.parametrize(
    "content",
    [b"", b" \n", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), gzip.compress(b"text\n" * 99)[:-12]],
)
def test_files_that_hold_no_table(save, content):
    with pytest.raises(InputError, match=r"reviews\.csv"):
        read_reviews(save(content))


@given(
    st.lists(st.text('ab ,;"\n\ré😀', max_size=30), min_size=1, max_size=30), st.integers(24, 99)
)
def test_any_cells_survive_any_block_size(tmp_path_factory, cells, size):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(as_csv([("id", "text"), *enumerate(cells)], ending="\r\n").encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK_BYTES", size * 3)
        assert read_table(path, ["text"], encoding="utf-8")["text"].to_pylist() == cells


@pytest.mark.parametrize("text", ["Отличный телефон", "这个手机很好", "très bon", "good 😍"])
def test_a_block_may_end_inside_a_character(save, monkeypatch, text):
    path = save("text\n" + f"{text}\n" * 50)
    for size in range(400, 424):
        monkeypatch.setattr(streams, "BLOCK_BYTES", size)
        assert texts(path) == [text] * 50


@given(st.lists(st.sampled_from(["a", ",", '"', '""', '","', "\n", "\r\n", '"\n"']), max_size=14))
def test_the_fast_cut_agrees_with_the_grammar(parts):
    data = memoryview("".join(parts).encode())
    assert quoting.end_of_rows(data, ",", "doubled") == quoting._end_by_grammar(
        data, ",", "doubled"
    )


@given(st.text('text,;label"\n\r\t 15é\\{[', max_size=60), st.sampled_from([".csv", ".txt"]))
def test_noise_gives_rows_or_a_clear_error(tmp_path_factory, noise, suffix):
    path = tmp_path_factory.getbasetemp() / f"noise{suffix}"
    path.write_bytes(noise.encode())
    try:
        assert read_reviews(path)["text"].null_count() == 0
    except InputError as error:
        assert "noise" in str(error)


@pytest.mark.parametrize(("delimiter", "above"), [("\t", 1), ("\t", 900), (";", 1), (",", 1)])
def test_two_stray_quotes_merge_no_rows(save, delimiter, above):
    rows = ["Fine"] * above + ['"Waterproof they said.', "Good value", 'It fits a 15"', "Fine"]
    path = save(f"rating{delimiter}review\n" + "".join(f"5{delimiter}{row}\n" for row in rows))
    assert texts(path) == rows


def test_stray_quotes_past_the_first_block_are_refused(save, small_blocks):
    path = save("n\treview\n" + "5\tFine\n" * 200 + '5\t"Dry\n5\tGood\n5\tA 15"\n', "a.tsv")
    with pytest.raises(InputError, match="line 202 "):
        texts(path)


def test_a_quoted_text_may_hold_lines_with_delimiters(save):
    assert (
        texts(save('stars,review\n4,Fine\n5,"Good\nBut, sadly\nloud, too"\n'))[1].count("\n") == 2
    )


@pytest.mark.parametrize("path", [r"C:\new\temp and \\server", r"C:\\new\\temp and \\\\server"])
def test_backslashes_that_escape_nothing_stay(save, path):
    content = f'review,stars\n"He said \\"great\\" but no",1\n"In {path} it fails",1\n'
    assert texts(save(content)) == [
        'He said "great" but no',
        r"In C:\new\temp and \\server it fails",
    ]


@pytest.mark.parametrize("damage", [b"Est\xe1 bien", b"Muy r\xc3", b"Bien \xf0\x9f\x98"])
def test_damaged_utf8_is_not_taken_for_a_code_page(save, damage):
    path = save("text,stars\nPésimo y dañado,1\n".encode() + damage + b",4\n")
    with pytest.raises(InputError, match="--encoding utf8-lossy"):
        texts(path)
    first, second = texts(path, encoding="utf8-lossy")
    assert (first, second.count("\ufffd")) == ("Pésimo y dañado", 1)


@pytest.mark.parametrize(
    "content",
    [
        b"text,stars\nNice " + "😀".encode()[:-1] + b",5\n",
        "text,stars\nОчень хороший товар,5\nПлохо".encode()[:-1] + b",1\n",
        "text,stars\nCafé was good,5\nBad,1\n".encode("cp1252"),  # too short to tell from Greek
        "reseña,stars\nPésimo,1\n".encode().replace("ñ".encode(), b"\xc3"),
    ],
)
def test_a_code_page_in_doubt_is_refused(save, content):
    with pytest.raises(InputError, match="--encoding cp1252"):
        texts(save(content))


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.jsonl", "a.json"])
def test_every_parser_refuses_damaged_utf8(save, name):
    path = save('{"text": "Pésimo y r'.encode() + b'\xc3"}\n', name)
    with pytest.raises(InputError, match=r"not valid utf-8 after .*Pésimo y r'"):
        texts(path)


def test_windows_1252_with_a_word_that_was_garbled_earlier(save):
    lines = ["Größe und Qualität sind schön"] * 30 + ["Wirklich schÃ¶n"]
    assert texts(save("text\n" + "\n".join(lines), encoding="cp1252")) == lines

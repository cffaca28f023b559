"""The shapes that stores, scrapers and survey tools export, and files with no header."""

import datetime
import json

import pytest
import xlsxwriter

from sentirule import read_reviews
from sentirule.io.tables import read_table
from sentirule.reviews.source import open_reviews

GOOD, BAD = "It works very well.", "It broke at once."


def copied(path, **options):
    """The texts as a command that writes each row again sees them."""
    return [text for batch in open_reviews(path, **options) for text in batch.text.to_pylist()]


@pytest.mark.parametrize(
    "header",
    [
        "reviewtext,starrating,reviewdate,replydate",
        "response,score,Completion time,Start time",
        "Respuesta,Puntuación,Fecha de la reseña,Fecha de compra",
        "comment,starRating,createTime,updateTime",
        "Please tell us why,How would you rate us?,End Date,Start Date",
    ],
)
def test_the_review_and_its_own_date(save, header):
    path = save(f"{header}\n{GOOD},5,2024-01-31,2024-01-01\n{BAD},1,2024-02-01,2024-01-02\n")
    frame = read_reviews(path)
    assert frame.select("text", "stars").rows() == [(GOOD, 5), (BAD, 1)]
    assert frame["date"][0] == datetime.date(2024, 1, 31)


def test_a_review_has_its_own_rating_and_title(save):
    path = save(f"rating,review_rating,Título de la reseña,Reseña\n4.3,1,Mal,{BAD}\n")
    assert read_reviews(path).select("text", "stars").rows() == [(f"Mal\n{BAD}", 1)]


@pytest.mark.parametrize(("titles", "joined"), [("AABB", False), ("ABAB", True)])
def test_the_title_of_a_product_is_not_read(save, titles, joined):
    rows = "".join(f"{sku},{title},{GOOD}\n" for sku, title in zip("1122", titles, strict=True))
    assert (copied(save("asin,title,body\n" + rows))[0] != GOOD) == joined


@pytest.mark.parametrize(
    "extra",
    [
        "Response,Open-Ended Response\n",
        'Q1,Any comments?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n',
    ],
)
def test_the_extra_header_rows_of_survey_tools(save, extra):
    frame = read_reviews(save(f"Q1,Q2\n{extra}5,{GOOD}\n1,{BAD}\n"), rating="Q1")
    assert frame.select("text", "stars").rows() == [(GOOD, 5), (BAD, 1)]


def test_a_store_feed(save):
    entries = [{"im:rating": {"label": "5"}, "content": {"label": GOOD}}]
    path = save(json.dumps({"feed": {"entry": entries, "link": [{"rel": "next"}]}}), "a.json")
    assert read_reviews(path).select("text", "stars").rows() == [(GOOD, 5)]


@pytest.mark.parametrize(
    "lines",
    [
        [GOOD, BAD],
        ["Great product", "Hate it", "5 stars"],
        ["Great app, works well", "Slow, ugly", "It is okay"],
        ["Very nice", "Good, but slow", "Bad, and dear", "Cheap, and fast"],
    ],
)
def test_a_lone_column_with_or_without_a_header(save, lines):
    content = "\n".join(lines) + "\n"
    assert copied(save(content)) == lines
    for header in ("review", "Q1", "What did you think?", "Please explain.", "Open feedback"):
        assert copied(save(f"{header}\n{content}")) == lines


@pytest.mark.parametrize("beside", [("positive", "negative"), ("Ann", "Bo"), ("5 stars", "1 star")])
def test_a_first_review_is_not_a_header(save, beside):
    assert copied(save(f"{GOOD},{beside[0]}\n{BAD},{beside[1]}\n")) == [GOOD, BAD]


def test_punctuation_on_every_line_is_no_delimiter(save):
    lines = ["Good; but slow", "Bad; and dear"]
    assert copied(save("\n".join(["review", *lines]))) == lines


def test_naming_a_column_settles_the_header(save):
    assert copied(save(f"Things to improve\n{BAD}\n"), text="things to improve") == [BAD]


def test_a_year_among_the_questions(save):
    path = save(f"id,What went well?,Would you return?,2024\n1,{GOOD},yes,3\n2,{BAD},no,4\n")
    assert copied(path) == [GOOD, BAD]


def test_blank_rows_and_totals(save):
    path = save(f"review,stars\n{GOOD},5\n,\n\n{BAD},1\nTotal,240\n")
    assert copied(path) == [GOOD, "", BAD, "Total"]
    assert read_reviews(path)["text"].to_list() == [GOOD, BAD]
    for content in ("review,stars\nTotal,5\n", "review,stars,date\nTotal,5,2024-01-31\n"):
        assert read_reviews(save(content))["text"].to_list() == ["Total"]


@pytest.mark.parametrize("rows", [1, 1500])
def test_a_lone_windows_character_is_never_garbled(save, rows):
    for word in ("£20", "25°C", "½", "Ñ", "São", "™", "•", "crème", "Éxito", "a\u00a0b", "¡¡¡"):
        content = "text,stars\n" + "it works well enough,5\n" * rows + f"the {word} was fine,1\n"
        assert copied(save(content, encoding="cp1252"))[-1] == f"the {word} was fine"


def test_a_workbook_keeps_its_decimals_and_times(tmp_path):
    values = [40.4167754321098, 1e-12, 0.1 + 0.2, 123456789012345, "1.50", "007", True]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(1, 1, ["text", *[GOOD] * 8])
        sheet.write_column(1, 2, ["value", *values])
        sheet.write_datetime(9, 2, datetime.time(10, 30), book.add_format({"num_format": "hh:mm"}))
    assert read_table(tmp_path / "a.xlsx")["value"].to_pylist() == [
        *("40.4167754321098", "1e-12", "0.3", "123456789012345", "1.50", "007", "true", "10:30:00")
    ]


def test_formatted_empty_cells_do_not_count_towards_the_limit(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", GOOD])
        sheet.write_blank(100_000, 500, None, book.add_format({"bold": True}))
    assert copied(tmp_path / "a.xlsx") == [GOOD]


@pytest.mark.parametrize("header", ["Things we could improve,Order No.", "document,positive"])
def test_words_above_numbers_are_a_header(save, header):
    assert copied(save(f"{header}\n{GOOD},1\n{BAD},0\n")) == [GOOD, BAD]


@pytest.mark.parametrize(("beside", "rows"), [("Guest", 1), ("Mood", 10)])
def test_a_phrase_can_be_a_header(save, beside, rows):
    content = f"Things we could do better,{beside}\n" + f"{GOOD},Joy\n" * rows
    assert copied(save(content)) == [GOOD] * rows


def test_a_title_above_a_lone_question(save):
    assert copied(save(f"Spring survey\n\nWhat did you think?\n{GOOD}\n{BAD}\n")) == [GOOD, BAD]


@pytest.mark.parametrize("padding", range(500, 509))
def test_a_first_accent_across_two_blocks(save, small_blocks, padding):
    text = "a" * padding + "😀 café"
    assert copied(save(f"text\n{text}\n")) == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Отличный товар, очень доволен покупкой", "cp1251"),
        ("这个产品很好,非常满意,质量也不错", "gb18030"),
    ],
)
def test_other_code_pages_are_not_taken_for_windows_1252(tmp_path, text, encoding):
    (path := tmp_path / "reviews.csv").write_bytes(("text\n" + f'"{text}"\n' * 5).encode(encoding))
    assert read_reviews(path)["text"].to_list() == [text] * 5


@pytest.mark.parametrize(
    "first",
    [
        *(
            "Thank you for the quick delivery.",
            "Your app keeps crashing",
            "Great content",
            "Excellent",
        ),
        *("No stars for this one", "Is this a joke? It broke.", "Please fix the lid."),
    ],
)
def test_a_first_answer_is_not_a_header(save, first):
    assert copied(save(f"{first}\n{GOOD}\n{BAD}\n")) == [first, GOOD, BAD]


@pytest.mark.parametrize("header", ["What should we improve?\n", "Q1\n", "review\n", ""])
@pytest.mark.parametrize("answer", ["Content", "Rating", "Why not?"])
def test_a_later_answer_is_not_a_header(save, header, answer):
    lines = [GOOD, BAD, "", answer, GOOD]
    assert copied(save(header + "\n".join(lines))) == lines


@pytest.mark.parametrize("header", ["What was good?,What was bad?", "name,comment"])
def test_a_row_of_answers_is_not_a_header(save, header):
    path = save(f"{header}\nPrice,{BAD}\n\nContent,Reviews\nPrice,{GOOD}\n")
    assert len(read_reviews(path)) == 3


@pytest.mark.parametrize("above", ["sep=,\n", "# Exported: 2024-05-01\n# Form: spring\n"])
def test_notes_above_a_lone_question(save, above):
    assert copied(save(f"{above}What did you think?\n{GOOD}\n{BAD}\n")) == [GOOD, BAD]

"""What the columns mean."""

import csv
import datetime
import io
import logging
import subprocess
import sys

import pytest

from sentirule import InputError, read_reviews
from sentirule.io.names import find_column
from sentirule.reviews.source import open_reviews

GOOD, BAD = "It works very well.", "It broke at once."


@pytest.fixture
def column(save):
    """A file of reviews with one more column."""

    def column(name, cells):
        out = io.StringIO()
        csv.writer(out).writerows([("text", name), *((GOOD, cell) for cell in cells)])
        return save(out.getvalue())

    return column


@pytest.mark.parametrize(
    "header",
    [
        ",REVIEW , Star\u00a0Rating,Review Date,other",
        "id,comentario,Calificación,fecha,respuesta",
        "reviewId,content,score,at,replyContent",
        "n,reviewText,overall,reviewTime,Developer Reply Text",
        "n,product_review,stars,created_at,company_response",
    ],
)
def test_headers(save, header):
    reply = "Thank you for writing to us about this matter."
    frame = read_reviews(save(f"{header}\n0,{GOOD},5,2024-01-31,\n1,{BAD},1,2024-02-01,{reply}\n"))
    assert frame.select("text", "stars").rows() == [(GOOD, 5), (BAD, 1)]
    assert frame["date"][0] == datetime.date(2024, 1, 31)


def test_decoys_titles_and_announcements(save, caplog):
    caplog.set_level(logging.INFO, "sentirule")
    path = save(
        "product_title,helpful_votes,rating_count,stars,title,body,reply\n"
        f"Steel kettle,1,3,5,Yes,{GOOD},Thank you so very much.\n"
        "steel  KETTLE,4,3,2,,,We are sorry to hear it.\n"
    )
    assert read_reviews(path).select("text", "stars", "group").rows() == [
        (f"Yes\n{GOOD}", 5, "Steel kettle"),
        ("", 2, "Steel kettle"),
    ]
    assert "Text: 'title' + 'body'" in caplog.text
    assert "Scale: 1-5" in caplog.text


def test_repeated_headers(save):
    assert read_reviews(save(f"review,review\n{GOOD},{GOOD}\n"))["text"][0] == GOOD
    path = save(f"review,review\n{GOOD},{BAD}\n")
    with pytest.raises(InputError, match=r"'review', 'review_2'.*--text"):
        read_reviews(path)
    assert read_reviews(path, text=["review_2", "Review"])["text"][0] == f"{BAD}\n{GOOD}"


def test_missing_columns_are_refused_on_opening(column):
    path = column("id", [1, 2])
    with pytest.raises(InputError, match=r"no column 'body'.*'text', 'id'"):
        open_reviews(path, text="body")
    with pytest.raises(InputError, match=r"--label.*--rating"):
        open_reviews(path, need=["label"])


def test_find_column():
    assert find_column(["Aspect Term ", "x"], "target", "aspect_term") == "Aspect Term "
    assert find_column(["x"], "word") is None


@pytest.mark.parametrize(
    "cell",
    [
        *("4", "4.0", "4,0", "4/5", " 4 ", "4.0 out of 5 stars", "4,0 de 5 estrellas", "★★★★☆"),
        *("⭐️⭐️⭐️⭐️", "4 stars", "4 - Good", "Rated 4 out of 5 stars", "FOUR", "4e0"),
    ],
)
def test_ratings(column, cell):
    frame = read_reviews(column("rating", [cell, "n/a", ""]))
    assert frame["rating"].to_list() == [4, None, None]
    assert frame["label"].to_list() == ["positive", None, None]


@pytest.mark.parametrize(
    ("cells", "scale", "stars"),
    [
        ([1, 10], None, [1, 5]),
        ([0, 5, 10], None, [1, 3, 5]),
        (["1/10", "4/10"], None, [1, 7 / 3]),
        ([1, 4], "1-10", [1, 7 / 3]),
        ([0, 5], "1-5", [None, 5]),
        ([-2, 1], (-2, 2), [1, 4]),
    ],
)
def test_scales(column, cells, scale, stars):
    found = read_reviews(column("rating", cells), scale=scale)["stars"].to_list()
    assert found == pytest.approx(stars)


@pytest.mark.parametrize("cells", [[0, 1], [0, 3, 5], [20, 100], [4] * 30 + [7], ["4/5", "8/10"]])
def test_doubtful_scales(column, cells):
    with pytest.raises(InputError, match="--scale"):
        read_reviews(column("rating", cells))


def test_classes_and_the_ledger(column):
    path = column("stars", [1, 2.5, 3, 3.5, 5, ""])
    labels = {
        2: ["negative", "negative", None, "positive", "positive", None],
        3: ["negative", "negative", "neutral", "positive", "positive", None],
        5: [1, 2, 3, 4, 5, None],
    }
    for classes, expected in labels.items():
        assert read_reviews(path, classes=classes)["label"].to_list() == expected
    path.write_bytes(path.read_bytes() + b",\r\n ,4\r\n")
    source = open_reviews(path, classes=2, need=["label"])
    assert sum(map(len, source.labelled())) == source.ledger.used == 4
    assert source.order == ["negative", "positive"]
    assert str(source.ledger) == (
        "Rows: 8 read, 4 used, 4 set aside "
        "(1 blank, 1 with a middle rating, 1 with no rating, 1 with no text)."
    )


def test_labels(column):
    cells = ["POSITIVE", "Positive", " Positive ", "Positive", "very\u00a0bad", "Very  bad", "NA"]
    expected = ["Positive"] * 4 + ["very bad"] * 2 + [None]
    assert read_reviews(column("Sentiment", cells))["label"].to_list() == expected
    assert read_reviews(column("label", ["1", "0.0", "1.0"]))["label"].to_list() == [1, 0, 1]
    assert read_reviews(column("verdict", ["pos", "neg"]))["label"].to_list() == ["pos", "neg"]
    with pytest.raises(InputError, match="Is it an id"):
        read_reviews(column("id", range(500)), label="id")


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024-03-25T23:30:00-05:00", "2024-03-25 08:00:00.5Z", "2024/3/25"),
        *("25/03/2024", "3/25/2024 9:15 PM", "25.03.24", "03 25, 2024", "20240325", "45376"),
        *("March 25, 2024", "25 Mar 2024", "25-Mar-24", "25 de marzo de 2024", "Mar. 25th, 2024"),
        *("Mon, 25 Mar 2024 10:00:00 GMT", "Mon Mar 25 10:00:00 +0000 2024"),
        *("Reviewed in Canada on March 25, 2024", "1711360800", "1711360800000"),
    ],
)
def test_dates(column, cell):
    dates = read_reviews(column("date", [cell, "", cell]))["date"].to_list()
    assert dates == [datetime.date(2024, 3, 25), None, datetime.date(2024, 3, 25)]


def test_day_and_month_are_never_guessed(column):
    path = column("date", ["01/02/2024", "03/04/2024"])
    with pytest.raises(InputError, match=r"'01/02/2024'.*--date-order"):
        read_reviews(path)
    assert read_reviews(path, date_order="mdy")["date"][0] == datetime.date(2024, 1, 2)
    path = column("date", ["01/02/2024", "13/04/2024"])
    assert read_reviews(path)["date"][0] == datetime.date(2024, 2, 1)
    with pytest.raises(InputError, match="data row 2"):
        read_reviews(column("date", ["13/04/2024", "04/13/2024"]))


def test_unreadable_dates_are_reported(column, caplog):
    dates = read_reviews(column("date", ["2024-01-05", "2024-01-06", "2024-02-30"]))["date"]
    assert dates.is_null().to_list() == [False, False, True]
    assert "'2024-02-30' cannot be read" in caplog.text


@pytest.mark.parametrize(
    ("name", "usual", "late", "message"),
    [
        ("rating", "4", "9", "--scale"),
        ("date", "13/01/2024", "01/13/2024", "--date-order"),
        ("label", "1", "good", "whole numbers"),
    ],
)
def test_a_later_batch_cannot_contradict_the_first(
    column, small_blocks, name, usual, late, message
):
    path = column(name, [usual] * 100 + [late] * 9)
    with pytest.raises(InputError, match=f"data row 101.*{message}"):
        list(open_reviews(path, want=[name]))
    assert sum(map(len, open_reviews(path))) == 109  # a role that is not wanted is not read


def test_reading_whole_weighs_every_row(column, small_blocks):
    assert read_reviews(column("rating", [4] * 100 + [9] * 100))["label"][0] == "negative"


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_the_text_path_imports_only_arrow(save, tmp_path, suffix):
    script = f"""
import sys
from sentirule.reviews.source import open_reviews
from sentirule.io.writing import write_table
for source, target in (sys.argv[1:], (sys.argv[2], sys.argv[2] + "{suffix}")):
    write_table(next(iter(open_reviews(source))).table, target)
print({{"pandas", "polars", "sklearn", "numba"}} & set(sys.modules))
"""
    paths = [save(f"title,text,stars\nYes,{GOOD},5\n,,\n,,4\n"), tmp_path / f"out{suffix}"]
    result = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert result.stdout == "set()\n", result.stderr

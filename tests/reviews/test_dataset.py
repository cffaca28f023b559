"""An input read whole: row numbers, repeats, surveys and frames."""

import csv
import datetime
import io
import random

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sentirule import read_reviews
from sentirule.reviews.dataset import read_dataset

GOOD, BAD = "It works very well.", "It broke at once."
CANNED = "The delivery arrived late and the box was damaged."


@pytest.fixture
def table(save):
    def table(*rows):
        out = io.StringIO()
        csv.writer(out).writerows(rows)
        return save(out.getvalue())

    return table


def kept(data):
    return data.rows.filter(pl.col("set_aside").is_null())


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_rows_are_numbered_as_in_a_spreadsheet(save, small_blocks, ending):
    lines = ["review,stars", f'"{GOOD}\nYes.",5', "", "  ", ",", "review,stars", ",2"]
    lines += [f"{BAD} {n},1" if n % 3 else "" for n in range(1, 90)] + ["Total,240", "", ""]
    data = read_dataset(save(ending.join(lines)))
    assert data.rows["set_aside"][:6].to_list() == [
        *(None, "blank", "blank", "blank", "repeating the header", None)
    ]
    assert data.rows.row(5, named=True).items() >= {"row": 5, "text": "", "stars": 2}.items()
    assert data.rows.select("row", "text").row(-2) == (94, f"{BAD} 89")
    assert data.table["review"][94].as_py() == f"{BAD} 89"
    assert data.rows["set_aside"][-1] == "of totals"
    assert len(data.table) == len(data.rows) == data.ledger.read == 96


@pytest.mark.parametrize("name", ["ticket_id", "Customer", "Reservation number"])
def test_distinct_records_are_never_repeats(table, name):
    path = table((name, "comment"), *((f"T{n}", CANNED) for n in range(60)))
    assert len(kept(read_dataset(path))) == 60
    assert len(kept(read_dataset(pd.read_csv(path)))) == 60
    assert name == "Customer" or len(kept(read_dataset(read_reviews(path)))) == 60


def test_an_id_that_numbers_products_makes_no_repeats(table):
    rows = [(n % 2, f"person {n}", "Great" if n < 10 else f"Fine {n}") for n in range(20)]
    assert len(kept(read_dataset(table(("id", "author", "review"), *rows)))) == 20


@pytest.mark.parametrize(
    "columns",
    [("review", "stars"), ("author", "review", "stars"), ("review_id", "review", "stars")],
)
@pytest.mark.parametrize("scraped", [(), ("page", "scraped_at", "helpful_votes")])
@pytest.mark.parametrize("page", [1, 10, 60])
def test_a_page_that_was_read_again(table, columns, scraped, page):
    chance = random.Random(0)
    texts = [f"{CANNED} Order {n}." if n % 2 == 0 else f"Nice {n % 7}" for n in range(60)]
    records = [
        {"author": f"a{n}", "review_id": n, "review": text, "stars": 1 + 4 * (n % 2)}
        for n, text in enumerate(texts)
    ]
    rows = [
        [*map(record.get, columns), *(chance.randrange(999) for _ in scraped)]
        for start in range(0, 60, page)
        for record in records[start : start + page] * 4
    ]
    path = table(columns + scraped, *rows)
    assert kept(read_dataset(path))["text"].to_list() == texts
    assert len(kept(read_dataset(path, keep_repeats=True))) == 240


def test_one_person_says_it_once(table):
    rows = [("Ann", "Great", 5), ("Bo", "Great", 5), ("Ann", "Great", 5)]
    assert kept(read_dataset(table(("author", "review", "stars"), *rows)))["row"].to_list() == [
        0,
        1,
    ]


def test_people_may_write_the_same_few_words(table):
    rows = [("Great product", 5), (CANNED, 1), ("Great product", 5), ("Bad", 1), (CANNED, 1)]
    data = read_dataset(table(("review", "stars"), *rows))
    assert data.rows["set_aside"].to_list() == [None, None, None, None, "repeated"]


def test_pros_and_cons(table):
    header = ("Review title", "Positive review", "Negative review", "Review score", "Location")
    data = read_dataset(
        table(
            header,
            ("Fine stay", "The staff were so kind.", "breakfast", 9, 7.5),
            ("", "Nothing", "Nothing worked at all.", 2, 10),
            ("Superb", "Everything was perfect", "Everything was perfect!", 10, 5),
            ("", "Pool", "No Negative", 8, 5),
            ("", "N/A", "Nothing to complain about, really.", 8, 10),
        )
    )
    assert [(q.name, q.slant) for q in data.questions] == list(
        zip(header, [None, "praise", "complaint"], strict=False)
    )
    assert data.answers.drop_nulls("slant").select("row", "slant", "text").rows() == [
        (0, "praise", "The staff were so kind."),
        (0, "complaint", "breakfast"),
        (1, "complaint", "Nothing worked at all."),
        (2, "praise", "Everything was perfect"),
        (3, "praise", "Pool"),
    ]
    for row, text, start in data.answers.select("row", "text", "start").rows():
        assert data.rows["text"][row][start:].startswith(text)
    assert data.columns == {"rating": "Review score"}


@pytest.mark.parametrize(
    ("question", "slant"),
    [
        ("cons", "complaint"),
        ("What should we improve?", "complaint"),
        ("What did you not like?", "complaint"),
        ("What did you like least?", "complaint"),
        ("¿Qué podemos mejorar?", "complaint"),
        ("Was hat Ihnen nicht gefallen?", "complaint"),
        ("Points négatifs", "complaint"),
        ("Kekurangan", "complaint"),
        ("pros", "praise"),
        ("What did you like most?", "praise"),
        ("Pluspunten", "praise"),
        ("Advice to Management", "request"),
        ("Which feature would you like us to add?", "request"),
        ("What did you like or dislike?", None),
        ("Why did you give that score?", None),
    ],
)
def test_a_question_gives_the_slant(table, question, slant):
    path = table((question, "Any other comments?"), (GOOD, BAD), ("towels", GOOD))
    assert [q.slant for q in read_dataset(path).questions] == [slant, None]
    assert [q.slant for q in read_dataset(path, text=question).questions] == [slant]
    joined = read_dataset(path, text=[question, "Any other comments?"])
    assert joined.answers.select("slant", "text").row(0) == (None, f"{GOOD}\n{BAD}")


def test_closed_questions_are_no_texts(table):
    header = ("How did you hear of us?", "Would you like a call?", "What is your address?", "Why?")
    rows = [("From a close friend", "Yes please", f"Flat {n}, Long Lane", GOOD) for n in range(9)]
    assert [q.name for q in read_dataset(table(header, *rows)).questions] == ["Why?"]


def test_why_a_date_is_unusable(table):
    odd = ["", "2024-02-30", "1970-01-01", "0001-01-01", "0000-01-01", "2999-01-01"]
    rows = [(f"{GOOD} {n}", date) for n, date in enumerate(odd + ["2024-03-25"] * 99)]
    found = read_dataset(table(("review", "date"), *rows)).rows
    assert found["date_problem"][:7].to_list() == [
        *(
            "missing",
            "unreadable",
            "placeholder",
            "placeholder",
            "unreadable",
            "in the future",
            None,
        )
    ]
    assert found["date_cell"][:7].to_list() == [*odd, None]
    assert found["date"].drop_nulls().to_list() == [datetime.date(2024, 3, 25)] * 99


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "date", [1711360800, 1711360800000, "25/03/2024", datetime.datetime(2024, 3, 25, 10), 20240325]
)
def test_a_frame_reads_as_its_file_does(kind, date):
    columns = {"Review": [GOOD, None], "Rating": [9, 2], "date": [date, None], "app": ["a", "b"]}
    rows = read_dataset(kind(columns)).rows
    assert rows.select("text", "rating", "date", "group").rows() == [
        (GOOD, 9, datetime.date(2024, 3, 25), "a"),
        ("", 2, None, "b"),
    ]


def test_frames_with_odd_columns():
    frame = pd.DataFrame(
        {"text": [GOOD, BAD], "date": [2020, 2021], 7: [1, "a"], "o": [{}, object]}
    )
    frame["stars"] = pd.Categorical([5, None])
    rows = read_dataset(frame).rows
    assert rows.select("text", "stars").rows() == [(GOOD, 5), (BAD, None)]
    assert rows["date"].dt.year().to_list() == [2020, 2021]
    for texts in ([GOOD, None], pd.Series([GOOD, None]), pl.Series([GOOD, None]), iter([GOOD, ""])):
        assert read_dataset(texts).rows["text"].to_list() == [GOOD, ""]


def test_what_read_reviews_returns_reads_again(table):
    path = table(("review", "score", "hotel"), (GOOD, 10, "A"), (BAD, 2, "B"), (BAD, 9, "B"))
    columns = ["text", "stars", "group"]
    again = read_dataset(read_reviews(path)).rows
    assert again.select(columns).equals(read_dataset(path).rows.select(columns))


def test_qualtrics_has_its_questions_below_their_codes(table):
    questions = ("How likely are you to recommend us?", "What did you like?", "Cons")
    path = table(("Q1", "Q2", "Q3"), questions, ['{"ImportId":"QID"}'] * 3, (10, GOOD, BAD))
    data = read_dataset(path)
    assert data.answers.select("question", "slant").rows() == [
        ("Q2: What did you like?", "praise"),
        ("Q3: Cons", "complaint"),
    ]
    assert data.scale.nps
    assert data.table.column_names == ["Q1", "Q2", "Q3"]
    assert read_dataset(path, text="q3").rows["text"].to_list() == [BAD]


def test_pages_of_short_reviews_under_their_own_addresses(table):
    page = [(f"Nice {n % 9}", n % 5 + 1) for n in range(12)]
    rows = [(f"/reviews?page={number}", *row) for number in range(4) for row in page]
    data = read_dataset(table(("url", "review", "stars"), *rows))
    assert kept(data)["row"].to_list() == list(range(12))


def test_a_link_of_its_own_tells_a_record_apart(table):
    rows = [(f"/tickets/{number}", CANNED) for number in range(30)]
    assert len(kept(read_dataset(table(("url", "comment"), *rows)))) == 30


@pytest.mark.parametrize(("time", "n_kept"), [("", 62), (" 09:15:07", 60)])
def test_the_same_stars_on_the_same_day_are_a_repeat_only_in_the_same_second(table, time, n_kept):
    days = [datetime.date(2025, 1, 1) + datetime.timedelta(n) for n in range(60)]
    rows = [(f"{day}{time}", 5, f"{GOOD} {n}" if n % 2 else "") for n, day in enumerate(days)]
    path = table(("date", "stars", "review"), *rows, rows[10], rows[30])
    assert len(kept(read_dataset(path))) == n_kept


@pytest.mark.parametrize("name", ["company", "seller"])
def test_the_same_complaint_to_different_companies(table, name):
    rows = [(f"Firm {number}", CANNED) for number in range(30)]
    assert len(kept(read_dataset(table((name, "comment"), *rows)))) == 30


def test_a_whole_file_three_times_in_any_order(table):
    rows = [(f"{CANNED} {n}", 1) for n in range(20)] + [("Great", 5)] * 7 + [("Good", 4)]
    thrice = rows * 3
    random.Random(0).shuffle(thrice)
    found = read_dataset(table(("review", "stars"), *thrice)).rows.filter(
        pl.col("set_aside").is_null()
    )
    assert sorted(found["text", "stars"].rows()) == sorted(rows)


def test_answers_that_find_no_fault(table):
    none = [
        "Can't fault it",
        "Not a thing!",
        "There was nothing I didn't like",
        "Nothing was wrong",
    ]
    some = ["It was bad", "I didn't like anything", "No towels", "Nothing worked"]
    answers = read_dataset(table(("pros", "cons"), *((GOOD, a) for a in none + some))).answers
    assert answers.filter(question="cons")["text"].to_list() == some

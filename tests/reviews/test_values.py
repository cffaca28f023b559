"""Scales, stray cells and dates: each is read right, or refused with the option that settles it."""

import datetime

import pytest

from sentirule import InputError, read_reviews
from sentirule.reviews.dataset import read_dataset
from sentirule.reviews.source import open_reviews

GOOD = "It works very well."


@pytest.fixture
def column(save):
    def column(name, cells, file="reviews.csv"):
        return save(f'text,"{name}"\n' + "".join(f'{GOOD},"{cell}"\n' for cell in cells), file)

    return column


def stars(path, **options):
    return read_reviews(path, **options)["stars"].to_list()


@pytest.mark.parametrize(
    ("name", "cells", "middle"),
    [
        ("satisfaction", [*range(1, 8)] * 3, 4),
        ("Rating (1-3)", [1, 2, 3], 2),
        ("On a scale of 1 to 7, how was it?", [1, 4, 5], 4),
        ("Score, 0 to 100", [20, 50, 90], 50),
        ("stars", [1, 2, 3] * 9, 3),
        ("Score", ["7.0\n7.0", "5.5\n5.5"], "5.5\n5.5"),
        ("satisfaction", [*range(1, 8)], 4),
        ("rating", [-2, -1, 0, 2], 0),
    ],
)
def test_the_middle_of_a_scale_is_three_stars(column, name, cells, middle):
    assert stars(column(name, cells))[cells.index(middle)] == 3


@pytest.mark.parametrize("top", [2, 3, 4, 6, 8, 9])
def test_a_scale_whose_top_is_in_doubt(column, top):
    path = column("rating", [*range(1, top + 1)] * 6)
    with pytest.raises(InputError, match="--scale") as refusal:
        read_reviews(path)
    assert "--label" not in str(refusal.value)  # which `report` lacks
    assert stars(path, scale=f"1-{top}")[top - 1] == 5


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("nps", None),
        ("How likely are you to recommend us?", None),
        ("NPS", "0-10"),
        ("score", "nps"),
    ],
)
def test_nps(column, name, scale):
    path = column(name, range(11))
    expected = ["negative"] * 7 + ["neutral"] * 2 + ["positive"] * 2
    assert read_reviews(path, scale=scale)["label"].to_list() == expected
    assert read_dataset(path, scale=scale).scale.nps


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_each_file_has_its_own_scale(column, tmp_path, names, whole):
    column("rating", [1, 5, 1, 5, 3], f"{names[0]}.csv")
    column("rating", [1, 10, 1, 10, 5.5], f"{names[1]}.csv")
    source = open_reviews(tmp_path / "*.csv", want=["rating"], whole=whole)
    assert [batch.stars.to_pylist() for batch in source] == [[1, 5, 1, 5, 3]] * 2
    column("rating", [4, 2], "c.csv")  # a bad month on the long scale, or a few stars
    with pytest.raises(InputError, match=r"c\.csv.*--scale"):
        list(open_reviews(tmp_path / "*.csv", want=["rating"], whole=whole))


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "4.0\n4.0",
            "4.0\nVery good",
            "Scored 4.0\n4.0",
            "4,0 von 5 Sternen",
            "4 étoiles sur 5",
            "4,0 su 5 stelle",
        ),
        *("4,0 de 5 estrelas", "4 van de 5 sterren", "4 dari 5 bintang", "Satisfied", "zufrieden"),
    ],
)
def test_more_ways_to_write_four(column, cell):
    assert stars(column("rating", [cell])) == [4]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("voted_up", ["true", "false", ""]),
        ("Recomendado", ["Sí", "No", "n/a"]),
        ("Veredicto", ["Recomendado", "No recomendado", ""]),
        ("score", ["good", "bad", "offered"]),
        ("Recommended IND", [1, 0, ""]),
        ("Würden Sie uns weiterempfehlen?", ["Ja", "Nein", ""]),
    ],
)
def test_yes_or_no(column, name, cells):
    frame = read_reviews(column(name, cells))
    assert frame.select("stars", "label").rows() == [(5, "positive"), (1, "negative"), (None, None)]


@pytest.mark.parametrize("stray", ["see my comment", "55", "7", "-1", "four or five?", "0"])
def test_a_stray_cell_costs_only_itself(column, stray, caplog):
    rows = read_dataset(column("How would you rate us?", [stray, *[1, 5] * 30])).rows
    assert rows["stars"].to_list() == [None, *[1, 5] * 30]
    assert "Rows left unrated: 1" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "text,stars\nfine,4\nnice,5\ngood, cheap\n",
        "stars,text\n4,fine\n5,It came late\nbut it works, I think\n",
        "text,stars\nfine,4\nnice,soon\ngood,later\n",
    ],
)
def test_a_damaged_row_is_no_stray(save, content):
    with pytest.raises(InputError, match=r"data row [23]"):
        read_reviews(save(content))


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%d-%m-%y", "%d/%m/%y", "%m/%d/%y"])
def test_two_digit_years(column, form):
    days = [datetime.date(2024, 3, 15), datetime.date(2024, 4, 2), datetime.date(2025, 1, 21)]
    assert read_reviews(column("date", [f"{day:{form}}" for day in days]))["date"].to_list() == days


def test_a_year_or_a_day_first(column):
    path = column("date", ["24-03-15", "23-04-16"])
    with pytest.raises(InputError, match="--date-order dmy or ymd"):
        read_reviews(path)
    assert read_reviews(path, date_order="ymd")["date"][0] == datetime.date(2024, 3, 15)
    assert read_reviews(path, date_order="dmy")["date"][0] == datetime.date(2015, 3, 24)


@pytest.mark.parametrize(
    "cell",
    [
        "Revisado en España el 20 de agosto de 2020",
        "Reviewed in the United States on August 20, 2020",
        "Rezension aus Deutschland vom 20. August 2020",
        "Commenté en France le 20 août 2020",
        "Recensito in Italia il 20 agosto 2020",
        "Avaliado no Brasil em 20 de agosto de 2020",
        "Beoordeeld in Nederland op 20 augustus 2020",
        "Diulas pada 20 Agustus 2020",
        "Avis publié le 20/08/2020",
        "Reviewed: 2020-08-20",
    ],
)
def test_a_date_inside_a_phrase_under_any_header(column, cell):
    assert read_reviews(column("a-size-base", [cell]))["date"][0] == datetime.date(2020, 8, 20)


@pytest.mark.parametrize("form", ["%y.%m.%d", "%d/%m/%y"])
def test_two_digit_years_of_a_few_days_in_a_row(column, form):
    days = [datetime.date(2024, 3, day) for day in (15, 16, 17)]
    assert read_reviews(column("date", [f"{day:{form}}" for day in days]))["date"].to_list() == days


def test_firsts_of_the_month_do_not_land_in_2001(column):
    cells = [f"01/{month:02}/{year}" for year in range(18, 25) for month in (1, 4, 7, 10)]
    with pytest.raises(InputError, match="--date-order dmy or mdy"):
        read_reviews(column("date", cells))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "Cold soup", "labels": ["food", "service"]}\n'),
        ("a.csv", "text,labels\nCold soup,\"['food', 'service']\"\n"),
        ("a.csv", 'text,labels\nCold soup,"[2, 14]"\n'),
    ],
)
def test_lists_of_labels_are_no_classes(save, name, content):
    with pytest.raises(InputError, match=r"data row 1.*aspects train"):
        list(open_reviews(save(content, name), need=["label"]))


def test_seven_points_beside_ten(save, tmp_path):
    for name, ratings in (("a.csv", range(1, 8)), ("b.csv", (2, 9, 10))):
        save("text,rating\n" + "".join(f"It is a thing.,{n}\n" for n in ratings), name)
    assert read_reviews(tmp_path / "*.csv")["stars"].gather([0, 3, 6, 9]).to_list() == [1, 3, 5, 5]


def test_a_recommendation_in_several_words(column):
    cells = ["Yes, definitely", "Definitely not", "Recommend", "Do not recommend"]
    assert read_reviews(column("Recommendation", cells))["stars"].to_list() == [5, 1, 5, 1]


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["2020", "2021", "2020"], ["2020-01-01", "2021-01-01", "2020-01-01"]),
        (["01/2024", "11/2024", "3.2025"], ["2024-01-01", "2024-11-01", "2025-03-01"]),
        (["2024-05-06", "2024-05-07", "2024"], ["2024-05-06", "2024-05-07", "None"]),
    ],
)
def test_dates_without_a_day(column, cells, days):
    assert list(map(str, read_reviews(column("date", cells))["date"])) == days

"""The right column for each role, by its values as well as its name."""

import csv
import io
import tomllib

import pytest

from sentirule import languages, read_reviews
from sentirule.loading import LANGUAGES
from sentirule.reviews.source import ROLES, open_reviews

TEXTS = ["It works very well.", "It broke at once.", "It will do for now."]
STARS, SCORES, VOTES = [5, 1, 3, 4], [10, 7.5, 5], [0, 0, 0, 2]
PRODUCTS, DAYS = ["Steel bottle", "Desk lamp"], ["2024-01-31", "2024-02-01"]
TOWNS = ["Leeds, England", "Lyon, France"]


@pytest.fixture
def export(save):
    """Twelve rows, in which each column goes round its values."""

    def export(columns):
        out = io.StringIO()
        rows = ([cells[n % len(cells)] for cells in columns.values()] for n in range(12))
        csv.writer(out).writerows([list(columns), *rows])
        return save(out.getvalue())

    return export


def chosen(path, **options):
    source = open_reviews(path, want=ROLES, whole=True, **options)
    return {"text": source.text_columns, **source.columns}


@pytest.mark.parametrize(
    ("columns", "group"),
    [
        (
            {"location": TOWNS, "product_id": [71, 72], "product_handle": ["a", "b"]},
            "product_handle",
        ),
        ({"location": TOWNS}, None),
        ({"Reviewer location": ["Leeds", "Lyon"]}, None),
        ({"Location": SCORES}, None),
        ({"Staff": STARS, "Product": STARS[::-1]}, None),
        ({"store": [1, 2, 3]}, "store"),
        ({"Business Unit Id": ["46d"], "Store": ["A"], "Location Name": PRODUCTS}, "Location Name"),
        ({"asin": ["B1", "B2", "B3"], "parent_asin": ["P1", "P2"]}, "parent_asin"),
        ({"item_id": range(100, 112), "company": PRODUCTS}, "company"),
        ({"place": PRODUCTS}, "place"),
        ({"company": PRODUCTS}, "company"),
        ({"company": ["Acme, Inc.", "Bolt, LLC"]}, "company"),
        ({"Location": ["Good", "Poor", "Excellent"]}, None),
        ({"variation": PRODUCTS}, "variation"),
        ({"app": ["Ours"], "version": ["3.0", "3.1"]}, "version"),
        ({"App Version Code": [30, 31], "App Version Name": ["3.0", "3.1"]}, "App Version Name"),
        ({"Which store did you visit?": ["North", "South"]}, "Which store did you visit?"),
    ],
)
def test_the_group(export, columns, group):
    assert chosen(export({"review": TEXTS, "stars": STARS, **columns})).get("group") == group


@pytest.mark.parametrize(
    ("columns", "rating"),
    [
        ({"Calificación divertido": [1, 2, 3]}, None),
        ({"Calificación graciosa": VOTES, "Recomendado": ["sí", "no"]}, "Recomendado"),
        ({"verified": ["true", "false"]}, None),
        ({"recommended": ["yes", "no"], "rating": STARS}, "rating"),
        (
            {"Rate our staff": STARS, "Would you recommend us?": [0, 7, 10]},
            "Would you recommend us?",
        ),
        ({"sentiment": [1, -1, 0, 0.37], "score": STARS}, "score"),
        ({"sentiment": [0.9, -0.89, 0.5], "score": STARS}, "score"),
    ],
)
def test_the_rating(export, columns, rating):
    found = chosen(export({"review": TEXTS, **columns}))
    assert (found.get("rating"), found.get("label")) == (rating, None)


@pytest.mark.parametrize(
    "columns",
    [
        {"comment_content": ["", "Thank you for writing to us."]},
        {"Reply from the owner of the business": [f"Thank you, dear guest {n}." for n in range(9)]},
        {"reason": ["The issue was not resolved", "No reason was provided"]},
    ],
)
def test_what_others_wrote_is_not_the_text(export, columns):
    assert chosen(export({**columns, "review_content": TEXTS}))["text"] == ["review_content"]


def test_dates_of_a_response(export):
    assert chosen(export({"Comment": TEXTS, "Response date": DAYS}))["date"] == "Response date"
    assert "date" not in chosen(export({"Comment": TEXTS, "Response date": [*DAYS, ""]}))
    path = export({"Comment": TEXTS, "comment_date_gmt": DAYS[::-1], "comment_date": DAYS})
    assert chosen(path)["date"] == "comment_date"


@pytest.mark.parametrize("role", ROLES)
def test_any_inferred_column_can_be_turned_off(export, role):
    path = export(
        {"text": TEXTS, "label": ["a", "b"], "stars": STARS, "date": DAYS, "app": PRODUCTS}
    )
    assert chosen(path, **{role: "none"}).keys() == {"text", *ROLES} - {role}


@pytest.mark.parametrize(
    "header",
    [
        "Überschrift,Bewertungstext,Sterne,Bewertungsdatum,Produktname,Antwort des Händlers",
        "Titre de l'avis,Avis,Note,Date de l'avis,Nom du produit,Réponse du vendeur",
        "Titolo,Testo della recensione,Valutazione,Data,Nome prodotto,Risposta",
        "Título,Avaliação,Nota,Data da avaliação,Loja,Resposta da loja",
        "Titel,Beoordeling,Cijfer,Datum,Productnaam,Reactie van de winkel",
        "Judul,Ulasan,Bintang,Tanggal Ulasan,Nama Produk,Balasan Penjual",
    ],
)
def test_headers_in_other_languages(export, header):
    names = header.split(",")
    cells = [["Yes", "No way", "Hm"], TEXTS, STARS, DAYS, PRODUCTS, TEXTS[::-1]]
    found = chosen(export(dict(zip(names, cells, strict=True))))
    assert found == {"text": names[:2], "rating": names[2], "date": names[3], "group": names[4]}


def test_every_list_of_words_is_one_that_english_describes():
    def lists(code):
        sections = tomllib.loads(languages.language_file(code, "columns.toml").read_text("utf-8"))
        return {(section, name) for section in sections for name in sections[section]}

    codes = languages.languages_with("columns.toml")
    assert set(LANGUAGES) <= set(codes)
    assert all(lists(code) <= lists("en") for code in codes)


EXPORTS = {
    "amazon_2018.json": ("summary+reviewText", "overall", "unixReviewTime", "asin"),
    "amazon_2023.jsonl": ("title+text", "rating", "timestamp", "parent_asin"),
    "app_store_rss.json": ("title.label+content.label", "im:rating.label", "updated.label", None),
    "booking_515k.csv": ("Negative_Review+Positive_Review", "Reviewer_Score", "Review_Date", None),
    "google_play_scraper.csv": ("content", "score", "at", None),
    "google_takeout.json": ("comment", "starRating", "createTime", None),
    "judgeme.csv": ("title+body", "rating", "review_date", "product_handle"),
    "steam.json": ("review", "voted_up", "timestamp_created", None),
    "yelp.json": ("text", "stars", "date", "business_id"),
    "yotpo_api.json": ("title+content", "score", "created_at", "sku"),
    "yotpo_import.csv": ("review_title+review_content", "review_score", "date", "product_title"),
    "zendesk_csat.json": ("comment", "score", "created_at", None),
}


def test_mock_exports(data_dir):
    if not (paths := sorted((data_dir.parent / "cases" / "exports").glob("*"))):
        pytest.skip("there are no mock exports beside the data")
    for path in paths:
        frame, found = read_reviews(path), chosen(path)
        assert frame["stars"].count() and not frame["date"].has_nulls()
        roles = ("+".join(found["text"]), *map(found.get, ("rating", "date", "group")))
        assert roles == EXPORTS.get(path.name, roles)


def test_classes_under_the_name_of_a_rating(export):
    path = export({"text": TEXTS, "rating": ["positive", "negative", "neutral"]})
    assert chosen(path) == {"text": ["text"], "label": "rating"}


@pytest.mark.parametrize("name", ["Store Number", "item_number", "Version number"])
def test_a_numbered_group_is_no_count(export, name):
    columns = {"review": TEXTS, "stars": STARS, "number of items": [1, 2], name: [1, 2, 3]}
    assert chosen(export(columns))["group"] == name

import polars as pl
import pytest

from scripts import corpora, model_rows
from scripts.build_models import build
from scripts.model_extension import typing_errors
from scripts.model_recipe import Recipe

REVIEWS = {
    "shop": ["Kept review", "A test text", "Shared review"],
    "other": ["Shared review", "Own review"],
}


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Two sources. A review, a title and a written sentence also occur in test splits."""
    (tmp_path / "amazon-domains").mkdir()
    for domain in corpora.HELD_OUT_DOMAINS:
        (tmp_path / f"amazon-domains/{domain}.train.csv").write_text("text,label\nx,negative\n")
    tests = {"text": ["a test text .", "TEST TITLE", "Zero problems so far"], "split": "test"}
    pl.DataFrame(tests).write_parquet(tmp_path / "unrelated.parquet")
    for name, texts in REVIEWS.items():
        titles = ["Test title", "Title of a test text", "Title of a shared review"][: len(texts)]
        frame = pl.DataFrame({"text": texts, "title": titles, "stars": 5})
        frame.write_csv(tmp_path / f"{name}.csv")
    monkeypatch.setenv("SENTIRULE_DATA", str(tmp_path))
    monkeypatch.setitem(corpora.SOURCES, "en", {name: f"{name}.csv" for name in REVIEWS})
    monkeypatch.setattr(model_rows, "recipe", lambda _: Recipe(min_subjects=1))


@pytest.mark.parametrize(
    ("leave_out", "expected"),
    [
        ([], {"Kept review", "Shared review", "Title of a shared review", "Own review"}),
        (["other"], {"Kept review"}),
    ],
)
def test_no_held_out_text_is_fitted(data, leave_out, expected):
    rows = model_rows.training_rows("en", leave_out)
    assert set(rows.filter(pl.col("source") != "written")["text"]) == expected
    assert "Zero complaints from me." in rows["text"]
    assert "Zero problems so far." not in rows["text"]


def test_the_recipe_builds_a_model_from_written_texts_alone(data):
    model = build("en", model_rows.training_rows("en", list(REVIEWS))).model
    texts = ["A superb kettle", "It should have been superb", "A dreadfull kettle"]
    assert model.predict(texts).tolist() == ["positive", "negative", "negative"]


@pytest.mark.parametrize("code", corpora.SOURCES)
def test_no_shipped_recipe_fits_a_test_text(data_dir, code, monkeypatch):
    def no_opinion(texts):
        return pl.DataFrame([[0.2] * len(texts)] * 5).to_numpy()

    monkeypatch.setattr(model_rows.teacher, "star_probabilities", no_opinion)
    fitted = set(map(corpora.text_key, model_rows.training_rows(code)["text"]))
    assert fitted.isdisjoint(corpora.held_out_keys())


def test_typing_errors():
    assert {"exelent", "excellant", "excelent", "exceellent"} <= typing_errors("excellent")
    assert "wrost" in typing_errors("worst")
    assert "wurst" not in typing_errors("worst")

"""The labelled rows that the built-in models learn from, each with a subject and a weight."""

from collections.abc import Collection, Iterator
from math import prod

import polars as pl

from scripts.corpora import SOURCES, data_folder, text_key, training_corpus
from sentirule.languages import read_toml
from sentirule.reviews.semeval import read_semeval

LABELS = ("negative", "neutral", "positive")
N_FOLDS = 3


def recipe(language: str) -> dict:
    """The `[model]` part of the language's recipe. The English one describes the fields."""
    return read_toml(language, "recipe.toml")["model"]


def sources(language: str) -> list[str]:
    return ["written", *SOURCES[language]]


def training_rows(language: str, leave_out: Collection[str] = ()) -> pl.DataFrame:
    """Distinct texts with `label`, `subject`, `kind` (review, title or sentence), `weight`, `fold`.

    A text that occurs in a source that is left out is dropped from the others too.
    """
    rows = pl.concat(
        frame.with_columns(source=pl.lit(name))
        for name in sources(language)
        for frame in _frames(language, name)
    )
    keys = pl.Series([text_key(text) or text for text in rows["text"]])
    banned = keys.filter(rows["source"].is_in(list(leave_out))).implode()
    rows = rows.filter(~keys.is_in(banned) & keys.is_first_distinct())
    folds, weights = recipe(language)["folds"], recipe(language)["weights"]
    dealt = pl.int_range(pl.len()) % N_FOLDS
    fold = pl.col("subject").replace_strict(folds, default=dealt, return_dtype=pl.Int64)
    weight = prod(pl.col(by).replace_strict(of, default=1.0) for by, of in weights.items())
    return rows.drop_nulls("label").with_columns(fold=fold, weight=weight)


def _frames(language: str, name: str) -> Iterator[pl.DataFrame]:
    if name == "written":
        texts = read_toml(language, "written/texts.toml")
        pairs = [(text, label) for label in LABELS for text in texts[label].strip().splitlines()]
        frame = pl.DataFrame(pairs, schema=["text", "label"], orient="row")
        yield frame.with_columns(subject=pl.lit(name), kind=pl.lit("sentence"))
        return
    subjects = recipe(language)["subjects"]
    frame = training_corpus(name).with_columns(subject=pl.lit(subjects.get(name, name)))
    path = data_folder() / SOURCES[language][name]
    if name == "amazon-reviews":
        categories = dict(pl.read_csv(path).select("review", "category").rows())
        frame = frame.with_columns(subject=pl.col("text").replace(categories).replace(subjects))
    if name in recipe(language)["exhaustive"]:
        sentences = read_semeval(path).sentences
        plain = [s.text for s in sentences if not s.opinions and not s.out_of_scope]
        label = pl.when(pl.col("text").is_in(plain)).then(pl.lit("neutral")).otherwise("label")
        frame = frame.with_columns(label=label)
    kind = "sentence" if path.suffix == ".xml" or name.startswith("sst5") else "review"
    yield frame.select("text", "label", "subject", kind=pl.lit(kind))
    titled = frame.drop_nulls("title")
    yield titled.select(pl.col("title").alias("text"), "label", "subject", kind=pl.lit("title"))

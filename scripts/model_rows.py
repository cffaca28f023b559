"""The labelled rows that the built-in models learn from, each with a subject and a weight."""

import tomllib
from collections.abc import Collection, Iterator
from math import prod
from pathlib import Path

import polars as pl

from scripts.corpora import SOURCES, data_folder, text_key, training_corpus
from sentirule.reviews.semeval import read_semeval

WRITTEN = Path(__file__).parent / "written"
LABELS = ("negative", "neutral", "positive")
N_FOLDS = 3

# Sources on one subject are held out together. Other sources are their own subject.
_SUBJECTS = {
    "kitchen": "kitchen_housewares",
    "dvd": "films",
    "video": "films",
    "imdb": "films",
    "restaurants-2014": "restaurants",
    "restaurants-2015": "restaurants",
    "restaurants-es": "restaurants",
    "restaurants-es-dev": "restaurants",
    "laptops-2014": "laptops",
    "laptops-2015": "laptops",
}
# A subject that is not listed is dealt out row by row.
_FOLDS = {
    "en": {
        **dict.fromkeys(("health_personal_care", "books", "restaurants", "sst5-dev"), 0),
        **dict.fromkeys(("kitchen_housewares", "music", "sst5"), 1),
        **dict.fromkeys(("electronics", "laptops", "films"), 2),
    },
    "es": {"muchocine": 0, "restaurants": 1, "written": 2},
}
# By source, subject or kind; they multiply. Most reviews are of goods, and most of the data is not.
_WEIGHTS = {
    "source": {"imdb": 0.5, "muchocine": 0.5, "written": 4.0},
    "subject": dict.fromkeys(("electronics", "health_personal_care", "kitchen_housewares"), 2.0),
    "kind": {"title": 0.5},
}
# Only these list every opinion, so only here does a sentence without one state a plain fact.
_EXHAUSTIVE = ("restaurants-2015", "laptops-2015", "restaurants-es", "restaurants-es-dev")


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
    dealt = pl.int_range(pl.len()) % N_FOLDS
    fold = pl.col("subject").replace_strict(_FOLDS[language], default=dealt, return_dtype=pl.Int64)
    weight = prod(pl.col(by).replace_strict(of, default=1.0) for by, of in _WEIGHTS.items())
    return rows.drop_nulls("label").with_columns(fold=fold, weight=weight)


def _frames(language: str, name: str) -> Iterator[pl.DataFrame]:
    if name == "written":
        texts = tomllib.loads((WRITTEN / f"{language}-texts.toml").read_text(encoding="utf-8"))
        pairs = [(text, label) for label in LABELS for text in texts[label].strip().splitlines()]
        frame = pl.DataFrame(pairs, schema=["text", "label"], orient="row")
        yield frame.with_columns(subject=pl.lit(name), kind=pl.lit("sentence"))
        return
    frame = training_corpus(name).with_columns(subject=pl.lit(_SUBJECTS.get(name, name)))
    path = data_folder() / SOURCES[language][name]
    if name == "amazon-reviews":
        categories = dict(pl.read_csv(path).select("review", "category").rows())
        frame = frame.with_columns(subject=pl.col("text").replace(categories).replace(_SUBJECTS))
    if name in _EXHAUSTIVE:
        sentences = read_semeval(path).sentences
        plain = [s.text for s in sentences if not s.opinions and not s.out_of_scope]
        label = pl.when(pl.col("text").is_in(plain)).then(pl.lit("neutral")).otherwise("label")
        frame = frame.with_columns(label=label)
    kind = "sentence" if path.suffix == ".xml" or name.startswith("sst5") else "review"
    yield frame.select("text", "label", "subject", kind=pl.lit(kind))
    titled = frame.drop_nulls("title")
    yield titled.select(pl.col("title").alias("text"), "label", "subject", kind=pl.lit("title"))

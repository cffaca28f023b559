"""The labelled rows that a built-in model learns from, each with a subject and a weight."""

from collections.abc import Collection, Iterator
from math import prod

import numpy as np
import polars as pl

from scripts import teacher
from scripts.corpora import SOURCES, data_folder, held_out_keys, read_split, text_key
from scripts.model_lists import listed_polarities
from scripts.model_recipe import Recipe, recipe
from sentirule.languages import read_toml
from sentirule.reviews.semeval import read_semeval

LABELS = ("negative", "neutral", "positive")
WRITTEN = "written"
N_FOLDS = 3
# A clause repeats a part of its review, and an entry of the word lists is no text at all.
IS_TEXT = ~pl.col("kind").is_in(["clause", "entry"])
_POLARITY_OF_STARS = np.array([-1, -1, 0, 1, 1])
_SIGN = pl.col("label").replace_strict(LABELS, (-1.0, 0.0, 1.0), default=None)
_COLUMNS = "text", "label", "polarity", "subject", "kind", "whole"


def sources(code: str) -> list[str]:
    return [WRITTEN, *SOURCES[code]]


def training_rows(code: str, leave_out: Collection[str] = ()) -> pl.DataFrame:
    """Distinct texts, none of them held out, with `source`, `subject`, `weight` and `fold`.

    `kind` is review, title, sentence, clause or entry. `polarity` runs from -1 to 1. A clause has
    it from the teacher, and has its review's `label`. A text of a source that is left out is
    dropped from the others too, and a title or a clause goes with its `whole` review.
    """
    settings = recipe(code)
    rows = pl.concat(
        frame.select(*_COLUMNS, source=pl.lit(name))
        for name in sources(code)
        for frame in _frames(code, name, settings)
    )
    keys = {text: text_key(text) or text for text in {*rows["text"], *rows["whole"]}}
    own, whole = (pl.Series([keys[text] for text in rows[name]]) for name in ("text", "whole"))
    left_out = own.filter(rows["source"].is_in(list(leave_out)))
    banned = pl.concat([left_out, pl.Series(list(held_out_keys()), dtype=pl.String)]).implode()
    rows = rows.filter(~own.is_in(banned) & ~whole.is_in(banned) & own.is_first_distinct())
    factors = (pl.col(by).replace_strict(of, default=1.0) for by, of in settings.weights.items())
    rows = rows.drop_nulls("label").drop("whole").with_columns(weight=prod(factors, start=1.0))
    return rows.with_columns(fold=_folds(rows))


def _folds(rows: pl.DataFrame) -> pl.Expr:
    """Whole subjects if there are enough, largest first to the lightest fold. Otherwise rows.

    Unlike `deal_folds`, this evens out the rows' weights, and spreads the written rows.
    """
    dealt = pl.int_range(pl.len()) % N_FOLDS
    sizes = rows.filter(pl.col("subject") != WRITTEN).group_by("subject").agg(pl.sum("weight"))
    if len(sizes) < 2:
        return dealt
    loads, folds = np.zeros(N_FOLDS), {}
    for subject, size in sizes.sort("weight", "subject", descending=True).rows():
        folds[subject] = int(loads.argmin())
        loads[folds[subject]] += size
    return pl.col("subject").replace_strict(folds, default=dealt, return_dtype=pl.Int64)


def _frames(code: str, name: str, settings: Recipe) -> Iterator[pl.DataFrame]:
    frame = _written(code) if name == WRITTEN else _labelled(SOURCES[code][name], name, settings)
    kind = "sentence" if name in (WRITTEN, *settings.sentences) else "review"
    frame = frame.with_columns(polarity=_SIGN, whole="text", kind=pl.lit(kind))
    yield frame
    if name == WRITTEN:
        yield _entries(code)
    else:
        yield frame.drop_nulls("title").with_columns(text="title", kind=pl.lit("title"))
    if count := settings.taught.get(name):
        clauses, rows = zip(*teacher.sample_clauses(frame["text"].to_list(), count), strict=True)
        polarity = teacher.star_probabilities(clauses) @ _POLARITY_OF_STARS
        taught = {"text": pl.Series(clauses), "polarity": polarity, "kind": pl.lit("clause")}
        yield frame[list(rows)].with_columns(**taught)


def _written(code: str) -> pl.DataFrame:
    texts = read_toml(code, "written/texts.toml")
    pairs = [(text, label) for label in LABELS for text in texts[label].splitlines() if text]
    frame = pl.DataFrame(pairs, schema=["text", "label"], orient="row")
    return frame.with_columns(subject=pl.lit(WRITTEN))


def _entries(code: str) -> pl.DataFrame:
    """The listed phrases, so that each keeps its meaning whatever weights its words get."""
    phrases = [pair for pair in listed_polarities(code).items() if " " in pair[0]]
    frame = pl.DataFrame(phrases, schema=["text", "polarity"], orient="row")
    label = pl.col("polarity").sign().replace_strict((-1.0, 0.0, 1.0), LABELS)
    return frame.with_columns(
        label=label, subject=pl.lit(WRITTEN), kind=pl.lit("entry"), whole="text"
    )


def _labelled(file: str, name: str, settings: Recipe) -> pl.DataFrame:
    subject = pl.col("category").fill_null(name).replace(dict(settings.subjects))
    frame = read_split(file).with_columns(subject=subject)
    if name in settings.poles_only:
        frame = frame.filter(pl.col("label") != "neutral")
    if name in settings.exhaustive:
        sentences = read_semeval(data_folder() / file).sentences
        plain = [s.text for s in sentences if not s.opinions and not s.out_of_scope]
        label = pl.when(pl.col("text").is_in(plain)).then(pl.lit("neutral")).otherwise("label")
        frame = frame.with_columns(label=label)
    return frame

"""The built-in English model against DistilBERT and VADER."""

from collections.abc import Iterator

import polars as pl

import sentirule
from benchmarks.distilbert import load_distilbert
from benchmarks.harness import Bench, Result
from scripts.corpora import HELD_OUT_DOMAINS

_TRANSFORMER_ROWS = 48


def run(bench: Bench) -> Iterator[Result]:
    model = sentirule.load("en")
    files = [bench.data / "amazon-domains" / f"{name}.test.csv" for name in HELD_OUT_DOMAINS]
    texts = pl.concat(map(pl.read_csv, files))["text"].to_list()[: bench.size(2000)]
    seconds = bench.time(lambda: model.predict(texts))
    case = f'load("en").predict, {len(texts):,} Amazon reviews'

    is_positive = load_distilbert()
    sample = texts[:: len(texts) // (2 if bench.smoke else _TRANSFORMER_ROWS)]
    is_positive(sample[:1])
    # One at a time, so that it spends nothing on padding.
    sampled = bench.time(lambda: [is_positive([text]) for text in sample], 1, warm=False)
    note = f"DistilBERT's time is scaled up from {len(sample)} reviews"
    yield Result(case, seconds, "DistilBERT", sampled * len(texts) / len(sample), 1000, note=note)
    yield Result(case, seconds, "VADER", bench.vader_seconds(texts))

    reviews = bench.imdb("test")["text"].to_list()
    yield Result(
        f'load("en").predict, {len(reviews):,} IMDB reviews',
        bench.time(lambda: model.predict(reviews)),
        "VADER",
        bench.vader_seconds(reviews),
        note="VADER's time is scaled up from a sample",
    )

"""The built-in English model against a BERT trained on reviews, and VADER."""

from collections.abc import Iterator

import polars as pl

import sentirule
from benchmarks.harness import Bench, Result
from scripts.corpora import HELD_OUT_DOMAINS
from scripts.teacher import load_bert

_TRANSFORMER_ROWS = 48


def run(bench: Bench) -> Iterator[Result]:
    model = sentirule.load("en")
    files = [bench.data / "amazon-domains" / f"{name}.test.csv" for name in HELD_OUT_DOMAINS]
    texts = pl.concat(map(pl.read_csv, files))["text"].to_list()[: bench.size(2000)]
    seconds = bench.time(lambda: model.predict(texts))
    case = f'load("en").predict, {len(texts):,} Amazon reviews'

    bert = load_bert()
    sample = texts[:: len(texts) // (2 if bench.smoke else _TRANSFORMER_ROWS)]
    bert(sample[:1])
    sampled = bench.time(lambda: bert(sample), 1, warm=False)
    note = f"BERT runs in bfloat16, and its time is scaled up from {len(sample)} reviews"
    yield Result(case, seconds, "nlptown BERT", sampled * len(texts) / len(sample), 2000, note=note)
    yield Result(case, seconds, "VADER", bench.vader_seconds(texts))

    reviews = bench.imdb("test")["text"].to_list()
    yield Result(
        f'load("en").predict, {len(reviews):,} IMDB reviews',
        bench.time(lambda: model.predict(reviews)),
        "VADER",
        bench.vader_seconds(reviews),
        note="VADER's time is scaled up from a sample",
    )

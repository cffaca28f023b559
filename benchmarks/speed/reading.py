"""Reading a large CSV, with all inference, against pandas."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import polars as pl

from benchmarks.harness import Bench, Result
from sentirule import read_reviews

TARGET_BYTES = 100_000_000


def run(bench: Bench) -> Iterator[Result]:
    exports = {
        "texts and labels": bench.imdb("train").select("text", "label"),
        "titles, texts, stars, dates and products": pl.read_csv(
            bench.data / "amazon-reviews.csv", n_rows=bench.size(8_000)
        ),
    }
    path = bench.folder / "reading.csv"
    for contents, frame in exports.items():
        size = 1_000_000 if bench.smoke else TARGET_BYTES
        rows = len(frame) * size // len(frame.write_csv().encode())
        frame.sample(rows, with_replacement=True, seed=0).write_csv(path)
        yield Result(
            f"Read a {path.stat().st_size / 1e6:.0f} MB CSV of {contents}",
            bench.time(partial(read_reviews, path), repeats=5),
            "pandas.read_csv",
            bench.time(partial(pd.read_csv, path), repeats=5),
            target=0.7 if frame.width == 2 else 1,
            note="ours also checks quotes, infers the columns and interprets their values",
        )
    path.unlink()

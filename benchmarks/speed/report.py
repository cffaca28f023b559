"""The whole `sentirule report` command, against VADER merely scoring the same reviews."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import polars as pl

from benchmarks.harness import SENTIRULE, Bench, Result


def _export(bench: Bench, copies: int) -> pl.DataFrame:
    """IMDB's reviews with random dates and groups. No copy shares a date, so none is a repeat."""
    once = pl.concat([bench.imdb("train"), bench.imdb("test")]).select("text", "rating")
    chance = np.random.default_rng(0)
    days = np.tile(chance.integers(0, 730, len(once)), copies) + np.arange(copies).repeat(len(once))
    return pl.concat([once] * copies).with_columns(
        date=date(2024, 1, 1) + pl.duration(days=pl.Series(days)),
        product="Channel " + pl.Series(chance.integers(1, 13, len(days))).cast(pl.String),
    )


def run(bench: Bench) -> Iterator[Result]:
    command = [SENTIRULE, "report", "export.csv", "--scale", "1-10", "--group", "product"]
    reviews = _export(bench, 1)
    reviews.write_csv(bench.folder / "export.csv")
    ours = bench.process(command, repeats=2)
    vader = bench.vader_seconds(reviews["text"].to_list())
    case = f"Report on {len(reviews):,} reviews, whole command"
    yield Result(case, ours.seconds, "VADER, scoring only", vader, target=5)

    reviews = _export(bench, 4)
    reviews.write_csv(bench.folder / "export.csv")
    large = bench.process(command)
    page_mb = (bench.folder / "report.html").stat().st_size / 1e6
    case = f"Report on {len(reviews):,} reviews"
    yield Result(f"{case}, whole command", large.seconds)
    yield Result(f"{case}, peak memory", large.peak_mb, "limit", 4000, target=1, unit="MB")
    yield Result(f"{case}, size of the page", page_mb, "limit", 15, target=1, unit="MB")

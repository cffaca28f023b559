"""The whole `sentirule report` command, beside BERTopic's fit and VADER's mere scoring."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import polars as pl

from benchmarks.harness import SENTIRULE, Bench, Result
from benchmarks.quality.themes import ENGLISH_ENCODER


def _export(bench: Bench, copies: int) -> pl.DataFrame:
    """IMDB's reviews with random dates and groups. No copy shares a date, so none is a repeat."""
    once = pl.concat([bench.imdb("train"), bench.imdb("test")]).select("text", "rating")
    chance = np.random.default_rng(0)
    days = np.tile(chance.integers(0, 730, len(once)), copies) + np.arange(copies).repeat(len(once))
    return pl.concat([once] * copies).with_columns(
        date=date(2024, 1, 1) + pl.duration(days=pl.Series(days)),
        product="Channel " + pl.Series(chance.integers(1, 13, len(days))).cast(pl.String),
    )


def _beside_bertopic(bench: Bench) -> Result:
    reviews = pl.read_parquet(bench.data / "reviews" / "en-petinsurance.parquet")
    reviews = reviews.sample(bench.size(10_000), seed=0)
    reviews.write_csv(bench.folder / "insurers.csv")
    ours = bench.process([SENTIRULE, "report", "insurers.csv"], repeats=3)
    case = f"Report on {len(reviews):,} reviews of insurers, whole command"
    if bench.smoke:
        return Result(case, ours.seconds)
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    model, texts = BERTopic(embedding_model=SentenceTransformer(ENGLISH_ENCODER)), reviews["text"]
    peer = bench.time(lambda: model.fit(texts.to_list()), repeats=1, warm=False)
    return Result(case, ours.seconds, "BERTopic, fit only", peer, target=30)


def run(bench: Bench) -> Iterator[Result]:
    yield _beside_bertopic(bench)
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
    yield Result(f"{case}, whole command", large.seconds, "limit", 19, target=1)
    yield Result(f"{case}, peak memory", large.peak_mb, "limit", 1200, target=1, unit="MB")
    yield Result(f"{case}, size of the page", page_mb, "limit", 15, target=1, unit="MB")

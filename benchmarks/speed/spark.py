"""Scoring in Spark, against a Spark ML pipeline on the same cores."""

from collections.abc import Iterator
from typing import Any

import polars as pl

import sentirule
from benchmarks.harness import Bench, Result
from scripts.local_spark import local_spark
from sentirule.threads import thread_count

COPIES = 3  # of the IMDb test split


def run(bench: Bench) -> Iterator[Result]:
    cores, folder = thread_count(), bench.folder / "spark"
    train, test = (
        bench.imdb(split).select("text", label=(pl.col("label") == "positive").cast(pl.Float64))
        for split in ("train", "test")
    )
    for name, frame, files in (("train", train, cores), ("test", test, 2 * cores)):
        (folder / name).mkdir(parents=True)
        rows = pl.concat([frame] * (COPIES if name == "test" else 1))
        for at, part in enumerate(rows.iter_slices(-(-len(rows) // files))):
            part.write_parquet(folder / name / f"{at}.parquet", compression="snappy")
    model = sentirule.RuleClassifier(prior=None).fit(train["text"], train["label"])

    with local_spark(f"local[{cores}]", folder, {"spark.driver.memory": "3g"}) as session:
        peer = _pipeline().fit(session.read.parquet(str(folder / "train")))
        reviews = session.read.parquet(str(folder / "test"))
        scored = sentirule.spark.predict(reviews, model)
        ours, our_accuracy = _score(bench, scored, "predicted")
        theirs, their_accuracy = _score(bench, peer.transform(reviews), "prediction")
    rows = COPIES * len(test)
    yield Result(
        f"Spark scoring, {rows:,} IMDb reviews from Parquet",
        ours,
        "Spark ML (tokeniser, 1–2-grams, HashingTF, logistic regression)",
        theirs,
        2,
        note=f"{rows / ours / cores:,.0f} reviews a second for each core, on {cores}; "
        f"accuracy {our_accuracy:.1%} against {their_accuracy:.1%}",
    )


def _pipeline() -> Any:
    from pyspark.ml import Pipeline, feature
    from pyspark.ml.classification import LogisticRegression

    return Pipeline(
        stages=[
            feature.RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+"),
            feature.NGram(n=2, inputCol="words", outputCol="pairs"),
            feature.SQLTransformer(statement="SELECT *, concat(words, pairs) terms FROM __THIS__"),
            feature.HashingTF(inputCol="terms", outputCol="features", binary=True),
            LogisticRegression(regParam=0.1, maxIter=20),
        ]
    )


def _score(bench: Bench, scored: Any, column: str) -> tuple[float, float]:
    """The time to score every row and count the right ones, and their share."""
    from pyspark.sql import functions as sql

    right = sql.avg(scored[column].eqNullSafe(scored.label).cast("double"))
    shares: list[float] = []
    seconds = bench.time(lambda: shares.append(scored.select(right).first()[0]), repeats=2)
    return seconds, shares[-1]

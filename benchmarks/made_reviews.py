"""Any number of labelled reviews, spliced from real ones, with a vocabulary that keeps growing."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

_INVENTED_WORDS = 4  # in each review, standing in for names and typing slips


def _real_reviews(data: Path) -> pl.DataFrame:
    films = pl.read_parquet(data / "imdb" / "train.parquet")
    goods = [pl.read_csv(path) for path in sorted(data.glob("amazon-domains/*.train.csv"))]
    return pl.concat(frame.select("text", "label") for frame in [films, *goods]).sort("label")


def made_reviews(data: Path, rows: int, chunks: int) -> Iterator[pl.DataFrame]:
    """`chunks` frames of `rows` rows and about 1 kB a row, with the columns id, text and label.

    A text is the first half of one training review, a few invented words that follow Zipf's law,
    and the second half of another review with the same label.
    """
    real, random = _real_reviews(data), np.random.default_rng(0)
    words = pl.col("text").str.split(" ")
    middle = words.list.len() // 2
    halves = words.list.head(middle), words.list.slice(middle)
    heads, tails = (real.select(half.list.join(" ")).to_series() for half in halves)
    sizes = real["label"].unique_counts().to_numpy().astype(np.int64)
    for chunk in range(chunks):
        classes = random.integers(len(sizes), size=rows)
        first, second = (sizes.cumsum() - sizes)[classes] + random.integers(
            sizes[classes], size=(2, rows)
        )
        invented = [
            pl.Series(ranks).cast(pl.String).str.replace_many([*"0123456789"], [*"bakedimosu"])
            + "x"
            for ranks in random.zipf(1.1, (_INVENTED_WORDS, rows)) % 10**9
        ]
        yield pl.select(
            id=pl.int_range(chunk * rows, (chunk + 1) * rows),
            text=pl.concat_str(heads[first], *invented, tails[second], separator=" "),
            label=real["label"][first],
        )

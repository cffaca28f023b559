"""Kinds of text that no speed work was tuned on, at any size."""

import numpy as np
import polars as pl

from benchmarks.harness import Bench
from scripts.corpora import read_split

_EMOJI = ["😍", "👎🏽", "❤️", "😡😡", "👨‍👩‍👧", "🔥🔥🔥", "🇪🇸", "🙄", "⭐⭐⭐⭐"]
LANGUAGES = {"short English": "en", "long English": "en", "Spanish": "es", "emoji-heavy": "en"}


def reviews(bench: Bench, kind: str, rows: int) -> pl.DataFrame:
    """`text` and `label`. Each text joins two real ones, so that few rows repeat."""
    file = {"long English": "amazon-domains/music.train.csv", "Spanish": "semeval2016-es/train.xml"}
    source = read_split(file.get(kind, "semeval2014/Laptop_Train_v2.xml"))
    source = source.filter(pl.col("label").is_in(["negative", "positive"])).sort("label")
    random, labels = np.random.default_rng(0), source["label"].to_numpy()
    first = random.integers(len(source), size=bench.size(rows))
    low, high = (np.searchsorted(labels, labels[first], side) for side in ("left", "right"))
    texts = source["text"].gather(first) + " " + source["text"].gather(random.integers(low, high))
    if kind == "emoji-heavy":
        for small_word in (" the ", " a ", " and ", " is ", " to ", " I ", ". "):
            emoji = pl.Series(_EMOJI).gather(random.integers(len(_EMOJI), size=len(texts)))
            texts = emoji + texts.str.replace_all(
                small_word, f" {random.choice(_EMOJI)} ", literal=True
            )
    return pl.DataFrame({"text": texts, "label": source["label"].gather(first)})

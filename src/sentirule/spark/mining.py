"""Class rules in two passes, after Savasere, Omiecinski and Navathe (1995).

An itemset that is frequent in a class is frequent in at least one part of that class. So the
parts are mined for candidates, and then every candidate is counted in every row.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import PythonException
from pyspark.sql import DataFrame

from sentirule.errors import InputError
from sentirule.mining.class_rules import MIN_SUPPORT, check_thresholds
from sentirule.mining.measures import class_rules
from sentirule.mining.search import MAX_ITEMSETS, Baskets, Itemsets, find_itemsets, min_counts
from sentirule.mining.transactions import encode_tokens, encode_transactions, list_column
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import AND, Patterns
from sentirule.spark.frames import labelled_rows
from sentirule.text.stemming import ACCENT_TEXTS, ContentWords
from sentirule.text.vocabulary import Vocabulary

Batches = Iterator[pa.RecordBatch]

_PART_ROWS = 50_000  # what one task holds in memory
_LEAST_COUNT = 20  # in a part so small that a few rows make a set frequent, nearly every set is
_MATCHED_ROWS = 1000  # at a time, since one text can match thousands of sets


def mine_rules(
    frame: DataFrame,
    text: str | Sequence[str] = "text",
    label: str = "label",
    min_support: float = MIN_SUPPORT,
    *,
    min_confidence: float = 0.0,
    min_adsup: float = 0.0,
    max_length: int | None = 3,
    prune: bool = False,
    language: str = "auto",
    max_itemsets: int = MAX_ITEMSETS,
) -> pl.DataFrame:
    """Exactly what `sentirule.mine_rules(texts, labels)` returns, as a Polars frame on the driver.

    Rows with no label are set aside. The frame is read several times, so cache it if it is costly
    or not the same each time.
    """
    check_thresholds(min_confidence, min_adsup, max_length)
    rows, classes, sizes = labelled_rows(frame, text, label, keep_empty=True)
    labels = classes.labels.tolist()
    words = ContentWords(language)
    # This settles the language, and how its words are written, once for all workers.
    words.scan(rows.where(rows.text != "").limit(ACCENT_TEXTS).toArrow()["text"], remember=True)
    mine = partial(_mine_part, words, min_support, max_length, max_itemsets)
    candidates = [
        _split(rows.where(rows.label == value), size, least).mapInArrow(mine, "items array<string>")
        for value, size, least in zip(labels, sizes, min_counts(min_support, sizes), strict=True)
    ]
    found = _collect(reduce(lambda a, b: a.union(b), candidates).distinct().limit(max_itemsets + 1))
    if len(found) > max_itemsets:
        raise InputError(
            f"min_support={min_support:g} gives more than {max_itemsets:,} candidate itemsets. "
            "Raise it, or lower max_length."
        )
    sets, names = encode_transactions(pl.Series(found["items"]))
    counts = _count(rows, _as_patterns(sets, names), labels, words)
    return class_rules(
        Itemsets(sets.items, sets.offsets, counts),
        sizes,
        names,
        pl.Series(labels),
        min_support=min_support,
        min_confidence=min_confidence,
        min_adsup=min_adsup,
        prune=prune,
    )


def _split(rows: DataFrame, size: int, least: int) -> DataFrame:
    """Even parts of a class of `size` rows, in which a frequent set occurs `least` times."""
    wanted = max(math.ceil(size / _PART_ROWS), rows.sparkSession.sparkContext.defaultParallelism)
    return rows.select("text").repartition(max(1, min(wanted, int(least) // _LEAST_COUNT)))


def _mine_part(
    words: ContentWords, min_support: float, max_length: int | None, budget: int, batches: Batches
) -> Batches:
    if texts := [batch["text"] for batch in batches]:
        rows, names = encode_tokens(words.scan(pa.chunked_array(texts)))
        found = find_itemsets(rows, min_support, max_length=max_length, max_itemsets=budget)
        items = list_column(found.items, found.offsets, names).to_arrow()
        yield from pa.table({"items": items.cast(pa.list_(pa.string()))}).to_batches(100_000)


def _as_patterns(sets: Baskets, names: pl.Series) -> Patterns:
    """Each set as its items joined by AND."""
    codes = np.full(2 * len(sets.items), AND, np.int32)
    codes[::2] = 2 * (sets.items + 1)
    codes = np.delete(codes, 2 * sets.offsets[1:] - 1)
    return Patterns(["", *names], codes, 2 * sets.offsets - np.arange(len(sets.offsets)))


def _count(
    rows: DataFrame, patterns: Patterns, labels: list[Any], words: ContentWords
) -> np.ndarray:
    """How many rows of each class hold each pattern. Spark does the sums, so a retry adds none."""
    counts = np.zeros((len(patterns), len(labels)), np.int64)
    if len(patterns):
        shared = rows.sparkSession.sparkContext.broadcast(patterns)
        count = partial(_count_part, shared, labels, words)
        totals = _collect(rows.mapInArrow(count, "cell long, n long").groupBy("cell").sum("n"))
        shared.destroy()
        counts.flat[totals[0].to_numpy()] = totals[1].to_numpy()
    return counts


def _count_part(shared: Any, labels: list[Any], words: ContentWords, batches: Batches) -> Batches:
    patterns = shared.value
    vocabulary = Vocabulary(patterns.words[1:])
    matcher = Matcher(patterns, vocabulary)
    counts = np.zeros(len(patterns) * len(labels), np.int64)
    for batch in batches:
        tokens = words.scan(batch["text"]).in_vocabulary(vocabulary)
        classes = pc.index_in(batch["label"], pa.array(labels, batch["label"].type)).to_numpy()
        for some in np.array_split(np.arange(len(batch)), len(batch) // _MATCHED_ROWS + 1):
            matches = matcher.match(tokens.take(some))
            cells = matches.patterns * np.int64(len(labels)) + classes[some][matches.rows()]
            counts += np.bincount(cells, minlength=len(counts))
    cells = np.flatnonzero(counts)
    yield pa.record_batch({"cell": cells, "n": counts[cells]})


def _collect(frame: DataFrame) -> pa.Table:
    """Bring a result to the driver, and with it any message that a worker has for the user."""
    try:
        return frame.toArrow()
    except PythonException as error:
        if found := re.search(r"sentirule\.errors\.InputError: (.+)", str(error)):
            raise InputError(found[1]) from None
        raise

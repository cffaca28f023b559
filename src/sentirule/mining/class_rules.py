"""Association rules, from texts or transactions to a frame."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from sentirule.errors import InputError
from sentirule.mining.measures import class_rules, item_rules
from sentirule.mining.search import MAX_ITEMSETS, Baskets, check_length, find_itemsets
from sentirule.mining.transactions import encode_tokens, encode_transactions
from sentirule.scoring.classes import Classes
from sentirule.text.buffers import Texts, as_column
from sentirule.text.stemming import ContentWords
from sentirule.text.tokens import Tokens

MIN_SUPPORT = 0.02


def mine_rules(
    data: Texts,
    labels: ArrayLike | None = None,
    min_support: float = MIN_SUPPORT,
    *,
    min_confidence: float = 0.0,
    min_adsup: float = 0.0,
    max_length: int | None = 3,
    prune: bool = False,
    language: str = "auto",
    stem: bool = False,
    max_itemsets: int = MAX_ITEMSETS,
) -> pl.DataFrame:
    """Find association rules in texts, or in transactions (one list of items for each row).

    With `labels`, a rule is "items → class", and its support is the share of that class's rows
    that hold the items. Without, it is "items → item". `max_length` limits the left side. `prune`
    drops a rule if one with part of its left side is at least as confident.

    A text's items are its words, without stop words; a negated one reads "NOT sturdy". The columns
    are `antecedent`, `consequent`, `count`, `support`, `confidence`, `lift` and, with labels,
    `adsup`. The most confident rules come first.
    """
    check_thresholds(min_confidence, min_adsup, max_length)
    if min_adsup and labels is None:
        raise InputError("min_adsup compares classes, so it needs labels. Give them, or drop it.")
    rows, names = _encode(data, ContentWords(language, stem))
    n_rows = len(rows.offsets) - 1
    if labels is None:
        longest = max_length and max_length + 1
        # Each item of a set gives a rule, so the same memory holds fewer sets.
        budget = max(1, max_itemsets // min(longest or 10, 10))
        found = find_itemsets(rows, min_support, max_length=longest, max_itemsets=budget)
        return item_rules(found, n_rows, names, min_confidence=min_confidence, prune=prune)
    classes, indexes = Classes.encode(labels)
    if len(indexes) != n_rows:
        raise InputError(f"There are {n_rows:,} rows but {len(indexes):,} labels.")
    budget = max(1, max_itemsets // max(1, len(classes) // 2))
    return class_rules(
        find_itemsets(rows, min_support, indexes, max_length=max_length, max_itemsets=budget),
        np.bincount(indexes),
        names,
        pl.Series(classes.labels.tolist()),
        min_support=min_support,
        min_confidence=min_confidence,
        min_adsup=min_adsup,
        prune=prune,
    )


def check_thresholds(min_confidence: float, min_adsup: float, max_length: int | None) -> None:
    if not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {min_confidence}.")
    if not min_adsup >= 0:
        raise InputError(f"min_adsup must be 0 or more, not {min_adsup}.")
    check_length(max_length)


def _encode(data: Texts, words: ContentWords) -> tuple[Baskets, pl.Series]:
    if isinstance(data, Tokens):
        return encode_tokens(data)
    if isinstance(data, pl.Series) and data.dtype == pl.List:
        return encode_transactions(data)
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] > 1:
        return encode_transactions(data)
    data = as_column(data)
    if isinstance(data, list) and not any(isinstance(row, str) for row in data):
        return encode_transactions(data)
    return encode_tokens(words.scan(data, remember=True))

"""Frequent itemsets, from lists of items to a frame."""

import polars as pl

from sentirule.mining.search import MAX_ITEMSETS, find_itemsets
from sentirule.mining.transactions import Transactions, encode_transactions, list_column


def frequent_itemsets(
    transactions: Transactions,
    min_support: float = 0.01,
    *,
    max_length: int | None = None,
    max_itemsets: int = MAX_ITEMSETS,
) -> pl.DataFrame:
    """Find every set of items that at least `min_support` of the transactions hold.

    `transactions` has one collection of strings, or of numbers, for each row. The result has the
    columns `items` (sorted), `count` and `support`. A result of more than `max_itemsets` sets is
    refused, with a support that would work.
    """
    rows, names = encode_transactions(transactions)
    found = find_itemsets(rows, min_support, max_length=max_length, max_itemsets=max_itemsets)
    counts = found.counts[:, 0]
    return pl.DataFrame(
        {
            "items": list_column(found.items, found.offsets, names),
            "count": counts,
            "support": counts / (len(rows.offsets) - 1),
        }
    )

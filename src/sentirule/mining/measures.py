"""From itemsets and their counts to a frame of rules: measures, thresholds and pruning."""

import numpy as np
import polars as pl

from sentirule.mining.search import Itemsets, min_counts
from sentirule.mining.subsets import levels
from sentirule.mining.transactions import list_column
from sentirule.text.ragged import gather_ranges

_ROUNDING = 1e-12  # ADSup passes through a square root, so "exactly at the threshold" needs slack


def adsup(supports: np.ndarray) -> np.ndarray:
    """Average deviation support: how unevenly the classes (columns) hold each itemset (row)."""
    mean = supports.mean(axis=1, keepdims=True)
    return np.linalg.norm(supports - mean, axis=1) / np.maximum(mean[:, 0], np.finfo(float).tiny)


def class_rules(
    found: Itemsets,
    class_sizes: np.ndarray,
    names: pl.Series,
    labels: pl.Series,
    *,
    min_support: float,
    min_confidence: float = 0.0,
    min_adsup: float = 0.0,
    prune: bool = False,
) -> pl.DataFrame:
    """The rules "itemset → class" that reach every threshold.

    `found` may hold sets that are not frequent. To prune, it must hold every subset of its sets.
    """
    counts = found.counts
    supports = counts / np.maximum(class_sizes, 1)
    confidences = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    deviations = adsup(supports)
    kept = (counts >= min_counts(min_support, class_sizes)) & (confidences >= min_confidence)
    kept &= deviations[:, None] >= min_adsup - _ROUNDING
    if prune:
        best = np.zeros((1, len(class_sizes)))  # the best confidence of a rule within each set
        for sets, subsets in levels(found):
            rival = np.maximum.reduce([best[column] for column in subsets.T])
            kept[sets] &= confidences[sets] > rival
            best = np.where(kept[sets], confidences[sets], rival)
    sets, classes = np.nonzero(kept)
    confidence = confidences[kept]
    lift = confidence / (class_sizes[classes] / class_sizes.sum())
    measures = counts[kept], supports[kept], confidence, lift, deviations[sets]
    return _frame(found, sets, names, labels.gather(classes), *measures)


def item_rules(
    found: Itemsets,
    n_rows: int,
    names: pl.Series,
    *,
    min_confidence: float = 0.0,
    prune: bool = False,
) -> pl.DataFrame:
    """The rules "itemset → item" of all the frequent itemsets `found` in unlabelled rows."""
    counts = found.counts[:, 0]
    item_counts = np.zeros(len(names), np.int64)
    parts = [np.empty((3, 0), np.int64)]
    shorter, best = np.empty(0, np.int64), np.empty((0, 0))
    for sets, subsets in levels(found):
        length = subsets.shape[1]
        if length == 1:
            item_counts[found.items[found.offsets[sets]]] = counts[sets]
            shorter, best = sets, np.zeros((len(sets), 1))
            continue
        confidences = counts[sets, None] / counts[shorter[subsets]]
        kept = confidences >= min_confidence
        if prune:
            rival = np.zeros_like(confidences)
            for dropped in range(length):
                within = np.insert(best[subsets[:, dropped]], dropped, 0, axis=1)
                rival = np.maximum(rival, within)
            kept &= confidences > rival
            best = np.maximum(rival, confidences)
        rows, columns = np.nonzero(kept)
        rights = found.items[found.offsets[sets[rows]] + columns]
        parts.append(np.stack([shorter[subsets[kept]], rights, counts[sets[rows]]]))
        shorter = sets
    lefts, rights, count = np.concatenate(parts, axis=1)
    confidence = count / counts[lefts]
    lift = confidence / (item_counts[rights] / n_rows)
    return _frame(
        found, lefts, names, names.gather(rights), count, count / n_rows, confidence, lift
    )


def _frame(
    found: Itemsets, sets: np.ndarray, names: pl.Series, rights: pl.Series, *measures: np.ndarray
) -> pl.DataFrame:
    """The most confident first, in an order that does not depend on how the sets were found."""
    picked, offsets = gather_ranges(found.offsets, sets)
    titles = ("count", "support", "confidence", "lift", "adsup")
    columns = {"antecedent": list_column(found.items[picked], offsets, names), "consequent": rights}
    return pl.DataFrame(columns | dict(zip(titles, measures, strict=False))).sort(
        -pl.col("confidence"), -pl.col("support"), "antecedent", "consequent"
    )

"""A rule table as a frame for people to read."""

import numpy as np
import polars as pl

from sentirule.mining.measures import adsup
from sentirule.rules.table import NO_SOURCE, ORIGINS, RuleTable
from sentirule.scoring.classes import Classes


def list_rules(table: RuleTable, classes: Classes) -> pl.DataFrame:
    """Support and confidence are for the class that a rule favours, among the training texts."""
    rows, favoured = np.arange(len(table)), table.weights.argmax(axis=1)
    texts = table.counts.sum(axis=1)
    supports = table.counts / np.maximum(table.class_sizes, 1)
    unseen = np.where(texts > 0, 1, np.nan)
    names = pl.Series(table.patterns.describe(), dtype=pl.String)
    sources = pl.Series(table.sources).replace(NO_SOURCE, None)
    frame = pl.DataFrame(
        {
            "rule": names,
            "class": pl.Series(classes.labels.tolist()).gather(favoured),
            **{f"w_{label}": table.weights[:, at] for at, label in enumerate(classes.labels)},
            "count": texts,
            "support": supports[rows, favoured],
            "confidence": table.counts[rows, favoured] / np.maximum(texts, 1) * unseen,
            "adsup": adsup(supports) * unseen,
            "origin": pl.Series(ORIGINS).gather(table.origins),
            "source": names.gather(sources),
        },
        nan_to_null=True,
    )
    influence = np.ptp(table.weights, axis=1) * np.sqrt(texts + 0.1)
    return frame[np.argsort(-influence, kind="stable")]

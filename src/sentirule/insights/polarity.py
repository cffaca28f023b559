"""Negative, neutral and positive, and which of a model's classes mean them."""

from typing import Any

import numpy as np
import polars as pl

from sentirule.errors import InputError

POLARITIES = pl.Enum(["negative", "neutral", "positive"])
LOW_STARS, HIGH_STARS = 2.5, 3.5


def polarity_of_stars(stars: pl.Expr) -> pl.Expr:
    names = pl.lit(pl.Series(POLARITIES.categories, dtype=POLARITIES))
    return names.gather((stars > LOW_STARS).cast(int) + (stars >= HIGH_STARS).cast(int))


def sides(model: Any) -> list[int]:
    """-1, 0 or 1 for each of a model's classes."""
    classes = model.classes
    if {-1, 1} <= set(classes.polarities):
        return [int(np.sign(polarity or 0)) for polarity in classes.polarities]
    order = classes.order or (classes.poles if classes.labels.dtype.kind in "biuf" else None)
    if order is None:
        raise InputError(
            "The report needs a model of sentiment, whose classes are negative and positive or "
            "lie on a scale. Leave this one out to use the built-in model."
        )
    return [int(np.sign(2 * order.index(at) - len(order) + 1)) for at in range(len(order))]

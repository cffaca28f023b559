"""Finding the texts and labels of a DataFrame."""

import logging
from collections.abc import Sequence

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from sentirule.errors import InputError
from sentirule.io.ledger import Ledger
from sentirule.io.limits import MAX_CLASSES
from sentirule.io.names import find_column, listing
from sentirule.scoring.classes import Classes
from sentirule.terminal import excerpt


def column_names(frame: DataFrame, wanted: str | Sequence[str], role: str) -> list[str]:
    """The columns as the frame spells them."""
    names = []
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if not (found := name if name in frame.columns else find_column(frame.columns, name)):
            raise InputError(
                f"There is no column {excerpt(name)}. Set {role}= to one of "
                f"{listing(frame.columns)}."
            )
        names.append(found)
    return names


def _column(name: str) -> Column:
    return sql.col(f"`{name.replace('`', '``')}`")  # quoted, or a dot would mean a nested field


def text_column(frame: DataFrame, text: str | Sequence[str]) -> Column:
    """The text, or several columns as its lines."""
    parts = [_column(name).cast("string") for name in column_names(frame, text, "text")]
    return sql.concat_ws("\n", *(sql.coalesce(part, sql.lit("")) for part in parts))


def labelled_rows(
    frame: DataFrame, text: str | Sequence[str], label: str, *, keep_empty: bool
) -> tuple[DataFrame, Classes, np.ndarray]:
    """The usable rows as the columns `text` and `label`, their classes, and each class's size."""
    texts = text_column(frame, text)
    (label,) = column_names(frame, label, "label")
    rows = frame.select(texts.alias("text"), _column(label).alias("label"))
    missing = sql.col("label").isNull() | sql.col("label").cast("string").isin("", "NaN")
    reason = sql.when(missing, "with no label")
    if not keep_empty:
        reason = reason.when(~sql.col("text").rlike(r"(?U)\S"), "with no text")
    ledger, sizes = Ledger(), {}
    groups = rows.groupBy(reason.alias("reason"), sql.when(reason.isNull(), sql.col("label")))
    counted = groups.count().limit(MAX_CLASSES + 3).collect()
    for why, value, count in counted:
        ledger.read += count
        if why:
            ledger.set_aside(why, count)
        else:
            sizes[value] = count
    if len(sizes) > MAX_CLASSES:
        raise InputError(
            f"{excerpt(label)} has more than {MAX_CLASSES} different values, the limit for "
            "classes. Is it an id? Set label= to the column of classes."
        )
    logging.getLogger("sentirule").info("%s", ledger)
    classes, _ = Classes.encode(list(sizes))
    counts = np.array([sizes[value] for value in classes.labels.tolist()])
    return rows.where(reason.isNull()), classes, counts

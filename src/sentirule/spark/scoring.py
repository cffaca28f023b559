"""Adding a model's columns to a DataFrame, one Arrow batch at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StructField, StructType

from sentirule.errors import InputError
from sentirule.io.arrays import as_strings, join_strings
from sentirule.io.writing import new_column_names
from sentirule.loading import load
from sentirule.multilingual import MultilingualModel
from sentirule.scoring.model import ScoringModel
from sentirule.spark.frames import column_names, text_column
from sentirule.text.detection import SAMPLE_ROWS

Columns = dict[str, pa.Array]


def predict(
    frame: DataFrame, model: Any = "en", text: str | Sequence[str] = "text", explain: bool = False
) -> DataFrame:
    """The frame with the columns that `sentirule predict` adds.

    Args:
        frame: Any DataFrame. Its rows and columns are kept.
        model: A model, a fitted classifier, a built-in model's name or a path on the driver.
            "auto" gives each row its own language's model, and adds the column `language`.
        text: The column of texts, or several to join, such as a title and a body.
        explain: Also add `evidence`, each row's strongest rules.
    """
    model = _light(model)
    if not isinstance(model, ScoringModel):
        raise InputError("predict needs a model of whole texts. For aspects, use find_aspects.")
    if isinstance(model, MultilingualModel) and not model.mix:
        # Settled once, so that a short text's language does not depend on its partition.
        rows = [] if frame.isStreaming else frame.select(text_column(frame, text)).take(SAMPLE_ROWS)
        model = model.for_texts([row[0] for row in rows])
    return _add_columns(frame, model, text, partial(_verdicts, explain=explain))


def find_aspects(
    frame: DataFrame,
    model: Any = "en-aspects",
    text: str | Sequence[str] = "text",
    aspects: Any = None,
) -> DataFrame:
    """The frame with a column `aspects`: an array with one struct for each mention.

    The arguments are as for `predict`. `aspects` limits the search to a list of terms, or to a
    dict from a name to its terms.
    """
    model = _light(model)
    if getattr(model, "kind", None) != "aspects":
        raise InputError('find_aspects needs a model of aspects, such as "en-aspects".')
    return _add_columns(frame, model, text, partial(_mentions, aspects=aspects))


def _light(model: Any) -> Any:
    return load(model) if isinstance(model, str | os.PathLike) else getattr(model, "model_", model)


def _verdicts(model: ScoringModel, texts: pa.Array, explain: bool) -> Columns:
    return model.predict_columns(texts, explain)


def _mentions(model: Any, texts: pa.Array, aspects: Any) -> Columns:
    fields = model.predict_columns(texts, aspects)
    offsets = np.searchsorted(fields.pop("row").to_numpy(), np.arange(len(texts) + 1))
    mentions = pa.StructArray.from_arrays(list(fields.values()), names=list(fields))
    return {"aspects": pa.ListArray.from_arrays(offsets.astype(np.int32), mentions)}


def _add_columns(
    frame: DataFrame,
    model: Any,
    text: str | Sequence[str],
    compute: Callable[[Any, pa.Array], Columns],
) -> DataFrame:
    places = [frame.columns.index(name) for name in column_names(frame, text, "text")]
    added = compute(model, pa.array([""]))
    names = new_column_names(frame.columns, list(added))
    fields = [StructField(names[name], from_arrow_type(new.type)) for name, new in added.items()]
    # A worker rebuilds the model when it first asks for `value`, and keeps it for its later tasks.
    shared = frame.sparkSession.sparkContext.broadcast(model)

    def extend(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            parts = [as_strings(batch.column(place)) for place in places]
            texts = parts[0] if len(parts) == 1 else join_strings(parts, "\n")
            for name, column in compute(shared.value, texts).items():
                batch = batch.append_column(names[name], column)
            yield batch

    # mapInArrow looks each column up by name, and takes a dot in one for a nested field.
    numbered = frame.toDF(*(f"_{place}" for place in range(len(frame.columns))))
    schema = StructType([*numbered.schema.fields, *fields])
    return numbered.mapInArrow(extend, schema).toDF(*frame.columns, *(names[new] for new in added))

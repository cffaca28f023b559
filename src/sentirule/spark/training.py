"""Training on a stratified sample, drawn to the driver."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from pyspark.sql import DataFrame

from sentirule.errors import InputError
from sentirule.spark.frames import labelled_rows

SAMPLE_ROWS = 200_000
_LEAST_ROWS = 20


def train(
    frame: DataFrame,
    classifier: Any = None,
    text: str | Sequence[str] = "text",
    label: str = "label",
    rows: int = SAMPLE_ROWS,
    seed: int = 0,
) -> Any:
    """Fit a classifier, by default a `RuleClassifier`, on about `rows` rows, and return it.

    Each class keeps its share, except that a very rare one gets a thousandth of the sample, or all
    its rows. Rows with no text or no label are set aside.
    """
    if rows < 1:
        raise InputError(f"rows must be 1 or more, not {rows}.")
    if classifier is None:
        from sentirule.classifiers.rule import RuleClassifier

        classifier = RuleClassifier(random_state=seed)
    usable, classes, sizes = labelled_rows(frame, text, label, keep_empty=False)
    wanted = np.maximum(rows * sizes / sizes.sum(), max(_LEAST_ROWS, rows / 1000))
    shares = np.minimum(wanted / sizes, 1).tolist()
    fractions = dict(zip(classes.labels.tolist(), shares, strict=True))
    sample = usable.sampleBy("label", fractions, seed).toArrow()
    logging.getLogger("sentirule").info("Training on a sample of %s rows.", f"{len(sample):,}")
    return classifier.fit(sample["text"], sample["label"].to_pylist())

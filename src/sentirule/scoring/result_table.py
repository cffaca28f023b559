"""Verdicts as the columns that `predict` writes."""

import numpy as np
import pyarrow as pa

from sentirule.io.arrays import from_numpy, string_array
from sentirule.scoring.verdicts import STATUSES, Verdicts, softmax


def verdict_columns(
    labels: np.ndarray, verdicts: Verdicts, answered: np.ndarray, reasons: pa.Array | None
) -> dict[str, pa.Array]:
    """A row that is not `answered` has only a status."""
    probabilities = softmax(verdicts.scores)
    best = from_numpy(verdicts.scores.argmax(axis=1), answered)
    names = string_array(labels.tolist()) if labels.dtype.kind == "U" else from_numpy(labels)
    columns = {
        "predicted": names.take(best),
        "confidence": from_numpy(probabilities.max(axis=1), answered),
        **{
            f"p_{label}": from_numpy(probabilities[:, column], answered)
            for column, label in enumerate(labels.tolist())
        },
        "mixed": from_numpy(verdicts.mixed, answered),
        "status": string_array(STATUSES).take(from_numpy(verdicts.status)),
    }
    if reasons is not None:
        columns["evidence"] = reasons.take(from_numpy(np.arange(len(reasons)), answered))
    return columns

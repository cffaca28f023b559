"""The rows that a model got wrong, as a table for checking their labels."""

import pyarrow as pa

from sentirule.evaluation.assessment import Assessment
from sentirule.io.arrays import from_numpy, string_array
from sentirule.io.writing import new_column_names
from sentirule.reviews.source import Batch
from sentirule.scoring.verdicts import STATUSES


def mistakes_table(batches: list[Batch], found: Assessment) -> pa.Table:
    """The input's own columns, then its `row` and what the model made of it."""
    rows = found.mistakes()
    answered, listed = found.answered[rows], rows.tolist()
    columns = {
        "row": pa.concat_arrays([batch.row for batch in batches]).take(from_numpy(rows)),
        "expected": string_array([str(found.truth[row]) for row in listed]),
        "predicted": string_array([None if p is None else str(p) for p in found.predicted[rows]]),
        "confidence": from_numpy(found.probabilities[rows].max(axis=1), answered),
        "status": string_array([STATUSES[status] for status in found.status[rows].tolist()]),
        "evidence": string_array(
            [found.evidence.get(row) if found.answered[row] else None for row in listed]
        ),
    }
    # Later records of a JSON file may have more keys than the first.
    parts = [pa.Table.from_batches([batch.table]) for batch in batches]
    table = pa.concat_tables(parts, promote_options="permissive").take(from_numpy(rows))
    for name, shown in new_column_names(table.column_names, list(columns)).items():
        table = table.append_column(shown, columns[name])
    return table

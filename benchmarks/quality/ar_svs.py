"""The AR-SVS tables of docs/papers.md, and what lies behind each gap from the paper.

python -m benchmarks.quality.ar_svs [TABLE ...]
"""

import os
import sys
from itertools import groupby
from pathlib import Path

from sentirule.papers import ar_svs

DATA = Path(os.environ["SENTIRULE_DATA"])
TOLERANCE = 0.05


def print_tables(table: str | None) -> None:
    rows = ar_svs.reproduce(DATA, table)
    shown = [row for row in rows if row.metric in ("accuracy", "support")]
    for (number, dataset), group in groupby(shown, lambda row: (row.table, row.dataset)):
        print(f"\nTable {number}, {dataset}\n\n| Method | Paper | Ours | Majority | Note |")
        print("|---|---|---|---|---|")
        for row in group:
            ours = f"{row.ours:.3f}" + (f" ± {row.std:.3f}" if row.std is not None else "")
            far = row.paper and abs(row.ours - row.paper) > TOLERANCE
            majority = f"{row.majority:.3f}" if row.majority else ""
            note = row.note or ("gap" if far else "")
            print(
                f"| {row.method} | {row.paper or ''} | {ours} | {majority} | {note} |", flush=True
            )


if __name__ == "__main__":
    for table in sys.argv[1:] or [None]:
        print_tables(table)

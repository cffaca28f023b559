"""One figure of a paper's table, beside ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Row:
    """A row of `reproduce --json`. Metrics are fractions; None means that there is no figure.

    `std` is over holdouts or folds, and `majority` is the same metric for the commonest class.
    `note` says why a figure is not comparable with the paper's, or holds a result that is text.
    """

    table: int
    dataset: str
    method: str
    metric: str
    paper: float | None
    ours: float | None
    std: float | None = None
    majority: float | None = None
    note: str = ""


def mean_and_std(values: Sequence[float]) -> tuple[float, float]:
    return float(np.mean(values)), float(np.std(values))

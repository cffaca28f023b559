"""The one routine behind every reported accuracy, F1 and calibration error.

The tests hold it to scikit-learn's results. It does not call them, because importing
`sklearn.metrics` takes longer than all the rest of `sentirule evaluate`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sentirule.errors import InputError
from sentirule.scoring.classes import Label, Labels

BINS = 10


@dataclass(frozen=True)
class Reliability:
    """How well confidence matches accuracy, over the rows that have a prediction."""

    ece: float  # expected calibration error, over bins of equal width
    log_loss: float
    bins: list[dict[str, float]]  # low, high, rows, confidence and accuracy of each filled bin


@dataclass(frozen=True)
class Metrics:
    """`confusion[true, predicted]` follows `labels`; its extra last column is for no prediction.

    A row with no prediction counts as wrong. Macro averages are over the classes that occur in the
    truth or the predictions, as in scikit-learn.
    """

    labels: list[Label]
    confusion: np.ndarray
    calibration: Reliability | None = None

    @property
    def support(self) -> np.ndarray:
        return self.confusion.sum(axis=1)

    @property
    def predicted(self) -> np.ndarray:
        return self.confusion[:, :-1].sum(axis=0)

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def coverage(self) -> float:
        return float(self.predicted.sum() / self.rows)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.rows)

    @property
    def precision(self) -> np.ndarray:
        return self.confusion.diagonal() / np.maximum(self.predicted, 1)

    @property
    def recall(self) -> np.ndarray:
        return self.confusion.diagonal() / np.maximum(self.support, 1)

    @property
    def f1(self) -> np.ndarray:
        return 2 * self.confusion.diagonal() / np.maximum(self.support + self.predicted, 1)

    @property
    def balanced_accuracy(self) -> float:
        return float(self.recall[self.support > 0].mean())

    @property
    def macro_precision(self) -> float:
        return self._macro(self.precision)

    @property
    def macro_recall(self) -> float:
        return self._macro(self.recall)

    @property
    def macro_f1(self) -> float:
        return self._macro(self.f1)

    def _macro(self, values: np.ndarray) -> float:
        return float(values[self.support + self.predicted > 0].mean())

    @property
    def majority(self) -> "Metrics":
        """The metrics of always answering with the commonest class."""
        confusion = np.zeros_like(self.confusion)
        confusion[:, self.support.argmax()] = self.support
        return Metrics(self.labels, confusion)

    def summary(self) -> dict[str, float]:
        names = "accuracy balanced_accuracy macro_precision macro_recall macro_f1 coverage"
        return {name: getattr(self, name) for name in names.split()}

    def as_dict(self) -> dict[str, object]:
        """Everything, as plain values."""
        measures = {n: getattr(self, n).tolist() for n in ("precision", "recall", "f1", "support")}
        return {
            **self.summary(),
            "majority": {"label": self.labels[self.support.argmax()], **self.majority.summary()},
            "labels": self.labels,
            "per_class": {
                label: {name: values[at] for name, values in measures.items()}
                for at, label in enumerate(self.labels)
            },
            "confusion": self.confusion[:, :-1].tolist(),
            "unanswered": self.confusion[:, -1].tolist(),
            "calibration": self.calibration and vars(self.calibration),
        }


def measure(
    truth: Labels,
    predicted: Labels,
    labels: Sequence[Label] | np.ndarray | None = None,
    probabilities: np.ndarray | None = None,
) -> Metrics:
    """Compare predicted labels with true ones.

    Args:
        truth: One label for each row.
        predicted: The same, with None where there is no prediction.
        labels: The classes in the order to show. Any others that occur follow them, sorted.
        probabilities: Of shape (rows, len(labels)), for calibration.
    """
    truth, predicted = _as_list(truth), _as_list(predicted)
    if not truth or len(truth) != len(predicted):
        raise InputError(f"There are {len(truth):,} labels and {len(predicted):,} predictions.")
    listed = [] if labels is None else _as_list(labels)
    listed += sorted({*truth, *predicted} - {*listed, None}, key=lambda v: (isinstance(v, str), v))
    places = {label: at for at, label in enumerate([*listed, None])}
    true, guessed = (np.array([places[label] for label in part]) for part in (truth, predicted))
    confusion = np.zeros((len(listed), len(listed) + 1), np.int64)
    np.add.at(confusion, (true, guessed), 1)
    answered = guessed < len(listed)
    if probabilities is None or not answered.any():
        return Metrics(listed, confusion)
    padded = np.pad(probabilities[answered], ((0, 0), (0, len(listed) - probabilities.shape[1])))
    return Metrics(listed, confusion, _reliability(padded, true[answered], guessed[answered]))


def _as_list(values: Any) -> list[Label]:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _reliability(probabilities: np.ndarray, true: np.ndarray, guessed: np.ndarray) -> Reliability:
    rows = np.arange(len(true))
    confidence = probabilities[rows, guessed]
    places = np.minimum((confidence * BINS).astype(np.int64), BINS - 1)
    counts, stated, right = (
        np.bincount(places, weights, BINS) for weights in (None, confidence, true == guessed)
    )
    bins = [
        {
            "low": at / BINS,
            "high": (at + 1) / BINS,
            "rows": int(counts[at]),
            "confidence": float(stated[at] / counts[at]),
            "accuracy": float(right[at] / counts[at]),
        }
        for at in np.flatnonzero(counts).tolist()
    ]
    log_loss = -np.log(np.maximum(probabilities[rows, true], 1e-15)).mean()
    return Reliability(float(np.abs(stated - right).sum() / len(true)), float(log_loss), bins)

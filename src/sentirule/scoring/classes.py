"""A model's labels: their values, their order, and what they mean where that is plain."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from sentirule.errors import InputError
from sentirule.io.limits import MAX_CLASSES
from sentirule.languages import languages_with, profile
from sentirule.model_file import Parts, require
from sentirule.text.buffers import is_missing

Label = str | int | float  # a model gives labels back as it got them, booleans too
Labels = ArrayLike | None  # scikit-learn passes None where there are none

SEVERAL_LABELS = (
    "Each text needs one label, and these are lists. To learn several categories for one text, "
    "use `sentirule aspects train` or AspectAnalyzer."
)


@cache
def _polarities() -> dict[str, int]:
    """From -2 to 2 for each label that some language lists as the name of a sentiment."""
    return {
        name: int(polarity)
        for code in languages_with("language.toml")
        for polarity, names in profile(code).labels.items()
        for name in names
    }


@dataclass(frozen=True)
class Classes:
    """`labels` are sorted, as scikit-learn expects. `order` indexes them from low to high."""

    labels: np.ndarray
    order: tuple[int, ...] | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def encode(
        cls, y: Labels, ordered: Sequence[Label] | None = None
    ) -> tuple["Classes", np.ndarray]:
        """The classes of some labels, and each label's index among them."""
        labels, indexes = np.unique(_as_labels(y), return_inverse=True)
        if len(labels) < 2:
            found = f"only one class, {labels.tolist()[0]!r}" if len(labels) else "no rows"
            raise InputError(f"Training needs two classes or more, and got {found}.")
        _check_class_count(len(labels))
        return cls(labels, None if ordered is None else _order(cls(labels), ordered)), indexes

    @cached_property
    def polarities(self) -> list[int | None]:
        """From -2 to 2 for each label that names a sentiment, such as "Negative"."""
        names = (str(label).strip().lower().replace("_", " ") for label in self.labels)
        return [_polarities().get(name) for name in names]

    @cached_property
    def neutral(self) -> int | None:
        return self.polarities.index(0) if 0 in self.polarities else None

    @cached_property
    def poles(self) -> tuple[int, int] | None:
        """The lowest and the highest class, if the classes lie on a scale."""
        if -1 in self.polarities and 1 in self.polarities:
            return self.polarities.index(-1), self.polarities.index(1)
        if self.order:
            return self.order[0], self.order[-1]
        return (0, 1) if len(self) == 2 else None

    @cached_property
    def targets(self) -> np.ndarray:
        """What a model is fitted to, from -1 to 1, of shape (classes, outputs).

        Two classes, or ordered ones, share one output. Otherwise each has its own.
        """
        if len(self) > 2 and not self.order:
            return 2 * np.eye(len(self)) - 1
        return np.linspace(-1, 1, len(self))[np.argsort(self.order or (0, 1)), None]

    def rivals(self, scores: np.ndarray) -> np.ndarray:
        """The class to compare each row's best one with: the far pole, or else the runner-up."""
        best = scores.argmax(axis=1)
        others = np.where(np.arange(len(self)) == best[:, None], -np.inf, scores).argmax(axis=1)
        if self.poles is None:
            return others
        low, high = self.poles
        far = np.where((scores[:, low] < scores[:, high]) | (best == high), low, high)
        return np.where(best == self.neutral, others, far)

    def without_evidence(self, scores: np.ndarray) -> np.ndarray:
        """Scores for texts that match nothing: neutral wins, however rare it was in training."""
        scores = scores.astype(np.float64)
        if self.neutral is not None:
            loses = scores.argmax(axis=-1) != self.neutral
            raised = np.where(loses, scores.max(axis=-1) + 0.1, scores[..., self.neutral])
            scores[..., self.neutral] = raised
        return scores

    def positions(self, listed: Sequence[Label]) -> dict[Label, int]:
        """The class of each listed label that is one.

        `cross_val_predict` renumbers labels in sorted order, and leaves parameters as they were.
        """
        labels = self.labels.tolist()
        if set(labels) < set(range(len(listed) + 1)) and all(isinstance(n, str) for n in listed):
            labels = [dict(enumerate(sorted(listed))).get(label) for label in labels]
        return {label: labels.index(label) for label in listed if label in labels}

    def to_parts(self) -> Parts:
        return Parts({"labels": self.labels.tolist(), "order": self.order})

    @classmethod
    def from_parts(cls, parts: Parts) -> "Classes":
        labels, order = np.array(parts.settings["labels"]), parts.settings["order"]
        require(labels.ndim == 1 and 2 <= len(set(labels)) == len(labels), "its classes are wrong")
        require(not order or sorted(order) == list(range(len(labels))), "its order is wrong")
        return cls(labels, tuple(order) if order else None)


def _as_labels(y: Labels) -> np.ndarray:
    # As objects, since NumPy would turn a list of strings and NaN into strings.
    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    is_wide = labels.ndim == 2 and labels.shape[1] > 1
    if is_wide or (labels.dtype == object and any(map(_is_several, set(map(type, labels.flat))))):
        raise InputError(SEVERAL_LABELS)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError("Expected a list or column with one label for each text.")
    if labels.dtype.kind not in "biuU":
        values = labels.tolist()
        distinct = set(values)
        if any(map(is_missing, distinct)):
            raise InputError("Some labels are missing. Drop those rows, or fill them in.")
        if len({isinstance(value, str) for value in distinct}) > 1:
            raise InputError("The labels mix text and numbers. Use one kind.")
        _check_class_count(len(distinct))
        labels = np.array(values)
        kind = labels.dtype.kind
        if kind not in "biufU" or (kind == "f" and np.isinf(labels).any()):
            raise InputError("Labels must be strings, finite numbers or booleans.")
    return labels


def _is_several(kind: type) -> bool:
    return issubclass(kind, Collection) and not issubclass(kind, str | bytes)


def _check_class_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise InputError(
            f"The labels have {count:,} different values; the limit is {MAX_CLASSES}. "
            "Are they ids or texts?"
        )


def _order(classes: Classes, ordered: Sequence[Label]) -> tuple[int, ...]:
    if isinstance(ordered, bool | str):
        raise InputError(
            'ordered lists the labels from low to high, such as ["bad", "ok", "good"].'
        )
    order = tuple(classes.positions(list(dict.fromkeys(ordered))).values())
    if missing := np.delete(classes.labels, np.array(order, int)).tolist():
        raise InputError(f"ordered does not list these labels: {missing}.")
    return order

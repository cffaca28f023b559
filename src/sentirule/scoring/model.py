"""The interface of a light model: it scores, explains and saves, with NumPy alone."""

import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

import numpy as np

from sentirule.errors import InputError
from sentirule.model_file import Parts, write_model
from sentirule.scoring.classes import Classes, Labels
from sentirule.scoring.explanation import Evidence, Explanation
from sentirule.scoring.verdicts import NO_EVIDENCE, OK, STATUSES, TOP_REASONS, Verdicts, softmax
from sentirule.text.buffers import Column, Texts, as_column, as_strings, as_text, share
from sentirule.threads import map_threads

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa


class ScoringModel(ABC):
    """Texts may be a list, a NumPy array, or a pandas, Polars or Arrow column."""

    kind: ClassVar[str]
    explains: ClassVar[bool] = True
    classes: Classes

    @abstractmethod
    def judge_piece(self, piece: Column) -> Verdicts:
        """Score a few texts on the calling thread."""

    @abstractmethod
    def find_evidence(self, text: str) -> tuple[np.ndarray, list[Evidence]]:
        """The baseline scores for a text, and what is added to them."""

    @abstractmethod
    def to_parts(self) -> Parts: ...

    @classmethod
    @abstractmethod
    def from_parts(cls, parts: Parts) -> Self: ...

    @property
    def classes_(self) -> np.ndarray:
        return self.classes.labels

    def judge(self, texts: Texts) -> Verdicts:
        """Score texts on all threads."""
        return Verdicts.concatenate(map_threads(self.judge_piece, share(texts)))

    def judge_with_reasons(self, column: Column) -> "tuple[Verdicts, pa.Array]":
        """`judge` and `reasons`, which some models find in one pass over the texts."""
        verdicts = self.judge(column)
        return verdicts, self.reasons(column, verdicts.scores)

    def scores(self, texts: Texts) -> np.ndarray:
        """The class scores alone, which some models find with less work than `judge` does."""
        return self.judge(texts).scores

    def predict(self, texts: Texts) -> np.ndarray:
        """The most probable class of each text, whatever its status."""
        return self.classes.labels.take(self.scores(texts).argmax(1))

    def predict_proba(self, texts: Texts) -> np.ndarray:
        """Probabilities of shape (texts, classes), in the order of `classes_`."""
        return softmax(self.scores(texts))

    def answered(self, status: np.ndarray) -> np.ndarray:
        """Which rows get a prediction: those that are ok, and neutral ones for want of evidence."""
        return (status == OK) | ((status == NO_EVIDENCE) & (self.classes.neutral is not None))

    def predict_columns(self, texts: Texts, explain: bool = False) -> "dict[str, pa.Array]":
        """The columns of `predict_frame`, as Arrow arrays."""
        from sentirule.scoring.result_table import verdict_columns

        column = as_column(texts)
        verdicts, reasons = (
            self.judge_with_reasons(column) if explain else (self.judge(column), None)
        )
        return verdict_columns(self.classes_, verdicts, self.answered(verdicts.status), reasons)

    def predict_frame(self, texts: Texts, explain: bool = False) -> "pl.DataFrame":
        """`predicted`, `confidence`, `p_<class>`, `mixed`, `status` and, if asked, `evidence`."""
        import polars as pl

        return pl.DataFrame(self.predict_columns(texts, explain))

    def judge_with_evidence(self, text: str) -> tuple[Verdicts, np.ndarray, list[Evidence]]:
        """One text's verdict and `find_evidence`, which some models get from one reading."""
        found = self.find_evidence(text)
        return self.judge_piece([text]), *found

    def explain(self, text: str) -> Explanation:
        """The rules behind a text's scores, strongest first."""
        if not isinstance(text, str | None):
            raise InputError(f"explain takes one text, not a {type(text).__name__}.")
        text = as_text(text)
        verdicts, baseline, evidence = self.judge_with_evidence(text)
        labels = self.classes.labels.tolist()
        return Explanation(
            text,
            labels[verdicts.scores.argmax()],
            dict(zip(labels, verdicts.scores[0].tolist(), strict=True)),
            dict(zip(labels, baseline.tolist(), strict=True)),
            evidence,
            labels[self.classes.rivals(verdicts.scores)[0]],
            STATUSES[verdicts.status[0]],
        )

    def reasons(self, column: Column, scores: np.ndarray) -> "pa.Array":
        """Each text's strongest rules in one line, with their margins as `explain` shows them."""
        from sentirule.io.arrays import string_array

        explanations = map(self.explain, as_strings(column))
        lines = [
            "; ".join(
                f"{evidence.rule} ({margin:+.2f})"
                for evidence, margin in zip(why.evidence[:TOP_REASONS], why.margins(), strict=False)
            )
            for why in explanations
        ]
        return string_array(lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `sentirule.load` opens."""
        write_model(path, self.kind, self.to_parts())

    def __reduce__(self) -> tuple[object, ...]:
        # Workers get the weights alone, and build their own lookup tables.
        return type(self).from_parts, (self.to_parts(),)


class Trainable(Protocol):
    """An estimator whose `fit` leaves a light model."""

    @property
    def model_(self) -> ScoringModel: ...

    def fit(self, X: Texts, y: Labels) -> Self: ...

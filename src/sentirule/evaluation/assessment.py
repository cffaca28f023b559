"""What a fitted model makes of labelled texts, or an estimator by cross-validation."""

from copy import copy
from dataclasses import dataclass, field

import numpy as np

from sentirule.errors import InputError
from sentirule.evaluation.alignment import align
from sentirule.evaluation.metrics import Metrics, measure
from sentirule.progress import track
from sentirule.scoring.classes import Classes, Label
from sentirule.scoring.folds import grouped_folds, text_groups
from sentirule.scoring.model import ScoringModel, Trainable
from sentirule.scoring.verdicts import OK, softmax
from sentirule.text.buffers import Texts, as_strings

_RULED_OUT = -1e9  # the score of a class that the file does not have


@dataclass(frozen=True)
class Assessment:
    """Each row's true label, and its `probabilities` for `labels`.

    `status` is the row's place in `verdicts.STATUSES`. A row that is not `answered` counts as
    wrong. `evidence`, if it was asked for, has the strongest rules of each row that was answered
    wrongly.
    """

    truth: list[Label]
    labels: list[Label]
    probabilities: np.ndarray
    answered: np.ndarray
    status: np.ndarray
    evidence: dict[int, str] = field(default_factory=dict)

    @property
    def predicted(self) -> np.ndarray:
        """A label for each row, or None."""
        choices = np.array([*self.labels, None], dtype=object)
        return choices[np.where(self.answered, self.probabilities.argmax(axis=1), len(self.labels))]

    def metrics(self) -> Metrics:
        return measure(self.truth, self.predicted, self.labels, self.probabilities)

    def mistakes(self) -> np.ndarray:
        """The rows that count as wrong, surest first. Those with no prediction come last."""
        rows = np.flatnonzero(self.predicted != np.array(self.truth, dtype=object))
        sureness = self.probabilities.max(axis=1) * self.answered
        return rows[np.argsort(-sureness[rows], kind="stable")]


def assess(
    model: ScoringModel, texts: Texts, labels: list[Label], explain: bool = False
) -> Assessment:
    """Score every row. One that `predict` would leave without a prediction counts as wrong."""
    alignment = align(sorted(set(labels)), model.classes)
    verdicts = model.judge(texts)
    probabilities = alignment.project(softmax(verdicts.scores))
    # Without its neutral class, a model has nothing to say of a text with no evidence.
    answered = (
        verdicts.status == OK if None in alignment.classes else model.answered(verdicts.status)
    )
    truth = [alignment.truth[label] for label in labels]
    found = Assessment(truth, alignment.labels, probabilities, answered, verdicts.status)
    if explain:
        wrong, strings = found.mistakes(), np.array(as_strings(texts), dtype=object)
        scores = np.where([own is None for own in alignment.classes], _RULED_OUT, verdicts.scores)
        found.evidence.update(_evidence(model, strings, wrong, scores[wrong]))
    return found


def _evidence(
    model: ScoringModel, texts: np.ndarray, rows: np.ndarray, scores: np.ndarray
) -> dict[int, str]:
    if not (model.explains and len(rows)):
        return {}
    lines = model.reasons(texts[rows].tolist(), scores).to_pylist()
    return dict(zip(rows.tolist(), lines, strict=True))


def cross_validate(
    estimator: Trainable,
    texts: Texts,
    labels: list[Label],
    k: int,
    seed: int = 0,
    explain: bool = False,
) -> Assessment:
    """Score each row with a model fitted on the other folds. Repeated texts share a fold."""
    strings = np.array(as_strings(texts), dtype=object)
    classes, indexes = Classes.encode(labels, getattr(estimator, "ordered", None))
    filled = np.array([bool(text.strip()) for text in strings])
    folds = grouped_folds(text_groups(strings.tolist()), indexes, k, seed)
    if any(len(set(indexes[train[filled[train]]])) < 2 for train, _ in folds):
        raise InputError(
            "A fold would have only one class to learn from. Cross-validation needs two classes "
            "with two different texts or more in each."
        )
    shown = classes.labels[list(classes.order or range(len(classes)))].tolist()
    probabilities, answered = np.zeros((len(labels), len(shown))), np.zeros(len(labels), bool)
    found = Assessment(labels, shown, probabilities, answered, np.zeros(len(labels), np.uint8))
    for train, test in track(folds, "Folds", k):
        train = train[filled[train]]
        model = copy(estimator).fit(strings[train], classes.labels[indexes[train]]).model_
        verdicts = model.judge(strings[test])
        columns = [shown.index(label) for label in model.classes_.tolist()]
        probabilities[np.ix_(test, columns)] = softmax(verdicts.scores)
        answered[test], found.status[test] = model.answered(verdicts.status), verdicts.status
        if explain:
            wrong = model.classes_[verdicts.scores.argmax(axis=1)] != classes.labels[indexes[test]]
            found.evidence.update(_evidence(model, strings, test[wrong], verdicts.scores[wrong]))
    return found

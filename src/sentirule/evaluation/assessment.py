"""Metrics of a fitted model on labelled texts, and of an estimator by cross-validation."""

from copy import copy
from typing import Any

import numpy as np

from sentirule.errors import InputError
from sentirule.evaluation.alignment import align
from sentirule.evaluation.metrics import Metrics, measure
from sentirule.progress import track
from sentirule.scoring.classes import Classes, Label
from sentirule.scoring.folds import grouped_folds, text_groups
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import OK, softmax
from sentirule.text.buffers import Texts, as_strings


def assess(model: ScoringModel, texts: Texts, labels: list[Label]) -> Metrics:
    """Score every row. One that `predict` would leave without a prediction counts as wrong."""
    alignment = align(sorted(set(labels)), model.classes)
    verdicts = model.judge(texts)
    probabilities = alignment.project(softmax(verdicts.scores))
    # Without its neutral class, a model has nothing to say of a text with no evidence.
    answered = (
        verdicts.status == OK if None in alignment.classes else model.answered(verdicts.status)
    )
    truth = [alignment.truth[label] for label in labels]
    return _measure(truth, alignment.labels, probabilities, answered)


def cross_validate(
    estimator: Any, texts: Texts, labels: list[Label], k: int, seed: int = 0
) -> Metrics:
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
    for train, test in track(folds, "Folds", k):
        train = train[filled[train]]
        model = copy(estimator).fit(strings[train], classes.labels[indexes[train]]).model_
        verdicts = model.judge(strings[test])
        columns = [shown.index(label) for label in model.classes_.tolist()]
        probabilities[np.ix_(test, columns)] = softmax(verdicts.scores)
        answered[test] = model.answered(verdicts.status)
    return _measure(labels, shown, probabilities, answered)


def _measure(
    truth: list[Label], labels: list[Label], probabilities: np.ndarray, answered: np.ndarray
) -> Metrics:
    choices = np.array([*labels, None], dtype=object)
    predicted = choices[np.where(answered, probabilities.argmax(axis=1), len(labels))]
    return measure(truth, predicted, labels, probabilities)

"""Checking and preparing what a classifier is given to learn from."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from sentirule.errors import InputError
from sentirule.languages import language_file
from sentirule.loading import load
from sentirule.rules.model import RuleModel
from sentirule.scoring.classes import Classes, Label, Labels
from sentirule.text.buffers import Column, Texts, as_column
from sentirule.text.language_check import LanguageCheck, foreign_rows
from sentirule.text.tokens import Tokens
from sentirule.text.vocabulary import Vocabulary

_MOST_FOREIGN = 0.02  # with more training rows in other languages, the model answers those too


def training_rows(
    X: Texts, y: Labels, ordered: Sequence[Label] | None = None
) -> tuple[Column, Classes, np.ndarray]:
    """The texts, their classes and each text's class index, checked before any work."""
    texts = as_column(X)
    classes, indexes = Classes.encode(y, ordered)
    if len(texts) != len(indexes):
        raise InputError(f"There are {len(texts):,} texts but {len(indexes):,} labels.")
    return texts, classes, indexes


def open_prior(prior: object, language: str) -> RuleModel | None:
    """The model that a `prior` parameter stands for."""
    if prior == "auto":
        return load(language) if language_file(language, "model.sentirule").is_file() else None
    model = load(prior) if isinstance(prior, str | os.PathLike) else prior
    if model is not None and not (isinstance(model, RuleModel) and model.classes.poles):
        raise InputError('prior is "auto", None, or a rule model whose classes lie on a scale.')
    return model


def check_for(language: str, tokens: Tokens) -> LanguageCheck:
    """The check for a model trained on these texts. It has none if many would not pass it."""
    vocabulary, choices = _checks(language)
    tokens = tokens.in_vocabulary(vocabulary)
    for check, votes in choices:
        if foreign_rows(tokens, votes).mean() <= _MOST_FOREIGN:
            return check
    return LanguageCheck([], [])


@cache
def _checks(language: str) -> tuple[Vocabulary, list[tuple[LanguageCheck, np.ndarray]]]:
    """A language's check, and a milder one for texts full of jargon, each with its votes."""
    check = LanguageCheck.for_language(language)
    vocabulary, choices = Vocabulary(check.words), (check, replace(check, shared=[]))
    return vocabulary, [(choice, choice.votes(vocabulary)) for choice in choices]


def _by_class(classes: Classes, class_weight: dict[Label, float]) -> np.ndarray:
    positions = classes.positions(list(class_weight))
    unknown = [label for label in class_weight if label not in positions]
    # A fold may lack a rare class, so a spare key is a slip only if some class goes without.
    if unknown and len(positions) < len(classes):
        raise InputError(
            f"class_weight names {unknown}, but the labels are {classes.labels.tolist()}."
        )
    weights = np.ones(len(classes))
    weights[list(positions.values())] = [class_weight[label] for label in positions]
    return weights


def row_weights(
    classes: Classes,
    indexes: np.ndarray,
    class_weight: str | dict[Label, float] | None = None,
    sample_weight: ArrayLike | None = None,
) -> np.ndarray:
    """Each row's weight, with a mean of 1 over the rows that count."""
    weights = np.ones(len(indexes)) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != indexes.shape:
        raise InputError("sample_weight needs one number for each text.")
    if isinstance(class_weight, dict):
        weights = weights * _by_class(classes, class_weight)[indexes]
    elif class_weight == "balanced":
        weights = weights / np.maximum(np.bincount(indexes, weights), 1e-300)[indexes]
    elif class_weight is not None:
        raise InputError('class_weight is None, "balanced" or a dict from label to weight.')
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise InputError("Weights must be finite and not negative.")
    if np.count_nonzero(np.bincount(indexes, weights)) < 2:
        raise InputError("Training needs two classes or more with a weight above 0.")
    return weights / weights[weights > 0].mean()

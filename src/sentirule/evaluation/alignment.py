"""Matching a file's labels with a model's classes, when they are not written the same way."""

import logging
from dataclasses import dataclass

import numpy as np

from sentirule.errors import InputError
from sentirule.io.names import listing
from sentirule.scoring.classes import Classes, Label

_log = logging.getLogger("sentirule")

_NAMES: dict[int | None, Label] = {-1: "negative", 0: "neutral", 1: "positive"}
# The usual ways to write sentiment as numbers, each with the value that stands in its middle.
_CODES: dict[tuple[float, ...], float] = {
    (0, 1): 0.5,
    (0, 4): 2,
    (0, 1, 2): 1,
    (0, 2, 4): 2,
    (0, 1, 2, 3, 4): 2,
}


@dataclass(frozen=True)
class Alignment:
    """`truth` maps each of the file's labels, and `classes` each of the model's, into `labels`.

    A class that maps to None is left out, so that the model chooses among the rest.
    """

    labels: list[Label]
    truth: dict[Label, Label]
    classes: list[Label | None]

    def project(self, probabilities: np.ndarray) -> np.ndarray:
        """The model's probabilities as those of `labels`."""
        shares = np.array([[own == label for label in self.labels] for own in self.classes])
        summed = probabilities @ shares
        return summed / np.maximum(summed.sum(axis=1, keepdims=True), 1e-300)


def align(found: list[Label], classes: Classes) -> Alignment:
    """Match the distinct labels `found` by name, or else by the sentiment that they stand for."""
    own = classes.labels.tolist()
    spellings = {_key(label): label for label in own}
    truth = {label: spellings.get(_key(label), label) for label in found}
    theirs, ours = _signs(found), _signs(own)
    named = set(truth.values())
    # Numbers that include all the model's are the same code, whatever else they could stand for.
    same = named <= set(own) or (named > set(own) and not isinstance(own[0], str))
    if not same and set(theirs) != {None} and None not in ours:
        truth = {a: _NAMES.get(sign, a) for a, sign in zip(found, theirs, strict=True)}
        mapped = [_NAMES[sign] for sign in ours]
        labels = [name for name in _NAMES.values() if name in mapped]
        _announce("The file's labels", truth)
        _announce("The model's classes", dict(zip(own, mapped, strict=True)))
    elif named & set(own):
        mapped, labels = own, [own[at] for at in classes.order or range(len(own))]
    else:
        raise InputError(
            f"The file's labels ({_listed(found)}) do not match the model's classes "
            f"({_listed(own)}). Name another column with --label or --rating, or use --cv 5 to "
            "train on these labels."
        )
    if unknown := [label for label in truth.values() if label not in labels]:
        _log.warning("The model never says %s, so those rows count as wrong.", _listed(unknown))
    middle = _signs(labels) == [-1, 0, 1] and labels[1]
    if middle and set(truth.values()) == set(labels[::2]):
        _log.info(
            "The file has no %s rows, so the likelier of %s and %s is the prediction.",
            middle,
            *labels[::2],
        )
        return Alignment(labels[::2], truth, [None if own == middle else own for own in mapped])
    return Alignment(labels, truth, [*mapped])


def _key(label: Label) -> str:
    return " ".join(str(label).casefold().split())


def _signs(labels: list[Label]) -> list[int | None]:
    """-1, 0 or 1 for each label that stands for a sentiment, and None for the others."""
    if isinstance(labels[0], str):
        polarities = Classes(np.array(labels)).polarities
        return [polarity and int(np.sign(polarity)) for polarity in polarities]
    values = tuple(sorted(map(float, labels)))
    middle = _CODES.get(values)
    if values[0] < 0 < values[-1]:
        middle = 0
    elif 1 <= values[0] < 3 < values[-1] <= 5:
        middle = 3
    return [None if middle is None else int(np.sign(float(label) - middle)) for label in labels]


def _listed(labels: list[Label]) -> str:
    return listing([str(label) for label in dict.fromkeys(labels)], 10)


def _announce(whose: str, mapping: dict[Label, Label]) -> None:
    if changes := [f"{old} as {new}" for old, new in mapping.items() if _key(old) != _key(new)]:
        _log.info("%s are read by sentiment: %s.", whose, ", ".join(changes))

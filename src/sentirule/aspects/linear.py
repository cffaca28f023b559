"""Sparse rows of features, and the linear weights that score them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sentirule.compiled import Arrays, kernel, pointers, shifted
from sentirule.model_file import Parts, require
from sentirule.text.ragged import gather_ranges

_LEVELS = 127
_LARGEST = 1e6  # far above any fitted number, and far below what overflows a score


class Layout(NamedTuple):
    """Ids below `shared` belong to no word. Then word `w` has one id for each of its `channels`,
    the parts that it can play, from `shared + w * channels`.
    """

    shared: int
    channels: int


class FeatureRows(NamedTuple):
    """Row `r` has the features `ids[offsets[r]:offsets[r + 1]]` (int32), with these `amounts`."""

    offsets: np.ndarray
    ids: np.ndarray
    amounts: np.ndarray

    def take(self, rows: np.ndarray) -> "FeatureRows":
        picked, offsets = gather_ranges(self.offsets, rows)
        return FeatureRows(offsets, self.ids[picked], self.amounts[picked])


@dataclass(frozen=True)
class Linear:
    """Whatever was learned from word vectors is folded into the words' own weights.

    Those are `levels` (int8; words, channels, outputs) times `steps` (channels, outputs).
    """

    shared: np.ndarray
    levels: np.ndarray
    steps: np.ndarray
    intercept: np.ndarray

    @classmethod
    def of(cls, layout: Layout, weights: np.ndarray, intercept: np.ndarray) -> "Linear":
        """Round weights of shape (features, outputs) to what a file holds."""
        by_word = weights[layout.shared :].reshape(-1, layout.channels, weights.shape[1])
        steps = (np.abs(by_word).max(axis=0) / _LEVELS + 1e-12).astype(np.float32)
        return cls(
            weights[: layout.shared].astype(np.float16),
            np.rint(by_word / steps).astype(np.int8),
            steps,
            intercept.astype(np.float32),
        )

    @cached_property
    def weights(self) -> np.ndarray:
        by_word = (self.levels * self.steps).reshape(-1, len(self.intercept))
        return np.concatenate([self.shared, by_word], dtype=np.float32)

    def scaled(self, factor: float, words: int) -> "Linear":
        """These weights times a factor, for a vocabulary that has grown to this many words."""
        levels = np.pad(self.levels, ((0, words - len(self.levels)), (0, 0), (0, 0)))
        return Linear(self.shared * factor, levels, self.steps * factor, self.intercept * factor)

    def score(self, rows: FeatureRows) -> np.ndarray:
        """Float32 (rows, outputs)."""
        scores = np.tile(self.intercept, (len(rows.offsets) - 1, 1))
        _add_rows(tuple(rows), self.weights, scores)
        return scores

    def to_parts(self) -> Parts:
        names = "shared", "levels", "steps", "intercept"
        return Parts({}, {name: getattr(self, name) for name in names})

    @classmethod
    def from_parts(cls, parts: Parts, layout: Layout, words: int, outputs: int) -> "Linear":
        linear = cls(
            parts.array("shared", np.float16, layout.shared, outputs),
            parts.array("levels", np.int8, words, layout.channels, outputs),
            parts.array("steps", np.float32, layout.channels, outputs),
            parts.array("intercept", np.float32, outputs),
        )
        largest = max(np.abs(values).max() for values in (linear.steps, linear.intercept))
        require(largest < _LARGEST, "its weights are too large")
        return linear


@dataclass(frozen=True)
class Detector:
    """Weights, and the score or probability above which something counts as found."""

    linear: Linear
    threshold: float

    def to_parts(self) -> Parts:
        return Parts({"threshold": self.threshold}, self.linear.to_parts().arrays)

    @classmethod
    def from_parts(cls, parts: Parts, layout: Layout, words: int, outputs: int) -> "Detector":
        threshold = float(parts.settings["threshold"])
        require(0 < threshold < 1, "a threshold is out of range")
        return cls(Linear.from_parts(parts, layout, words, outputs), threshold)


@kernel
def _add_rows(features: Arrays, weights: np.ndarray, scores: np.ndarray) -> None:
    (offsets, ids, amounts), width = pointers(features), scores.shape[1]
    for row in range(len(scores)):
        own = shifted(pointers(scores), row * width)
        # Three outputs at a time stay in registers; a narrower last group repeats its last one.
        for a in range(0, width, 3):
            b = a + (a + 1 < width)
            c = b + (b + 1 < width)
            first, second, third = own[a], own[b], own[c]
            for at in range(offsets[row], offsets[row + 1]):
                feature, amount = shifted(pointers(weights), ids[at] * width), amounts[at]
                first += amount * feature[a]
                second += amount * feature[b]
                third += amount * feature[c]
            own[a], own[b], own[c] = first, second, third

"""The rule table: each rule's pattern, weights, measures and origin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sentirule.model_file import Parts, require
from sentirule.rules.patterns import Patterns

ORIGINS = ("mined", "extended", "built-in", "user")
MINED, EXTENDED, BUILT_IN, USER = range(len(ORIGINS))
NO_SOURCE = -1


@dataclass(frozen=True)
class RuleTable:
    """A row for each rule.

    `weights` (float32) has a column for each class. So has `counts` (int32): the training texts
    that match, out of `class_sizes`. `origins` (uint8) indexes ORIGINS. `sources` (int32) is the
    rule that an extended one is closest to, or NO_SOURCE. Only people read it, and finding it
    takes as long as a small fit, so `traced` may be a function that gives it when it is wanted.
    """

    patterns: Patterns
    weights: np.ndarray
    counts: np.ndarray
    class_sizes: np.ndarray
    origins: np.ndarray
    traced: np.ndarray | Callable[[], np.ndarray]

    @cached_property
    def sources(self) -> np.ndarray:
        return self.traced() if callable(self.traced) else self.traced

    def __len__(self) -> int:
        return len(self.patterns)

    @classmethod
    def of(cls, patterns: Patterns, weights: np.ndarray, origin: int) -> "RuleTable":
        """Rules of one origin that were not counted in any training text."""
        return cls(
            patterns,
            np.ascontiguousarray(weights, np.float32),
            np.zeros(weights.shape, np.int32),
            np.zeros(weights.shape[1], np.int64),
            np.full(len(patterns), origin, np.uint8),
            np.full(len(patterns), NO_SOURCE, np.int32),
        )

    @classmethod
    def concatenate(cls, tables: Sequence["RuleTable"]) -> "RuleTable":
        """Where a pattern occurs twice, the matcher uses the first."""
        shifts = np.cumsum([0, *map(len, tables[:-1])], dtype=np.int32)
        sources = [t.sources + s * (t.sources >= 0) for t, s in zip(tables, shifts, strict=True)]
        return cls(
            Patterns.concatenate([table.patterns for table in tables]),
            np.concatenate([table.weights for table in tables]),
            np.concatenate([table.counts for table in tables]),
            np.max([table.class_sizes for table in tables], axis=0),
            np.concatenate([table.origins for table in tables]),
            np.concatenate(sources),
        )

    def take(self, rows: np.ndarray) -> "RuleTable":
        """These rules, by number, in this order."""
        moved = np.full(len(self) + 1, NO_SOURCE, np.int32)  # the last entry serves NO_SOURCE
        moved[rows] = np.arange(len(rows))
        return replace(
            self,
            patterns=self.patterns.take(rows).compact(),
            weights=self.weights[rows],
            counts=self.counts[rows],
            origins=self.origins[rows],
            traced=moved[self.sources[rows]],
        )

    def to_parts(self) -> Parts:
        # Most rules are counted in few texts or none, so the narrowest type halves the file.
        counts = self.counts.astype(np.min_scalar_type(self.counts.max(initial=0)))
        arrays = {"weights": self.weights, "counts": counts, "class_sizes": self.class_sizes}
        parts = Parts(arrays=arrays | {"origins": self.origins, "sources": self.sources})
        parts.add_child("patterns", self.patterns.to_parts())
        return parts

    @classmethod
    def from_parts(cls, parts: Parts, n_classes: int) -> "RuleTable":
        patterns = Patterns.from_parts(parts.child("patterns"))
        size, count_type = len(patterns), parts.arrays["counts"].dtype
        table = cls(
            patterns,
            parts.array("weights", np.float32, size, n_classes),
            parts.array("counts", count_type, size, n_classes).astype(np.int32),
            parts.array("class_sizes", np.int64, n_classes),
            parts.array("origins", np.uint8, size),
            parts.array("sources", np.int32, size),
        )
        require((table.origins < len(ORIGINS)).all(), "a rule has an unknown origin")
        require(
            ((table.sources >= NO_SOURCE) & (table.sources < size)).all(), "a source is missing"
        )
        return table

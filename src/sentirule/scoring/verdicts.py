"""What a model says of some texts: their scores, and whether those can be trusted."""

from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np

STATUSES = ("ok", "empty", "no-evidence", "other-language")
OK, EMPTY, NO_EVIDENCE, OTHER_LANGUAGE = range(len(STATUSES))
TOP_REASONS = 5
_REASON = np.dtype([("rule", np.int64), ("margin", np.float64)])


@dataclass(slots=True)
class Verdicts:
    """For each text: class `scores` (float64), a `status` (uint8) and whether it is `mixed`.

    A rule model can add a row of `strongest` rules, as `no_reasons` lays them out.
    """

    scores: np.ndarray
    status: np.ndarray
    mixed: np.ndarray
    strongest: np.ndarray | None = field(default=None, kw_only=True)

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        names = [f.name for f in fields(cls) if getattr(parts[0], f.name) is not None]
        return cls(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in names})


def no_reasons(n_texts: int) -> np.ndarray:
    """Room for each text's strongest rules: their numbers, or -1, and their margins."""
    strongest = np.zeros((n_texts, TOP_REASONS), _REASON)
    strongest["rule"] = -1
    return strongest


def statuses(offsets: np.ndarray, foreign: np.ndarray, informed: np.ndarray) -> np.ndarray:
    """Each text's status, from its tokens' offsets, its language and whether it has evidence."""
    status = np.where(informed, OK, NO_EVIDENCE).astype(np.uint8)
    status[foreign] = OTHER_LANGUAGE
    status[offsets[1:] == offsets[:-1]] = EMPTY
    return status


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)

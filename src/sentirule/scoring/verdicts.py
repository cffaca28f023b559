"""What a model says of some texts: their scores, and whether those can be trusted."""

from dataclasses import dataclass

import numpy as np

STATUSES = ("ok", "empty", "no-evidence", "other-language")
OK, EMPTY, NO_EVIDENCE, OTHER_LANGUAGE = range(len(STATUSES))


@dataclass(slots=True)
class Verdicts:
    """For each text: class `scores` (float64), a `status` (uint8) and whether it is `mixed`."""

    scores: np.ndarray
    status: np.ndarray
    mixed: np.ndarray


def statuses(offsets: np.ndarray, foreign: np.ndarray, informed: np.ndarray) -> np.ndarray:
    """Each text's status, from its tokens' offsets, its language and whether it has evidence."""
    status = np.where(informed, OK, NO_EVIDENCE).astype(np.uint8)
    status[foreign] = OTHER_LANGUAGE
    status[offsets[1:] == offsets[:-1]] = EMPTY
    return status


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)

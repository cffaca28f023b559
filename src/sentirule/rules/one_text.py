"""Scoring one short text, as a web service does, with nothing to set up for each call."""

import numpy as np

from sentirule.compiled import bound
from sentirule.rules import match_kernels
from sentirule.rules.matcher import Matcher
from sentirule.rules.score_kernels import sum_rules
from sentirule.text import word_table
from sentirule.text.scanner import Scanner

MOST_CHARACTERS = 4096
_PADDING = 128  # the scanner reads blocks of bytes only while they lie within its buffer


class OneTextScorer:
    """The kernels for many texts, on buffers of its own. One thread may use it at a time."""

    def __init__(
        self, scanner: Scanner, matcher: Matcher, summing: tuple[object, ...], classes: int
    ):
        buffer, bounds = (
            memoryview(bytearray(4 * MOST_CHARACTERS + _PADDING)),
            np.zeros(2, np.int64),
        )
        self._buffer, self._bounds = buffer, bounds.data
        data = np.frombuffer(buffer.toreadonly(), np.uint8)
        tokens, self._scan, self._mark = scanner.standing_scan((data, bounds))
        matches, self._match = matcher.standing_match(tokens)
        self.scores = np.empty((1, classes))
        self._sum = bound(sum_rules, matches.arrays(), *summing, self.scores)

    def score(self, encoded: bytes) -> bool:
        """Fill `scores` from a text in UTF-8. After a False, this scorer must be thrown away."""
        size = self._bounds[1] = len(encoded)
        self._buffer[:size] = encoded
        if self._scan() == word_table.FULL:
            return False
        self._mark()
        if self._match() == match_kernels.FULL:
            return False
        self._sum()
        return True

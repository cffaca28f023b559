"""The check that a model makes of each text: is it in the model's language at all?

The check's words are saved with the model, so a file gives the same results for good.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from sentirule.compiled import Arrays, kernel, pointers
from sentirule.languages import read_toml
from sentirule.model_file import Parts
from sentirule.text.detector import detector
from sentirule.text.detector_kernels import NAT
from sentirule.text.flags import NON_LATIN, SYMBOL
from sentirule.text.language import get_language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.text.vocabulary import Vocabulary

_CHECKED_WORDS = 60  # of each text; the rest would not change the answer
_WORDS_OF_EACH_OTHER = 300
_TELLING_LEAD = 2 * NAT  # that a word must give a language over most others, to be native
_FOREIGN_COST = 4 * NAT
_NUMBERS = [str(number) for number in range(11)]  # a mark is in every language
_NATIVE, _FOREIGN, _UNKNOWN = 1, -1, -2


@dataclass(frozen=True)
class LanguageCheck:
    """Tells which rows are clearly not in a model's language. With no words, it passes all.

    `shared` words are the language's, but other languages have them too. With them, it also
    stops a text of which the model knows almost no word. Model files store it as "gate".
    """

    native: list[str]
    foreign: list[str]
    shared: list[str] = field(default_factory=list)

    @classmethod
    def for_language(cls, code: str) -> "LanguageCheck":
        return _check(code)

    @property
    def words(self) -> list[str]:
        return [*self.native, *self.foreign, *self.shared]

    def votes(self, vocabulary: Vocabulary) -> np.ndarray:
        """For `foreign_rows`. The vocabulary must hold the check's words."""
        votes = np.zeros(len(vocabulary) if self.native else 0, np.int8)
        if self.native:
            votes[vocabulary.ids(self.native)] = _NATIVE
            votes[vocabulary.ids(self.foreign)] = _FOREIGN
            votes[0] = _UNKNOWN if self.shared else 0
        return votes

    def to_parts(self) -> Parts:
        parts = Parts()
        for name in ("native", "foreign", "shared"):
            parts.add_strings(name, getattr(self, name))
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> "LanguageCheck":
        shared = parts.strings("shared") if "shared" in parts.arrays else []
        return cls(parts.strings("native"), parts.strings("foreign"), shared)


@cache
def _check(code: str) -> LanguageCheck:
    listed = read_toml(code, "common-words.toml").get("common", "").split()
    if not listed or not get_language(code).roles:  # a neighbour's list alone is too short
        return LanguageCheck([], [])
    known, scanner = detector(), Scanner(code)

    def spelled(words: Iterable[str]) -> set[str]:
        return {word for words in scanner.scan(list(words)).word_lists() for word in words}

    def of_rows(rows: np.ndarray) -> set[str]:
        return spelled(known.words[row] for row in rows.tolist())

    others = [rows[:_WORDS_OF_EACH_OTHER] for own, rows in known.commonest.items() if own != code]
    foreign = np.unique(np.concatenate(others))
    if code not in known.codes:  # a new folder, until the detector is built again
        return LanguageCheck(sorted(spelled(listed)), sorted(of_rows(foreign) - spelled(listed)))
    column = known.codes.index(code)
    rows = known.commonest[code]
    rivals = np.delete(known.costs[rows], column, axis=1).min(axis=1).astype(np.int64)
    own, native = of_rows(rows), of_rows(rows[rivals - known.costs[rows, column] >= _TELLING_LEAD])
    strange = of_rows(foreign[known.costs[foreign, column] >= _FOREIGN_COST]) - own
    shared = own.union(_NUMBERS) - native
    return LanguageCheck(sorted(native), sorted(strange), sorted(shared))


def foreign_rows(tokens: Tokens, votes: np.ndarray) -> np.ndarray:
    """Whether each text is clearly in another language."""
    foreign = np.zeros(len(tokens.offsets) - 1, np.bool_)
    if len(votes):
        _find_foreign((tokens.words, tokens.flags, tokens.offsets), votes, foreign)
    return foreign


def _tally(vote: int, flags: int) -> int:
    """What a token adds to the counts of native, foreign, known and all words, a byte for each."""
    is_word, is_foreign = not flags & SYMBOL, vote == _FOREIGN or flags & NON_LATIN != 0
    return int.from_bytes([vote == _NATIVE, is_foreign, is_word and vote >= 0, is_word], "little")


_TALLIES = np.array(
    [[_tally(vote, flags) for flags in range(256)] for vote in (0, _NATIVE, _UNKNOWN, _FOREIGN)],
    np.int32,
)  # by the lowest two bits of a vote


@kernel
def _find_foreign(tokens: Arrays, votes: np.ndarray, found: np.ndarray) -> None:
    words, flags, offsets = pointers(tokens)
    is_strict = votes[0] == _UNKNOWN
    for text in range(len(found)):
        at, counts = offsets[text], 0
        while at < offsets[text + 1] and at < offsets[text] + _CHECKED_WORDS:
            vote = pointers(votes)[words[at] if words[at] < len(votes) else 0]
            at, counts = at + 1, counts + pointers(_TALLIES)[256 * (vote & 3) + flags[at]]
        native, foreign = counts & 255, counts >> 8 & 255
        known, total = counts >> 16 & 255, counts >> 24
        enough = 2 * foreign >= total or (foreign >= 2 and 8 * foreign >= total)
        is_strange = (4 if native else 2) * known < total
        found[text] = (foreign > 2 * native and enough) or (is_strict and is_strange)

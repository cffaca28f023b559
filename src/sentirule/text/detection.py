"""Which language texts are in, from their common words."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sentirule.compiled import kernel
from sentirule.languages import default_language, languages_with, read_toml
from sentirule.model_file import Parts
from sentirule.text.buffers import Texts, as_column, as_text
from sentirule.text.flags import NON_LATIN, SYMBOL
from sentirule.text.language import Language, get_language
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.text.vocabulary import Vocabulary

UNKNOWN = "plain"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 1000, 400
_GATE_WORDS = 60  # of each text; the rest would not change the answer


@cache
def _word_lists() -> dict[str, dict[str, list[str]]]:
    """The `common` and `shared` words by language. The default comes first, so it wins a tie."""
    lists: dict[str, dict[str, list[str]]] = {"common": {}, "shared": {}}
    for code in dict.fromkeys([default_language(), *languages_with("common-words.toml")]):
        for part, words in read_toml(code, "common-words.toml").items():
            lists[part][code] = words.split()
    return lists


@cache
def _ballots() -> tuple[Scanner, np.ndarray]:
    """A scanner, and how each of its words splits one vote among the languages."""
    common = _word_lists()["common"]
    scanner = Scanner(Language(strip_accents=True), [w for words in common.values() for w in words])
    votes = np.zeros((len(scanner.vocabulary), len(common)))
    for column, words in enumerate(common.values()):
        votes[scanner.vocabulary.ids(words), column] = 1
    return scanner, votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)


def detect_language(texts: Texts) -> str | None:
    """The code of the language that most texts are in.

    It is UNKNOWN for a language with no word list, and None if the texts give no sign of any.
    """
    column = as_column(texts)
    sample = column[:: max(1, len(column) // _SAMPLE_ROWS)]
    listed = sample if type(sample) is list else sample.to_pylist()
    scanner, votes = _ballots()
    tokens = scanner.scan_known([as_text(text)[:_SAMPLE_CHARACTERS] for text in listed])
    totals = np.bincount(tokens.words, minlength=len(votes)) @ votes
    words = np.count_nonzero(tokens.flags & SYMBOL == 0)
    if np.count_nonzero(tokens.flags & NON_LATIN) > words / 2:
        return UNKNOWN
    if totals.max() > 0.08 * words:
        return list(_word_lists()["common"])[totals.argmax()]
    return UNKNOWN if words >= 100 else None


def settle_language(language: str | Language, texts: Texts) -> Language:
    """What a `language` option comes to. Every "auto" in the package is settled here."""
    if language == "auto":
        language = detect_language(texts) or default_language()
    return get_language(language)


@dataclass(frozen=True)
class LanguageGate:
    """Tells which rows are clearly not in a model's language. With no words, it passes all."""

    native: list[str]
    foreign: list[str]

    @classmethod
    def for_language(cls, code: str) -> "LanguageGate":
        common, shared = _word_lists()["common"], _word_lists()["shared"]
        if code not in common or not get_language(code).roles:  # a list alone is too short
            return cls([], [])
        others = {word for other, words in common.items() if other != code for word in words}
        own = set(common[code])
        return cls(sorted(own - others), sorted(others - own - set(shared.get(code, ()))))

    def votes(self, vocabulary: Vocabulary) -> np.ndarray:
        """For `foreign_rows`. The vocabulary must hold the gate's words."""
        votes = np.zeros(len(vocabulary) if self.native else 0, np.int8)
        if self.native:
            votes[vocabulary.ids(self.native)] = 1
            votes[vocabulary.ids(self.foreign)] = -1
        return votes

    def to_parts(self) -> Parts:
        parts = Parts()
        parts.add_strings("native", self.native)
        parts.add_strings("foreign", self.foreign)
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> "LanguageGate":
        return cls(parts.strings("native"), parts.strings("foreign"))


def foreign_rows(tokens: Tokens, votes: np.ndarray) -> np.ndarray:
    """Whether each text is clearly in another language."""
    foreign = np.zeros(len(tokens.offsets) - 1, np.bool_)
    if len(votes):
        _find_foreign(tokens.words, tokens.flags, tokens.offsets, votes, foreign)
    return foreign


@kernel
def _find_foreign(
    words: np.ndarray, flags: np.ndarray, offsets: np.ndarray, votes: np.ndarray, found: np.ndarray
) -> None:
    for text in range(len(found)):
        native = foreign = total = 0
        stop = min(offsets[text + 1], offsets[text] + _GATE_WORDS)
        for at in range(np.uint64(offsets[text]), np.uint64(stop)):
            vote = votes[np.uint32(words[at] if words[at] < len(votes) else 0)]
            native += vote > 0
            foreign += (vote < 0) | (flags[at] & NON_LATIN != 0)
            total += flags[at] & SYMBOL == 0
        enough = 2 * foreign >= total or (foreign >= 2 and 8 * foreign >= total)
        found[text] = foreign > 2 * native and enough

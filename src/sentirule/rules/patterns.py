"""What rules match: sets of terms, where a term is a word, a negated word or a phrase."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from sentirule.model_file import Parts, require
from sentirule.text import flags
from sentirule.text.ragged import gather_ranges, join_offsets
from sentirule.text.tokens import Tokens, readable
from sentirule.text.vocabulary import Vocabulary

NEGATION_MARK = "¬"  # before a negated word, where a pattern is spelled out
AND = 0  # the code between the terms of a set


def token_codes(tokens: Tokens) -> np.ndarray:
    """Each token as a pattern spells it: twice its word's id, plus one if it is negated."""
    return tokens.words << 1 | tokens.flags & flags.NEGATED


@dataclass(frozen=True)
class Patterns:
    """Pattern `p` is `codes[offsets[p]:offsets[p + 1]]`: token codes, with AND between terms.

    Codes (int32) refer to `words`, whose first entry is the unknown word and is never used.
    """

    words: list[str]
    codes: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def of_terms(cls, patterns: Iterable[Sequence[str]]) -> "Patterns":
        """Build from sets of terms, such as `[["lid", "leaks"], ["not ¬work"]]`.

        Words are spelled as in the vocabulary of the tokens that they will be matched against.
        """
        ids = {"": 0}
        codes: list[int] = []
        offsets = [0]
        for terms in patterns:
            for term in terms:
                for word in term.split(" "):
                    number = ids.setdefault(word.removeprefix(NEGATION_MARK), len(ids))
                    codes.append(2 * number + word.startswith(NEGATION_MARK))
                codes.append(AND)
            codes.pop()
            offsets.append(len(codes))
        return cls(list(ids), np.array(codes, np.int32), np.array(offsets, np.int64))

    @classmethod
    def of_phrases(cls, words: list[str], phrases: np.ndarray) -> "Patterns":
        """One phrase for each row of codes, padded on the right with zeros."""
        used = phrases > 0
        offsets = np.concatenate([[0], used.sum(axis=1).cumsum()])
        return cls(words, phrases[used].astype(np.int32), offsets)

    @classmethod
    def concatenate(cls, parts: Sequence["Patterns"]) -> "Patterns":
        vocabulary = Vocabulary()
        codes = [part.recoded(vocabulary.add(part.words)) for part in parts]
        offsets = join_offsets([part.offsets for part in parts])
        return cls(vocabulary.words, np.concatenate(codes), offsets)

    def recoded(self, ids: np.ndarray) -> np.ndarray:
        """The codes, with word `w` renumbered as `ids[w]`."""
        return ids.take(self.codes >> 1) << 1 | self.codes & 1

    def take(self, rows: np.ndarray) -> "Patterns":
        picked, offsets = gather_ranges(self.offsets, rows)
        return Patterns(self.words, self.codes[picked], offsets)

    def compact(self) -> "Patterns":
        """Without the words that no pattern uses."""
        is_used = np.zeros(len(self.words), bool)
        is_used[0] = is_used[self.codes >> 1] = True
        words = list(compress(self.words, is_used.tolist()))
        return Patterns(words, self.recoded(is_used.cumsum(dtype=np.int32) - 1), self.offsets)

    def lengths(self) -> np.ndarray:
        """The number of codes in each pattern: 1 for a single word."""
        return np.diff(self.offsets)

    def total(self, by_word: np.ndarray) -> np.ndarray:
        """For each pattern, the sum of a value over its words."""
        sums = np.append(0, by_word.take(self.codes >> 1).cumsum())
        return np.diff(sums[self.offsets])

    def describe(self, rows: np.ndarray | None = None) -> list[str]:
        """Patterns for people: "stopped working", "NOT sturdy" or "lid + leaks"."""
        chosen = self if rows is None else self.take(rows)
        distinct, places = np.unique(chosen.codes, return_inverse=True)
        spelled = [self.words[code >> 1] or "+" for code in distinct.tolist()]
        words = np.array(spelled, dtype=object)[places]
        # A phrase that begins inside a negation says so; otherwise it holds its own negator.
        begins = np.concatenate([[True], chosen.codes[:-1] == AND])[: len(words)]
        begins[chosen.offsets[:-1]] = True
        words[begins & (chosen.codes & 1 > 0)] = "NOT " + words[begins & (chosen.codes & 1 > 0)]
        listed = words.tolist()
        return [readable(" ".join(listed[a:b])) for a, b in pairwise(chosen.offsets.tolist())]

    def to_parts(self) -> Parts:
        parts = Parts(arrays={"codes": self.codes, "lengths": self.lengths().astype(np.uint8)})
        parts.add_strings("words", self.words)
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> "Patterns":
        words, codes = parts.strings("words"), parts.array("codes", np.int32, None)
        lengths = parts.array("lengths", np.uint8, None)
        offsets = np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
        require(words[0] == "" and lengths.all() and offsets[-1] == len(codes), "a rule is cut off")
        require(((codes >= 0) & (codes < 2 * len(words))).all(), "a rule has an unknown word")
        return cls(words, codes, offsets)

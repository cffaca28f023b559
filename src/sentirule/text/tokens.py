"""Scanned texts as flat arrays, with no Python object for each token."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sentirule.text.ragged import gather_ranges, join_offsets, row_numbers
from sentirule.text.vocabulary import Vocabulary

NO_SPANS = np.empty(0, np.int32)


@dataclass(slots=True)
class Tokens:
    """The tokens of text `t` are those from `offsets[t]` to `offsets[t + 1]`.

    `words` (int32) holds ids in `vocabulary`, and `flags` (uint8) the bits of `text.flags`.
    `starts` and `ends` (int32) index each token's own string; they are empty unless asked for.
    """

    vocabulary: Vocabulary
    words: np.ndarray
    flags: np.ndarray
    offsets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def concatenate(cls, parts: "Sequence[Tokens]") -> "Tokens":
        """Join tokens that share one vocabulary."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            parts[0].vocabulary,
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.flags for part in parts]),
            join_offsets([part.offsets for part in parts]),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
        )

    def rows(self) -> np.ndarray:
        """The text that each token belongs to."""
        return row_numbers(self.offsets)

    def split_at(self, flag: int) -> tuple["Tokens", np.ndarray]:
        """The same tokens with each sentence or clause as a text, and the row each came from."""
        firsts = np.flatnonzero(self.flags & flag)
        pieces = replace(self, offsets=np.append(firsts, len(self.words)))
        return pieces, np.searchsorted(self.offsets, firsts, side="right") - 1

    def take(self, rows: np.ndarray) -> "Tokens":
        """The tokens of these texts, in this order."""
        return self._pick(*gather_ranges(self.offsets, rows))

    def keep(self, wanted: np.ndarray) -> "Tokens":
        """Only the tokens where `wanted` is true."""
        kept = np.flatnonzero(wanted)
        return self._pick(kept, np.searchsorted(kept, self.offsets))

    def in_vocabulary(self, vocabulary: Vocabulary) -> "Tokens":
        """The same tokens with another vocabulary's ids, so that one scan serves several models."""
        if vocabulary is self.vocabulary:
            return self
        if len(vocabulary) < len(self.vocabulary):  # the smaller one's words are looked up
            ids = np.zeros(len(self.vocabulary), np.int32)
            ids[self.vocabulary.ids(vocabulary)] = np.arange(len(vocabulary))
            ids[0] = 0
        else:
            ids = vocabulary.ids(self.vocabulary)
        return replace(self, vocabulary=vocabulary, words=ids.take(self.words))

    def respell(self, spellings: Sequence[str]) -> "Tokens":
        """Replace word `w` by `spellings[w]`, such as its stem. Empty spellings are dropped."""
        vocabulary = Vocabulary()
        words = vocabulary.add(spellings)[self.words]
        return replace(self, vocabulary=vocabulary, words=words).keep(words > 0)

    def word_lists(self) -> list[list[str]]:
        """Each text's words as strings, for libraries that want them so."""
        words = np.array(self.vocabulary.words, dtype=object)[self.words].tolist()
        return [words[self.offsets[t] : self.offsets[t + 1]] for t in range(len(self))]

    def _pick(self, picked: np.ndarray, offsets: np.ndarray) -> "Tokens":
        spans = (places[picked] if len(places) else places for places in (self.starts, self.ends))
        return Tokens(self.vocabulary, self.words[picked], self.flags[picked], offsets, *spans)


def readable(word: str) -> str:
    """A word, or a phrase of them, as people write it."""
    return unicodedata.normalize("NFC", word).replace("_", " ").replace(" 's", "'s")

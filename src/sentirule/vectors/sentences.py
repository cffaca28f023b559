"""The sentence space: word vectors whose sum stands for the meaning of a clause.

All languages share one space. Each has its own table, made by scripts/build_sentence_space.py.
"""

import os
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np

from sentirule.languages import language_file
from sentirule.model_file import Parts, read_model, require, write_model
from sentirule.vectors.spelling import Speller

FILE_NAME = "sentences.safetensors"
DIMENSIONS = 256
_KIND = "sentence-space"
# Each number is stored in four bits. These sixteen levels suit a bell curve best (Max, 1960).
_UPPER_LEVELS = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
_LEVELS = np.concatenate([-_UPPER_LEVELS[::-1], _UPPER_LEVELS])
_LEVELS_OF_BYTE = np.column_stack([_LEVELS.repeat(16), np.tile(_LEVELS, 16)]).view(np.uint64)[:, 0]


class SentenceSpace:
    """`words` are spelled as the scanner gives them, and run from common to rare.

    A vector is long if its word says much about what a clause is about. Words of opposite
    sentiment, such as "fast" and "slow", may lie close together.
    """

    def __init__(self, parts: Parts) -> None:
        self.parts, self.words = parts, parts.strings("words")
        self._codes = parts.array("codes", np.uint8, len(self.words), DIMENSIONS // 2)
        self._word_scales = parts.array("word_scales", np.float32, len(self.words))
        self._column_scales = parts.array("column_scales", np.float32, DIMENSIONS)

    @classmethod
    def from_vectors(cls, words: list[str], vectors: np.ndarray) -> "SentenceSpace":
        """Round vectors to the stored precision, which turns each by about five degrees."""
        directions = unit_rows(vectors)
        column_scales = np.sqrt((directions**2).mean(axis=0))
        levelled = vectors / column_scales
        word_scales = np.sqrt((levelled**2).mean(axis=1)).clip(min=1e-12)
        codes = ((_LEVELS[1:] + _LEVELS[:-1]) / 2).searchsorted(levelled / word_scales[:, None])
        parts = Parts()
        parts.add_strings("words", words)
        parts.arrays.update(
            codes=(codes[:, ::2] << 4 | codes[:, 1::2]).astype(np.uint8),
            word_scales=word_scales.astype(np.float32),
            column_scales=column_scales.astype(np.float32),
        )
        return cls(parts)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> "SentenceSpace":
        def build(kind: str, parts: Parts) -> "SentenceSpace":
            require(kind == _KIND, f"it holds a {kind}, not a sentence space")
            return cls(parts)

        return read_model(path, build)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_model(path, _KIND, self.parts)

    @cached_property
    def vectors(self) -> np.ndarray:
        """Every word's vector. For a few words, `lookup` is quicker."""
        return self._unpack(np.arange(len(self.words)))

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.words)

    def lookup(self, words: Iterable[str]) -> np.ndarray:
        """A vector for any word, or expression joined by "_"; zeros where nothing known fits."""
        stand_ins = self.speller.stand_in_matrix(list(words))
        rows = np.unique(stand_ins.indices)
        return stand_ins[:, rows] @ self._unpack(rows)

    def _unpack(self, rows: np.ndarray) -> np.ndarray:
        vectors = _LEVELS_OF_BYTE[self._codes[rows]].view(np.float32)
        vectors *= self._column_scales
        vectors *= self._word_scales[rows, None]
        return vectors


@cache
def sentence_space(language: str) -> SentenceSpace | None:
    """The shipped table for a language code, if there is one."""
    path = language_file(language, FILE_NAME)
    return SentenceSpace.from_file(path) if path.is_file() else None


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each vector at length one, so that products are cosines. Zeros stay zeros."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[..., None]

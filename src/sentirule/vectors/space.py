"""A word space, and the nearest neighbours in it."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sentirule.errors import InputError
from sentirule.text.buffers import Texts
from sentirule.text.stemming import ContentWords, fold
from sentirule.text.tokens import Tokens

# "cosine", "euclidean", or a function from two matrices of vectors to a matrix of similarities
Similarity = str | Callable[[np.ndarray, np.ndarray], np.ndarray]

_BLOCK_CELLS = 1 << 22  # similarities held at once


class WordVectors:
    """`vectors[i]` (float32) is the vector of `words[i]`."""

    def __init__(self, words: Iterable[str], vectors: ArrayLike) -> None:
        self.words = list(words)
        self.vectors = np.ascontiguousarray(vectors, np.float32)
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.words):
            raise InputError(
                f"Expected one vector for each of {len(self.words):,} words, "
                f"not an array of shape {self.vectors.shape}."
            )
        if not all(isinstance(word, str) for word in self.words):
            raise InputError("The words of a word space must be strings.")
        if not np.isfinite(self.vectors).all():
            raise InputError("Some word vectors hold NaN or infinity. Leave those words out.")

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.vectors.shape[1]} dimensions>"

    @classmethod
    def from_texts(
        cls,
        texts: Texts,
        method: str = "ppmi",
        *,
        language: str = "auto",
        stem: bool = False,
        **options: int,
    ) -> Self:
        """Build a space for the words that `mine_rules` finds. For `options`, see `from_tokens`."""
        tokens = ContentWords(language, stem).scan(texts, remember=True)
        return cls.from_tokens(tokens, method, **options)

    @classmethod
    def from_tokens(
        cls,
        tokens: Tokens,
        method: str = "ppmi",
        dimensions: int = 100,
        window: int = 7,
        min_count: int = 5,
        random_state: int = 0,
    ) -> Self:
        """Build a "ppmi", "lsa" or "word2vec" space for words seen `min_count` times or more."""
        from sentirule.vectors.building import build_space

        return cls(*build_space(tokens, method, dimensions, window, min_count, random_state))

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], limit: int | None = None) -> Self:
        """Read the first `limit` words of a GloVe or word2vec file (text or .bin; may be .gz)."""
        from sentirule.vectors.files import read_vectors

        return cls(*read_vectors(path, limit))

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """The row of each word, or -1. Case and accents count only where they tell words apart."""
        exact = self._rows
        found = [exact[w] if w in exact else self._folded_rows.get(fold(w), -1) for w in words]
        return np.array(found, np.int64)

    def neighbours(
        self, words: Iterable[str], n: int = 5, similarity: Similarity = "cosine"
    ) -> dict[str, list[tuple[str, float]]]:
        """The `n` closest other words to each word, closest first. An unknown word has none.

        Euclidean similarity is 1 / (1 + distance).
        """
        if not (isinstance(n, Integral) and n >= 1):
            raise InputError(f"The number of neighbours must be 1 or more, and whole, not {n!r}.")
        words = [words] if isinstance(words, str) else list(words)
        rows, compare = self.rows(words), self._comparison(similarity)
        result: dict[str, list[tuple[str, float]]] = {word: [] for word in words}
        known, n = np.flatnonzero(rows >= 0), min(n, len(self) - 1)
        step = max(16, _BLOCK_CELLS // max(len(self), 1))
        for start in range(0, len(known) if n else 0, step):
            block = known[start : start + step]
            scores = compare(rows[block])
            scores[np.arange(len(block)), rows[block]] = -np.inf
            top = np.sort(np.argpartition(scores, -n, axis=1)[:, -n:], axis=1)
            values = np.take_along_axis(scores, top, axis=1)
            for at, others, closeness in zip(block, top.tolist(), values.tolist(), strict=True):
                pairs = zip((self.words[other] for other in others), closeness, strict=True)
                result[words[at]] = sorted(pairs, key=lambda pair: -pair[1])
        return result

    def _comparison(self, similarity: Similarity) -> Callable[[np.ndarray], np.ndarray]:
        """A function from some rows to their similarities with every row."""
        vectors = self.vectors

        def cosine(rows: np.ndarray) -> np.ndarray:
            return vectors[rows] / self._norms[rows, None] @ vectors.T / self._norms

        def euclidean(rows: np.ndarray) -> np.ndarray:
            from scipy.spatial.distance import cdist

            return 1 / (1 + cdist(vectors[rows], vectors))

        def custom(rows: np.ndarray) -> np.ndarray:
            assert callable(similarity)
            scores = np.array(similarity(vectors[rows], vectors), np.float64)
            if scores.shape != (len(rows), len(vectors)) or np.isnan(scores).any():
                raise InputError("similarity(a, b) must give a matrix of len(a) by len(b) numbers.")
            return scores

        if callable(similarity):
            return custom
        if similarity not in ("cosine", "euclidean"):
            raise InputError(
                f'similarity is "cosine", "euclidean" or a function, not {similarity!r}.'
            )
        return cosine if similarity == "cosine" else euclidean

    @cached_property
    def _norms(self) -> np.ndarray:
        return np.maximum(np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors)), 1e-20)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {self.words[row]: row for row in reversed(range(len(self)))}

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        return {fold(self.words[row]): row for row in reversed(range(len(self)))}

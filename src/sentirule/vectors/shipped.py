"""The word spaces that come with the package, made by scripts/build_word_spaces.py."""

from functools import cache

import numpy as np

from sentirule.languages import language_file, languages_with, read_words
from sentirule.model_file import Parts, read_model, require
from sentirule.vectors.space import WordVectors

KIND = "word-space"


@cache
def shipped_space(language: str) -> WordVectors | None:
    """The space for a language code, if there is one. Its words run from common to rare.

    Vectors have unit length. Dimension 0 is polarity, which keeps antonyms apart; leave it out to
    compare words by subject alone. The others follow in order of importance.
    """
    path = language_file(language, "space.safetensors")
    return read_model(path, _build) if path.is_file() else None


@cache
def people_words() -> list[str]:
    """Words for groups of people, which must gain no sentiment from their neighbours."""
    return [w for code in languages_with("people.txt") for w in read_words(code, "people.txt")]


def _build(kind: str, parts: Parts) -> WordVectors:
    require(kind == KIND, f"it holds a {kind}, not a word space")
    words = parts.strings("words")
    steps = parts.array("steps", np.float32, None)
    vectors = parts.array("levels", np.int8, len(words), len(steps)) * steps
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return WordVectors(words, vectors)

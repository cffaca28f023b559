"""The word spaces that come with the package, made by scripts/build_word_spaces.py."""

from functools import cache
from pathlib import Path

import numpy as np

from sentirule.languages import language_file
from sentirule.model_file import Parts, read_model, require
from sentirule.vectors.space import WordVectors

DATA = Path(__file__).parent / "data"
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
    lines = (DATA / "people.txt").read_text(encoding="utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def _build(kind: str, parts: Parts) -> WordVectors:
    require(kind == KIND, f"it holds a {kind}, not a word space")
    words = parts.strings("words")
    steps = parts.array("steps", np.float32, None)
    vectors = parts.array("levels", np.int8, len(words), len(steps)) * steps
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return WordVectors(words, vectors)

"""Distil the shipped word spaces: python -m scripts.build_word_spaces [en] [es]

Each word is embedded alone by a sentence encoder, and the result is centred and cut to its main
components. One more dimension holds the word's size in the shipped word lists, because encoders
put antonyms side by side. No label of any corpus is used. Needs the `encoder` extra.
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from scripts.corpora import SOURCES, training_corpus
from sentirule.errors import import_extra
from sentirule.languages import language_file
from sentirule.lexicon import word_lists
from sentirule.model_file import Parts, write_model
from sentirule.vectors import shipped


@dataclass(frozen=True)
class Recipe:
    encoder: str
    licence: str
    words: int
    dimensions: int


RECIPES = {
    "en": Recipe("intfloat/e5-small-v2", "MIT", 27_000, 112),
    "es": Recipe(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "Apache-2.0", 18_500, 96
    ),
}
POLARITY_WEIGHT = 1.5  # beside the other dimensions, whose length is 1
# These sources are large and about plots, and would crowd out the words for goods and services.
_MEDIA = {"imdb", "muchocine", "books", "dvd", "music", "video"}
_MEDIA_WEIGHT = 0.25


def choose_words(language: str, limit: int) -> dict[str, str]:
    """The commonest words as the scanner spells them, each with its usual written form."""
    counts: Counter[str] = Counter()
    for name in SOURCES[language]:
        words = training_corpus(name)["text"].str.extract_all(r"\p{L}+").list.unique()
        found = pl.DataFrame({"word": words.explode().drop_nulls()})["word"].value_counts()
        weight = _MEDIA_WEIGHT if name in _MEDIA else 1
        # Counting only lower case keeps most names out.
        counts.update({word: weight * count for word, count in found.rows() if word.islower()})
    listed = word_lists.written_entries(language_file(language, "opinions.toml"))
    counts.update({entry: 3 for entry, _, _ in listed if entry.isalpha()})

    written = sorted(counts, key=lambda word: (-counts[word], len(word), word))
    totals: Counter[str] = Counter()
    usual: dict[str, str] = {}
    for word, spelling in zip(written, word_lists.spell(written, language), strict=True):
        if spelling.isascii() and spelling.isalpha():
            usual.setdefault(spelling, word)
            totals[spelling] += counts[word]
    return {spelling: usual[spelling] for spelling, _ in totals.most_common(limit)}


def distil(embeddings: np.ndarray, polarity: np.ndarray, dimensions: int) -> np.ndarray:
    """Unit vectors: polarity, then the embeddings' main components."""
    centred = embeddings - embeddings.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    meaning = centred @ axes[:, :-dimensions:-1]
    meaning /= np.linalg.norm(meaning, axis=1, keepdims=True)
    vectors = np.column_stack([POLARITY_WEIGHT * polarity, meaning])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def embed(words: list[str], encoder: str) -> np.ndarray:
    model = import_extra("sentence_transformers", "encoder").SentenceTransformer(encoder)
    return model.encode(words, batch_size=256, normalize_embeddings=True)


def build(language: str) -> None:
    recipe = RECIPES[language]
    words = choose_words(language, recipe.words)
    sizes = word_lists.shipped_word_lists(language).polarities
    polarity = np.array([sizes.get(word, 0) for word in words])
    vectors = distil(embed(list(words.values()), recipe.encoder), polarity, recipe.dimensions)
    steps = np.abs(vectors).max(axis=0) / 127
    parts = Parts(
        {"language": language, "encoder": recipe.encoder, "licence": recipe.licence},
        {"levels": np.rint(vectors / steps).astype(np.int8), "steps": steps.astype(np.float32)},
    )
    parts.add_strings("words", words)
    path = language_file(language, "space.safetensors")
    write_model(path, shipped.KIND, parts)
    print(f"{path.name}: {len(words):,} words, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    for code in sys.argv[1:] or RECIPES:
        build(code)

"""Fit the sentence space: python -m scripts.build_sentence_space [CODE ...]

Each language's `space-recipe.toml` names an encoder and the clauses to fit on. The default
language's encoder defines the space. Another encoder is mapped onto it through that language's
clauses and shipped table, so that one meaning has one place in every language. After that table
is rebuilt, the others must be. Needs the `encoder` extra.
"""

import argparse
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

import numpy as np

from scripts.corpora import training_corpus
from scripts.sentence_encoder import encode, whole_words
from scripts.space_clauses import choose_words, count_words, sample_clauses, written_clauses
from scripts.space_fitting import fit_table, linear_map, spread_like
from sentirule.languages import default_language, language_file, languages_with, read_toml
from sentirule.vectors.sentences import DIMENSIONS, FILE_NAME, SentenceSpace, unit_rows

RECIPE = "space-recipe.toml"
_BRIDGE_STEP = 10  # one clause in this many ties another encoder to the space
_LESSON_WORDS = slice(300, 7000)  # well seen, but not so common that the fit shortened them
_CHECK_STEP = 50  # one clause in this many is kept to measure the fit


@cache
def _clauses(source: str, limit: int) -> list[str]:
    return sample_clauses(training_corpus(source), limit) if limit else []


def _encoded(encoder: str, limits: dict[str, int], step: int = 1) -> list[np.ndarray]:
    return [encode(encoder, _clauses(name, n)[::step], name) for name, n in limits.items() if n]


def _limits(code: str, left_out: Collection[str]) -> dict[str, int]:
    return {
        name: n for name, n in read_toml(code, RECIPE)["clauses"].items() if name not in left_out
    }


@cache
def _into_space(encoder: str, left_out: tuple[str, ...]) -> Callable[[np.ndarray], np.ndarray]:
    """A function from an encoder's vectors to the space's."""
    first, limits = default_language(), _limits(default_language(), left_out)
    bridge = np.concatenate(_encoded(encoder, limits, _BRIDGE_STEP))
    if encoder == read_toml(first, RECIPE)["encoder"]:
        centre = bridge.mean(axis=0)
        axes = np.linalg.svd(bridge - centre, full_matrices=False)[2][:DIMENSIONS]
        return lambda vectors: unit_rows((vectors - centre) @ axes.T)
    clauses = [c for name, limit in limits.items() for c in _clauses(name, limit)[::_BRIDGE_STEP]]
    space = _default_space()
    meanings = unit_rows(count_words(first, clauses, space.words) @ space.vectors)
    return lambda vectors: unit_rows(linear_map(bridge, meanings, vectors))


def _alone(code: str, encoder: str, words: list[str], left_out: tuple[str, ...]) -> np.ndarray:
    vectors = _into_space(encoder, left_out)(encode(encoder, words, f"{code}-words"))
    return vectors - vectors.mean(axis=0)


@cache
def _default_space() -> SentenceSpace:
    return SentenceSpace.from_file(language_file(default_language(), FILE_NAME))


def _lesson(code: str, encoder: str, left_out: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Words of the default language as this encoder reads them alone, and as they were fitted."""
    if code == default_language():
        return np.empty((0, DIMENSIONS), np.float32), np.empty((0, DIMENSIONS), np.float32)
    fitted = _default_space()
    words = fitted.words[_LESSON_WORDS]
    return _alone(default_language(), encoder, words, left_out), fitted.lookup(words)


def build(code: str, left_out: tuple[str, ...] = ()) -> SentenceSpace:
    recipe, limits = read_toml(code, RECIPE), _limits(code, left_out)
    encoder = recipe["encoder"]
    corpora = [training_corpus(name) for name in limits]
    words = choose_words(code, corpora, whole_words(encoder), recipe["words"])
    written = written_clauses(code)
    clauses = [clause for name, limit in limits.items() for clause in _clauses(name, limit)]
    clauses += written
    counts = count_words(code, clauses, list(words))
    encoded = [*_encoded(encoder, limits), encode(encoder, written, f"{code}-written")]
    targets = _into_space(encoder, left_out)(np.concatenate(encoded))
    alone = _alone(code, encoder, list(words.values()), left_out)
    fitted = np.arange(len(clauses)) % _CHECK_STEP > 0
    table = fit_table(counts[fitted], targets[fitted], alone, _lesson(code, encoder, left_out))
    cosines = (unit_rows(counts[~fitted] @ table) * targets[~fitted]).sum(axis=1)
    print(
        f"{code}: {len(words):,} words, {len(clauses):,} clauses; "
        f"cosine to the encoder on unseen clauses {cosines.mean():.3f}"
    )
    if code != default_language():
        table = spread_like(table, _default_space().vectors)
    return SentenceSpace.from_vectors(list(words), table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codes", nargs="*", default=languages_with(RECIPE))
    parser.add_argument("--leave-out", action="append", default=[], metavar="SOURCE")
    parser.add_argument(
        "--output", type=Path, help="a folder for CODE.safetensors, not the package"
    )
    options = parser.parse_args()
    for code in options.codes:
        path = language_file(code, FILE_NAME)
        if options.output:
            options.output.mkdir(parents=True, exist_ok=True)
            path = options.output / f"{code}.safetensors"
        build(code, tuple(options.leave_out)).save(path)


if __name__ == "__main__":
    main()

"""Polar words from other people's files: SentiWordNet, ML-SentiCon or a `word,score` table."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from sentirule.errors import InputError
from sentirule.io import streams
from sentirule.io.names import find_column
from sentirule.io.tables import read_table
from sentirule.lexicon.word_lists import spell
from sentirule.text.language import Language

_Row = tuple[str, float, float]  # an entry, its score, and its weight among that entry's rows
_MAX_BYTES = 100_000_000


def read_polarities(path: str | os.PathLike[str], language: Language) -> dict[str, float]:
    """Each entry's mean score. A scale wider than -1 to 1 is shrunk to fit."""
    rows = _read_rows(Path(path).expanduser())
    sums: dict[str, float] = defaultdict(float)
    weights: dict[str, float] = defaultdict(float)
    spellings = spell((entry for entry, _, _ in rows), language)
    for spelling, (entry, score, weight) in zip(spellings, rows, strict=True):
        if not abs(score) < 1e9:
            raise InputError(
                f"{path}: the score of {entry[:60]!r} is {score}. Give a small number."
            )
        sums[spelling] += weight * score
        weights[spelling] += weight
    means = {entry: total / weights[entry] for entry, total in sums.items() if entry and total}
    if not means:
        raise InputError(f"{path} has no word with a score other than 0. Check the file.")
    widest = max(1.0, *map(abs, means.values()))
    return {entry: mean / widest for entry, mean in means.items()}


def _read_rows(path: Path) -> list[_Row]:
    if not path.is_file():
        raise InputError(f"There is no lexicon file at {path}. Check the path.")
    try:
        data = streams.read_whole(streams.read_blocks(path), _MAX_BYTES, "Is it a lexicon?")
        if b"<senticon" in data[:2000]:
            return _senticon_rows(data)
        if b"PosScore\tNegScore" in data[:10_000]:
            return list(_sentiwordnet_rows(data.decode("utf-8-sig")))
    except (OSError, EOFError, zlib.error, ValueError, LookupError, expat.ExpatError) as error:
        raise InputError(f"{path} cannot be read ({error}). Check that it is whole.") from error
    return list(_table_rows(path))


def _sentiwordnet_rows(text: str) -> Iterator[_Row]:
    """A word's senses weigh 1, 1/2, 1/3 and so on, in WordNet's order of frequency."""
    for line in text.splitlines():
        if line.strip() and not line.lstrip().startswith("#"):
            _, _, positive, negative, terms = line.split("\t")[:5]
            for term in terms.split():
                word, _, sense = term.rpartition("#")
                score = float(positive) - float(negative)
                yield word.replace("_", " "), score, 1 / max(int(sense), 1)


def _senticon_rows(data: bytes) -> list[_Row]:
    rows: list[_Row] = []
    pieces: list[str] = []
    scores: list[float] = []

    def refuse(*_: object) -> None:
        raise ValueError("it has a DOCTYPE, which is never loaded")

    def start(tag: str, fields: dict[str, str]) -> None:
        pieces.clear()
        if tag == "lemma":
            scores.append(float(fields["pol"]))

    def end(tag: str) -> None:
        if tag == "lemma":
            rows.append(("".join(pieces).replace("_", " "), scores.pop(), 1))
        pieces.clear()

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.CharacterDataHandler = refuse, pieces.append
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(data, True)
    return rows


def _table_rows(path: Path) -> Iterator[_Row]:
    table = read_table(path, ("word", "score"))
    words, scores = (find_column(table.column_names, name) for name in ("word", "score"))
    if words is None or scores is None:
        raise InputError(
            f"{path} is not SentiWordNet or ML-SentiCon, so it needs the columns word and score."
        )
    for word, score in zip(table[words].to_pylist(), table[scores].to_pylist(), strict=True):
        try:
            yield word, float(score.replace(",", ".").replace("−", "-")), 1
        except ValueError:
            raise InputError(
                f"{path}: the score of {word[:60]!r} is {score[:60]!r}. Give a number."
            ) from None

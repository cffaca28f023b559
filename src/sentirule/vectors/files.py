"""Pretrained vectors in the formats of word2vec (text and binary) and GloVe."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path

import numpy as np

from sentirule.errors import InputError

_MAX_DIMENSIONS = 20_000
_MAX_LINE = 1 << 20
_ENDS_IN_NUMBER = re.compile(rb"\s-?\d+(\.\d+)?(e-?\d+)?$")

Entry = tuple[bytes, np.ndarray]


def read_vectors(path: str | os.PathLike[str], limit: int | None) -> tuple[list[str], np.ndarray]:
    """Words in lower case, as the scanner gives them; of two spellings, the first is kept."""
    path = Path(path)
    name = path.name.lower()
    entries = _binary_entries if name.removesuffix(".gz").endswith(".bin") else _text_entries
    words: dict[str, None] = {}
    values = bytearray()
    try:
        with gzip.open(path) if name.endswith(".gz") else path.open("rb") as stream:
            for spelling, vector in islice(entries(stream), limit):
                # The word2vec tool cuts long words in the middle of a character.
                word = spelling.decode("utf-8-sig", errors="replace").lower()
                if word not in words:
                    words[word] = None
                    values += vector.tobytes()
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(
            f"Cannot read word vectors from {path}: {str(error)[:200]}. Expected a word and its "
            "numbers on each line, in UTF-8, or word2vec's binary format in a file named *.bin."
        ) from error
    if not words:
        raise InputError(f"{path} holds no word vectors.")
    return list(words), np.frombuffer(values, np.float32).reshape(len(words), -1)


def _header(line: bytes) -> tuple[int, int] | None:
    """The number of words and of dimensions, which word2vec writes first and GloVe does not."""
    fields = line.removeprefix(b"\xef\xbb\xbf").split()
    if len(fields) != 2 or not all(field.isdigit() for field in fields):
        return None
    if not 0 < int(fields[1]) <= _MAX_DIMENSIONS:
        raise ValueError(f"its vectors must have from 1 to {_MAX_DIMENSIONS:,} dimensions")
    return int(fields[0]), int(fields[1])


def _text_entries(stream: BufferedIOBase) -> Iterator[Entry]:
    lines = filter(bytes.strip, iter(partial(stream.readline, _MAX_LINE), b""))
    first = next(lines, None)
    if first is None:
        return
    promised, dimensions = _header(first) or (None, max(len(first.split()) - 1, 1))
    count = 0
    for count, line in enumerate(chain([first] if promised is None else [], lines), 1):
        word, *numbers = line.rsplit(None, dimensions)  # a few of GloVe's words hold spaces
        if len(numbers) != dimensions or _ENDS_IN_NUMBER.search(word):
            raise ValueError(f"word {count:,} does not have {dimensions} numbers")
        yield word, np.array(numbers, np.float32)
    if promised is not None and count != promised:
        raise ValueError(f"it has {count:,} words, and its first line says {promised:,}")


def _binary_entries(stream: BufferedIOBase) -> Iterator[Entry]:
    if not (header := _header(stream.readline(100))):
        raise ValueError("it does not start with its numbers of words and dimensions")
    size, buffer, at = 4 * header[1], b"", 0
    for count in range(header[0]):
        if len(buffer) - at < _MAX_LINE // 2:
            buffer, at = buffer[at:] + stream.read(_MAX_LINE), 0
        start = buffer.find(b" ", at) + 1
        if not start or start + size > len(buffer):
            raise ValueError(f"it ends after {count:,} of {header[0]:,} words")
        vector = np.frombuffer(buffer, "<f4", header[1], start)
        yield buffer[at:start].strip(), vector.astype(np.float32)
        at = start + size

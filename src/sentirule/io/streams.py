"""From a file or standard input to blocks of UTF-8."""

import codecs
import gzip
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

import chardet

from sentirule.errors import InputError
from sentirule.io import limits
from sentirule.io.names import name_key

BLOCK_BYTES = 4 << 20
LOSSY = "utf8-lossy"
_LEAST_CONFIDENCE = 0.2  # in a non-Latin code page; a real one gets 0.3 from a single sentence
_OLD_GARBLING = 0.02  # of the accents in Windows-1252 may have been garbled before it was saved
# What would show as Ã© or â€™, and any two characters in a row of another script.
_UTF8_CHARACTER = re.compile(
    rb"[\xc2\xc3][\xa0-\xbf]|\xe2\x80|\xf0\x9f|(?:[\xc4-\xef][\x80-\xbf]+){2}"
)
# Only one Latin code page, since a few accents cannot tell Windows-1252 from the others.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"),
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"),
)


def read_blocks(path: Path | None) -> Iterator[bytes]:
    """The bytes of a file, or of standard input for None, unpacked if they are gzip."""
    with path.open("rb") if path else nullcontext(sys.stdin.buffer) as opened:
        stream = cast(BufferedReader, opened)
        packed = hasattr(stream, "peek") and stream.peek(2)[:2] == b"\x1f\x8b"
        read = gzip.GzipFile(fileobj=stream).read if packed else stream.read
        while block := read(BLOCK_BYTES):
            yield block
            if len(block) < BLOCK_BYTES and stream.isatty():  # one Ctrl-D is enough
                return


def peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first block, and all the blocks again."""
    first = next(blocks, b"")
    return first, chain([first], blocks)


def decode(blocks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    """The same text in UTF-8, without a byte order mark. Whoever parses UTF-8 checks it."""
    first, blocks = peek(blocks)
    lossy = name_key(encoding or "") == name_key(LOSSY)
    name = "utf-8" if lossy else encoding or _encoding_of(first)
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding {name!r} is not known. Try utf-8 or cp1252.") from None
    if lossy or not codecs.lookup(name).name.startswith("utf-8"):
        blocks = map(str.encode, codecs.iterdecode(blocks, name, "replace" if lossy else "strict"))
    yield next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    yield from blocks


def _encoding_of(start: bytes) -> str:
    """A code page only if it is beyond doubt. Read as UTF-8, a text is right or refused."""
    found = chardet.detect(
        start, max_bytes=len(start) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )
    if (name := found["encoding"]) is None:
        raise InputError("This does not look like text. If it is, name its --encoding.")
    if name.lower().startswith("utf"):
        return name
    if name == "Windows-1252":
        accents = len(start.translate(None, bytes(range(128))))
        doubtful = len(_UTF8_CHARACTER.findall(start)) > _OLD_GARBLING * accents
    else:
        doubtful = found["confidence"] < _LEAST_CONFIDENCE
    if doubtful or start[: BLOCK_BYTES - 3].isascii():  # a block may end inside a character
        return "utf-8"
    logging.getLogger("sentirule").info("Encoding: %s (set it with --encoding).", name)
    return name


def read_lines(blocks: Iterator[bytes]) -> Iterator[list[str]]:
    """The lines of each block, without their endings."""
    rest = b""
    for block in blocks:
        lines = (rest + block).splitlines(keepends=True)
        rest = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        check_row_length(len(rest))
        if lines:
            yield [line.rstrip(b"\r\n").decode() for line in lines]
    if rest:
        yield [rest.rstrip(b"\r").decode()]


def check_row_length(size: int) -> None:
    if size > limits.MAX_TEXT_BYTES:
        raise InputError(
            f"A row is longer than the limit of {limits.MAX_TEXT_BYTES:,} bytes. "
            "Save one text in each row."
        )


def read_whole(blocks: Iterator[bytes], limit: int, remedy: str) -> bytes:
    """All the bytes, for a format that cannot be streamed."""
    kept, size = [], 0
    for block in blocks:
        if (size := size + len(block)) > limit:
            raise InputError(f"This is larger than the limit of {limit:,} bytes. {remedy}")
        kept.append(block)
    return b"".join(kept)

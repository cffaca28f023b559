"""From a file or standard input to blocks of UTF-8."""

import codecs
import gzip
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import cast

import chardet

from sentirule.errors import InputError
from sentirule.io import limits
from sentirule.io.arrays import is_utf8
from sentirule.io.names import name_key

BLOCK_BYTES = 4 << 20
_LOSSY = "utf8-lossy"
_CHANCE_OF_UTF8 = 0.05
# A Windows-1252 letter before closing punctuation, as in groß“, happens to be valid UTF-8.
_WORD_END = re.compile(rb"[^\xc2\xc3\xe2][\x85\x92-\x94\xa0\xab\xbb]+")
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
        to_line_end = path and path.is_file() and not packed
        while block := read(_size_to_line_end(stream) if to_line_end else BLOCK_BYTES):
            yield block
            if len(block) < BLOCK_BYTES and stream.isatty():  # one Ctrl-D is enough
                return


def _size_to_line_end(file: BufferedReader) -> int:
    """A block that ends with a line seldom has to be copied, to join what the last left over."""
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    size = BLOCK_BYTES + len(file.readline(BLOCK_BYTES))
    file.seek(start)
    return size


def peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first block, and all the blocks again."""
    first = next(blocks, b"")
    return first, chain([first], blocks)


def decode(blocks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    """The same text in UTF-8, without a byte order mark."""
    first, blocks = peek(blocks)
    lossy = name_key(encoding or "") == name_key(_LOSSY)
    name = (
        ("utf-8" if lossy else None)
        or encoding
        or chardet.detect(
            first, max_bytes=BLOCK_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
        )["encoding"]
    )
    if name is None:
        raise InputError("This does not look like text. If it is, name its --encoding.")
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding {name!r} is not known. Try utf-8 or cp1252.") from None
    if not encoding and not name.lower().startswith("utf"):
        # The block's last bytes may be part of a character, which is no sign of a code page.
        if first[: BLOCK_BYTES - 3].isascii() or _is_partly_utf8(
            first
        ):  # as UTF-8, a later accent is right or refused
            name = "utf-8"
        else:
            logging.getLogger("sentirule").info("Encoding: %s (set it with --encoding).", name)
    decoder, done = codecs.getincrementaldecoder(name)("replace" if lossy else "strict"), 0
    already_utf8 = codecs.lookup(name).name in ("utf-8", "utf-8-sig") and not lossy
    try:
        for block in chain(blocks, [b""]):
            start, end = block.find(b"\n") + 1, block.rfind(b"\n") + 1
            if already_utf8 and start and is_utf8(memoryview(block)[start:end]):
                # Arrow checks whole lines much faster, but a character may straddle either end.
                decoder.decode(block[:start] + block[end:])
            elif already_utf8:
                decoder.decode(block, final=not block)
            text = block if already_utf8 else decoder.decode(block, final=not block).encode()
            yield text if done else text.removeprefix(codecs.BOM_UTF8)
            done += len(block)
    except UnicodeError as error:
        raise InputError(
            f"The text is not valid {name} near byte {done + getattr(error, 'start', 0):,}. "
            "Name its encoding, as in --encoding cp1252. If it is UTF-8 with a few damaged "
            f"characters, --encoding {_LOSSY} reads each of those as \ufffd."
        ) from None


def _is_partly_utf8(data: bytes) -> bool:
    """In a code page, a run of bytes outside ASCII is hardly ever valid UTF-8 by chance."""
    runs = Counter(re.findall(rb"[\x80-\xff]+", data))
    valid = sum(
        n for run, n in runs.items() if is_utf8(memoryview(run)) and not _WORD_END.fullmatch(run)
    )
    return valid > _CHANCE_OF_UTF8 * runs.total()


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

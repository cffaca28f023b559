"""Where the rows of a delimited file end.

Arrow lets a stray quote swallow the rows after it, so this also checks that each quoted cell
closes at a delimiter or a line end. A quote in an unquoted cell, as in `5" screen`, is plain text.
"""

import re

import numpy as np

from sentirule.io.arrays import find_byte


def end_of_rows(data: memoryview, delimiter: str, quoting: str) -> int:
    """The length of the whole, well-quoted rows at the start of `data`."""
    if quoting == "doubled" and (end := _end_by_pairing(data, delimiter)):
        return end
    return _end_by_grammar(data, delimiter, quoting)


def _end_by_grammar(data: memoryview, delimiter: str, quoting: str) -> int:
    edge = re.escape(delimiter) + r"\r\n"
    inside = r'(?:[^"\\]++|\\.|"")*+' if quoting == "backslash" else r'(?:[^"]++|"")*+'
    row = rf'(?:[^"\r\n]++|(?<=[^{edge}])"|(?>"{inside}"(?=[{edge}])))*+'
    if quoting == "none":
        row = r"[^\r\n]*+"
    # A final carriage return may be half of a line end, so it waits for the next block.
    match = re.match(rf"(?:(?>{row}(?:\r?\n|\r(?=.))))*+".encode(), data, re.DOTALL)
    return match.end() if match else 0


def _end_by_pairing(data: memoryview, delimiter: str) -> int:
    """Several times faster, where quotes open and close in turn. Gives 0 where they do not."""
    end = _last_newline(data)
    codes = np.frombuffer(data, np.uint8, end + 1)
    quotes = find_byte(codes, ord('"'))
    is_edge = np.zeros(256, bool)
    is_edge[list(f'{delimiter}\r\n"'.encode())] = True
    # Before the first byte comes index -1, which is a newline.
    if not (
        is_edge.take(codes.take(quotes[::2] - 1)).all()
        and is_edge.take(codes.take(quotes[1::2] + 1)).all()
    ):
        return 0
    while (before := np.searchsorted(quotes, end)) % 2:
        end = _last_newline(data[: quotes[before - 1]])
    return end + 1


def _last_newline(data: memoryview) -> int:
    return found.end() - 1 if (found := re.match(rb"(?s).*\n", data)) else -1

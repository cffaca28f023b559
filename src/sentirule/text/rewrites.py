"""Spellings that mean the same, such as "don't" and "do not", replaced while a text is read."""

import numpy as np
from numpy import ndarray

from sentirule.compiled import Pointer, shifted, subroutine
from sentirule.model_file import require
from sentirule.text import flags as fl
from sentirule.text.plain_words import Output

GAP = "..."
MAX_GAP = 5  # words that it may stand for
REWRITE_WIDTH = 8
HEAD_LENGTH, BODY_LENGTH, HAS_GAP, BEFORE_LAST, HEAD, BODY = *range(5), 4 + REWRITE_WIDTH
AFTER_ANY_WORD = -1
_ROW_WIDTH = BODY + REWRITE_WIDTH


def compile_rewrites(rewrites: dict[str, str], ids: dict[str, int]) -> tuple[ndarray, ...]:
    """The rows for `rewrite`, the word that completes each, and the `follows` bits of each word.

    A word has a bit for each id (modulo 64) after which it needs a closer look.
    """
    # Grouped by the word that completes them, longest first.
    ordered = sorted((ids[old.split()[-1]], -len(old.split()), old) for old in rewrites)
    rows = [_row(old, rewrites[old], ids) for _, _, old in ordered]
    last_words = [last for last, _, _ in ordered]
    follows = np.zeros(len(ids) + 1, np.int64)
    for last, row in zip(last_words, rows, strict=True):
        follows[last] |= (
            np.int64(1) << row[BEFORE_LAST] % 64 if row[BEFORE_LAST] else AFTER_ANY_WORD
        )
    table = np.array(rows, np.int32).reshape(-1, _ROW_WIDTH)
    return table, np.array(last_words, np.int64), follows


def _row(before: str, after: str, ids: dict[str, int]) -> list[int]:
    head, body = before.split(), after.split()
    has_gap = len(head) > 2 and head[-2] == GAP
    if has_gap:
        head = head[:-2]
    before_last = 0 if has_gap or len(head) < 2 else ids[head[-2]]
    fits = len(head) <= REWRITE_WIDTH and 0 < len(body) <= (len(head) if has_gap else REWRITE_WIDTH)
    require(fits, f"the rewrite of {before!r} has too many or too few words")
    head_ids, body_ids = (
        [ids[word] for word in part] + [0] * (REWRITE_WIDTH - len(part)) for part in (head, body)
    )
    return [len(head), len(body), has_gap, before_last, *head_ids, *body_ids]


@subroutine
def rewrite(
    rewrites: Pointer, rows: tuple[int, int], tokens: Output, first: int, count: int
) -> int:
    """Apply the first rewrite that the newest token completes. Returns the new token count."""
    words, flags, starts, ends, spans = tokens
    before_last = words[count - 2 if count > 1 else 0]
    for number in range(rows[0], rows[1]):
        row = shifted(rewrites, number * _ROW_WIDTH)
        if row[BEFORE_LAST] != before_last and row[BEFORE_LAST]:
            continue
        head, body = row[HEAD_LENGTH], row[BODY_LENGTH]
        for rest in range(row[HAS_GAP], row[HAS_GAP] * (MAX_GAP + 1) + 1):
            start = at = count - rest - head
            while start >= first and at < count:
                if at < start + head and words[at] != row[HEAD + at - start]:
                    break
                if at > start and flags[at] & fl.CLAUSE_START:
                    break
                at += 1
            if at < count:
                continue
            span = (starts[start], ends[start + head - 1]) if spans else (row[0], row[0])
            at, count = start, count + body - head
            while at < count:
                if at < start + body:
                    words[at], flags[at] = row[BODY + at - start], flags[at] * (at == start)
                else:  # the words of a gap move up, since its rewrite never grows
                    source = at + head - body
                    words[at], flags[at] = words[source], flags[source]
                    span = (starts[source], ends[source]) if spans else span
                if spans:
                    starts[at], ends[at] = span
                at += 1
            return count
    return count

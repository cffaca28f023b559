"""Spellings that mean the same, such as "don't" and "do not", replaced while a text is read."""

import numpy as np
from numba import uint64
from numpy import ndarray

from sentirule.compiled import kernel
from sentirule.model_file import require
from sentirule.text import flags as fl
from sentirule.text.plain_words import Output

GAP = "..."
MAX_GAP = 5  # words that it may stand for
REWRITE_WIDTH = 8
HEAD_LENGTH, BODY_LENGTH, HAS_GAP, BEFORE_LAST, HEAD, BODY = *range(5), 4 + REWRITE_WIDTH
AFTER_ANY_WORD = 2**64 - 1


def compile_rewrites(rewrites: dict[str, str], ids: dict[str, int]) -> tuple[ndarray, ...]:
    """The rows for `rewrite`, the word that completes each, and the `follows` bits of each word.

    A word has a bit for each id (modulo 64) after which it needs a closer look.
    """
    # Grouped by the word that completes them, longest first.
    ordered = sorted((ids[old.split()[-1]], -len(old.split()), old) for old in rewrites)
    rows = [_row(old, rewrites[old], ids) for _, _, old in ordered]
    last_words = [last for last, _, _ in ordered]
    follows = [0] * (len(ids) + 1)
    for last, row in zip(last_words, rows, strict=True):
        follows[last] |= 1 << row[BEFORE_LAST] % 64 if row[BEFORE_LAST] else AFTER_ANY_WORD
    table = np.array(rows, np.int32).reshape(-1, BODY + REWRITE_WIDTH)
    return table, np.array(last_words, np.int64), np.array(follows, np.uint64)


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


@kernel(forceinline=True)
def rewrite(
    rewrites: ndarray, rows: tuple[int, int], tokens: Output, first: int, count: int
) -> int:
    """Apply the first rewrite that the newest token completes. Returns the new token count."""
    words, flags, starts, ends, wrap = tokens
    before_last = words[max(count - 2, 0)]
    for row in range(uint64(rows[0]), uint64(rows[1])):
        if rewrites[row, BEFORE_LAST] != before_last and rewrites[row, BEFORE_LAST]:
            continue
        head, body = rewrites[row, HEAD_LENGTH], rewrites[row, BODY_LENGTH]
        for rest in range(rewrites[row, HAS_GAP], rewrites[row, HAS_GAP] * (MAX_GAP + 1) + 1):
            start = count - rest - head
            at = 0
            while start >= first and at < head and words[start + at] == rewrites[row, HEAD + at]:
                at += 1
            if at < head:
                continue
            at = start + 1
            while at < count and not flags[at] & fl.CLAUSE_START:
                at += 1
            if at < count:
                continue
            span = starts[start & wrap], ends[start + head - 1 & wrap]
            for at in range(count - rest, count):  # a rewrite with a gap never grows
                to = at + body - head
                words[to], flags[to] = words[at], flags[at]
                starts[to & wrap], ends[to & wrap] = starts[at & wrap], ends[at & wrap]
            for at in range(start, start + body):
                words[at] = rewrites[row, BODY + at - start]
                starts[at & wrap], ends[at & wrap] = span
                flags[at] = flags[at] if at == start else 0
            return count + body - head
    return count

"""The compiled scanner: from the bytes of texts to their tokens."""

from numba import int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import ndarray

from sentirule.compiled import kernel
from sentirule.text import flags as fl
from sentirule.text.construction_kernels import apply_constructions
from sentirule.text.hashtags import find_cuts
from sentirule.text.plain_words import Output, read_plain_words
from sentirule.text.rewrites import REWRITE_WIDTH, rewrite
from sentirule.text.scopes import mark_scopes
from sentirule.text.sieve import find_places
from sentirule.text.token_kernels import MAX_WORD, identify, read_token, skip_markup
from sentirule.text.word_table import FULL, Table

# For each of a language's own words: its roles, and where its rewrites and its patterns begin.
# The last word is blank, and serves every word that the language does not list.
GRAMMAR_ROWS = ROLES, FIRST_REWRITE, FIRST_PATTERN = range(3)
_FULL_STOP, _HASH, _LESS_THAN = b".#<"


@kernel
def scan(
    data: ndarray,
    bounds: ndarray,
    language: tuple[ndarray, ...],
    settings: tuple[int, bool, bool],
    table: Table,
    add: bool,
    tokens: Output,
    offsets: ndarray,
    causes: ndarray,
    scratch: ndarray,
    spelling: ndarray,
) -> int:
    """Fill `tokens` and `offsets`. Returns the number of tokens, or FULL.

    `causes`, unless it is empty, gets the number of the construction that changed each token.
    `scratch` has room for MAX_WORD numbers and then one for each token.
    """
    characters, entities, grammar, follows, rewrites, patterns, steps, members, sieve = language
    scope, strip, split_tags = settings
    words, flags, starts, ends, wrap = tokens
    roles, points, places = grammar[ROLES], scratch[:MAX_WORD], scratch[MAX_WORD:]
    known, unlisted, count = table[4][0], len(members) - 1, int64(0)
    offsets[0] = 0
    for text in range(len(bounds) - 1):
        at, end, first = bounds[text], bounds[text + 1], count
        pending, tag, cuts = int64(fl.NEW_SENTENCE), at, uint64(0)
        while at < end:
            if data[at] == _FULL_STOP and count > first and ends[count - 1 & wrap] == at:  # noqa: SIM102
                if roles[min(words[count - 1], unlisted)] & fl.ABBREVIATION:
                    at += 1
                    continue
            markup_end, pause = skip_markup(data, at, end) if data[at] == _LESS_THAN else (at, 0)
            if markup_end > at:
                at, pending = markup_end, pending | pause
                continue
            start, limit, rewriting = at, end, False
            if cuts:
                limit, cuts = tag + int64(trailing_zeros(cuts)), cuts & cuts - uint64(1)
            elif data[at] < 128:
                at, count, pending, rewriting = read_plain_words(
                    data, at, end, follows, table, add, tokens, count, pending
                )
            if at < end and not rewriting and (at == start or data[at] != _LESS_THAN):
                length, stop, flag, pause = read_token(
                    data, at, limit, characters, entities, strip, points
                )
                if length:
                    word = identify(table, points, length, spelling, known, add)
                    if word == FULL or count + REWRITE_WIDTH >= len(words):
                        return FULL
                    if flag & fl.SYMBOL and count > first:  # it comments on the words before it
                        pause, pending = pause | pending, 0
                    words[count], flags[count] = word, flag | pending
                    starts[count & wrap], ends[count & wrap] = at, stop
                    count, pending, rewriting = count + 1, pause, True
                elif split_tags and data[at] == _HASH and stop < end and data[stop] >= ord("A"):
                    tag, cuts = stop, find_cuts(data[stop:end], table, unlisted, points, spelling)
                    pending |= fl.CLAUSE_START
                else:
                    pending |= pause
                at = stop
            if rewriting:
                word = min(words[count - 1], unlisted)
                rows = grammar[FIRST_REWRITE, word], grammar[FIRST_REWRITE, word + 1]
                count = rewrite(rewrites, rows, tokens, first, count)
        own = words[first:count], flags[first:count]
        found = places[: find_places(own[0], sieve, places)]
        mark_scopes(own, found, roles, scope)
        constructions = grammar[FIRST_PATTERN], patterns, steps, members
        apply_constructions(own, found, constructions, points, causes[first:count])
        offsets[text + 1] = count
    return count


@kernel
def to_string_indexes(data: ndarray, bounds: ndarray, offsets: ndarray, places: ndarray) -> None:
    """Turn each token's byte offset in `data` into an index into its own string."""
    for text in range(len(bounds) - 1):
        at, index, bits = bounds[text], 0, 0
        for byte in range(uint64(at), uint64(bounds[text + 1])):
            bits |= data[byte]
        if bits < 0x80:  # plain ASCII, with a character in each byte
            for token in range(offsets[text], offsets[text + 1]):
                places[token] -= at
            continue
        for token in range(offsets[text], offsets[text + 1]):
            while at < places[token]:
                index += data[at] & 0xC0 != 0x80
                at += 1
            places[token] = index

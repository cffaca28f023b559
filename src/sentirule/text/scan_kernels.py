"""The compiled scanner, and the exact word table that it looks words up in.

A word table is (slots, keys, pool, ends, size). Word `w` is `pool[ends[w]:ends[w + 1]]`, and its
key is its first 15 bytes and its length. Longer words are compared in full, so hashes only
choose where to look. Word 0 is the empty word, and stands for any unknown one.
"""

from typing import Any

import numpy as np
from numba import int64, uint32, uint64
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy import ndarray

from sentirule.compiled import kernel, subroutine
from sentirule.text import characters as ch
from sentirule.text import flags as fl
from sentirule.text.wide_reads import bytes_among, bytes_repeated, eight_bytes

MAX_WORD = 64  # code points; the rest of a longer word is left out of its term
SCRATCH_BYTES = 4 * MAX_WORD + 16
MAX_GAP = 5  # words that "..." may stand for in a rewrite
FULL = -1  # the word table or the output needs more room
GRAMMAR_ROWS = ROLES, FIRST_REWRITE, LAST_REWRITE = range(3)
REWRITE_WIDTH = 8
HEAD_LENGTH, BODY_LENGTH, HAS_GAP, BEFORE_LAST, HEAD, BODY = *range(5), 4 + REWRITE_WIDTH

_NEW_SENTENCE = fl.SENTENCE_START | fl.CLAUSE_START
_ZERO_WIDTH_JOINER = 0x200D
_LOWER = np.uint64(0x2020202020202020)
_MIX_LOW, _MIX_HIGH = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_LOW_MASKS = np.array([(1 << 8 * min(length, 8)) - 1 for length in range(16)], np.uint64)
_HIGH_MASKS = np.array([(1 << 8 * max(length - 8, 0)) - 1 for length in range(16)], np.uint64)
_BLOCK_TAGS = np.array([int.from_bytes(tag, "big") for tag in (b"br", b"p", b"li", b"div", b"tr")])

Table = tuple[ndarray, ndarray, ndarray, ndarray, ndarray]


@kernel(forceinline=True)
def _key(low: Any, high: Any, length: int) -> Any:
    kept = min(uint64(length), uint64(15))
    return low & _LOW_MASKS[kept], high & _HIGH_MASKS[kept] | uint64(length) << uint64(56)


@kernel(forceinline=True)
def _first_slot(slots: ndarray, low: Any, high: Any) -> Any:
    mixed = low * _MIX_LOW + high * _MIX_HIGH
    return mixed >> leading_zeros(uint64(len(slots) - 1))


@subroutine
def _find(table: Table, spelling: ndarray, length: int, add: bool) -> int:
    """The id of a spelling: 0 if it is absent, unless `add`."""
    slots, keys, pool, ends, size = table
    low, high = _key(eight_bytes(spelling, 0), eight_bytes(spelling, 8), length)
    tail = uint64(0)
    for at in range(15, length):
        tail = (tail + uint64(spelling[at])) * _MIX_LOW
    slot = int64(_first_slot(slots, low ^ tail, high))
    while slots[slot]:
        word = slots[slot]
        if (
            keys[2 * word] == low
            and keys[2 * word + 1] == high
            and ends[word + 1] - ends[word] == length
        ):
            at = 15
            while at < length and pool[ends[word] + at] == spelling[at]:
                at += 1
            if at >= length:
                return word
        slot = (slot + 1) & (len(slots) - 1)
    if not add:
        return 0
    word = size[0]
    if word == len(ends) - 1 or ends[word] + length > len(pool):
        return FULL
    for at in range(length):
        pool[ends[word] + at] = spelling[at]
    keys[2 * word], keys[2 * word + 1] = low, high
    slots[slot], ends[word + 1] = word, ends[word] + length
    size[0] += 1
    return word


@kernel
def find_words(
    table: Table, pool: ndarray, ends: ndarray, add: bool, spelling: ndarray, ids: ndarray
) -> None:
    """Look up, or add, each word of a pool. The table and `spelling` must have room."""
    for word in range(len(ids)):
        length = ends[word + 1] - ends[word]
        for at in range(length):
            spelling[at] = pool[ends[word] + at]
        ids[word] = _find(table, spelling, length, add) if length else 0


@subroutine
def _read_entity(data: ndarray, at: int, end: int, entities: ndarray) -> tuple[int, int]:
    name, number, base = 0, 0, 10
    for stop in range(at + 1, min(at + 10, end)):
        byte = int64(data[stop])
        if byte == 59:  # ;
            if data[at + 1] == 35:  # #
                return number, stop + 1
            for row in range(len(entities)):
                if entities[row, 0] == name:
                    return entities[row, 1], stop + 1
            break
        name = (name & 0x7FFFFFFFFFFFFF) << 8 | byte
        if 48 <= byte <= 57 or (base == 16 and 97 <= byte | 32 <= 102):
            number = number * base + (byte & 15) + 9 * (byte >> 6)
        elif stop == at + 2 and byte | 32 == 120:  # x
            base = 16
        elif stop > at + 1 and data[at + 1] == 35:
            break
    return 38, at + 1


@subroutine
def _read(data: ndarray, at: int, end: int, characters: ndarray, entities: ndarray) -> Any:
    """The code point at `at`, its packed properties, and where the next one starts."""
    if at >= end:
        return 0, 0, end
    point, after = int64(data[at]), at + 1
    if point == 38:  # &
        point, after = _read_entity(data, at, end, entities)
    elif point >= 0x80:
        more = 1 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x3F >> more
        after = min(after + more, end)
        for following in range(at + 1, after):
            point = point << 6 | int64(data[following]) & 0x3F
    if point < ch.TABLE_SIZE:
        return point, int64(characters[point]), after
    if point < 0x40000:
        return point, ch.SOLO, after
    return point, ch.IGNORED if point >> 12 == 0xE0 else ch.SEPARATOR, after


@kernel(forceinline=True)
def _skip_tag(data: ndarray, at: int, end: int) -> tuple[int, int]:
    """Where the HTML tag at `at` ends (`at` if it is prose), and the break that it makes."""
    stop = first = at + 1 + (at + 1 < end and data[at + 1] == 47)  # /
    name = 0
    while stop < end and (97 <= data[stop] | 32 <= 122 or (stop > first and 48 < data[stop] < 55)):
        name = (name & 0xFFFFFFFF) << 8 | int64(data[stop]) | 32
        stop += 1
    has_words = has_attribute = False
    while stop < end and data[stop] != 60 and data[stop] != 62:  # < >
        has_attribute |= data[stop] == 61  # =
        has_words |= data[stop] > 32 and data[stop] != 47
        stop += 1
    if name == 0 or stop == end or data[stop] == 60 or (has_words and not has_attribute):
        return at, 0
    for block in range(len(_BLOCK_TAGS)):
        if name == _BLOCK_TAGS[block]:
            return stop + 1, _NEW_SENTENCE
    return stop + 1, 0


@subroutine
def _emoticon(data: ndarray, at: int, end: int, characters: ndarray) -> tuple[int, int]:
    """The emoji that the emoticon at `at` stands for (0 if there is none), and its end."""
    eyes = data[at]
    stop = at + 1 + (eyes != 60 and at + 2 < end and (data[at + 1] == 45 or data[at + 1] == 39))
    if stop >= end:
        return 0, at
    mouth = data[stop]
    if stop + 1 < end and data[stop + 1] < 128:
        following = characters[data[stop + 1]] & ch.KIND_MASK
        if ch.LETTER <= following <= ch.DIGIT or data[stop + 1] == 36:  # as in "price:($5)"
            return 0, at
    if eyes == 60:  # <3, but not "<3 days"
        return (
            0x2764 if mouth == 51 and (stop + 2 >= end or data[stop + 1] != 32) else 0
        ), stop + 1
    if mouth == 41 or (mouth == 68 and eyes == 58):  # ) D
        return 0x1F642, stop + 1
    return (0x1F641 if mouth == 40 and eyes != 59 else 0), stop + 1  # (


@subroutine
def _append(
    points: ndarray, count: int, point: int, packed: int, characters: ndarray, strip: bool
) -> int:
    """Add a character's folded form to a word, keeping its marks in canonical order."""
    length = packed >> ch.FOLD_LENGTH_SHIFT & 7
    for part in range(max(length, 1)):
        if length:
            point = characters[ch.TABLE_SIZE + (packed >> ch.FOLD_START_SHIFT) + part]
        if count == MAX_WORD or (strip and 0x300 <= point < 0x370):
            continue
        place = count
        if 0x300 <= point < ch.TABLE_SIZE:
            rank = characters[point] >> ch.COMBINING_SHIFT & 255
            while rank and place and points[place - 1] < ch.TABLE_SIZE:
                if characters[points[place - 1]] >> ch.COMBINING_SHIFT & 255 <= rank:
                    break
                points[place] = points[place - 1]
                place -= 1
        # A third letter in a row is kept as a sign that the word is stretched; more are dropped.
        if 97 <= point <= 122 and count > 2 and points[count - 1] == point:  # noqa: SIM102
            if points[count - 2] == point and points[count - 3] == point:
                continue
        points[place] = point
        count += 1
    return count


@subroutine
def _spell(points: ndarray, count: int, singles: int, spelling: ndarray) -> tuple[int, int]:
    """Write a word as UTF-8. Stretched letters become two, or one if their bit is in `singles`."""
    length = stretches = at = 0
    while at < count:
        point = int64(points[at])
        if 97 <= point <= 122 and at + 2 < count and points[at + 1] == point == points[at + 2]:
            if not singles >> stretches & 1:
                spelling[length] = point
                length += 1
            stretches += 1
            at += 2
        more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
        spelling[length] = (0xFF80 >> more | point >> 6 * more) & 0xFF if more else point
        for byte in range(1, more + 1):
            spelling[length + byte] = 0x80 | point >> 6 * (more - byte) & 0x3F
        length += more + 1
        at += 1
    return length, stretches


@subroutine
def _read_token(
    data: ndarray,
    at: int,
    end: int,
    characters: ndarray,
    entities: ndarray,
    strip: bool,
    points: ndarray,
) -> tuple[int, int, int, int]:
    """Read one token into `points`, or one separator.

    Returns its code points' count, its end, its flags, and the flags of the token after it.
    """
    point, packed, stop = _read(data, at, end, characters, entities)
    kind = packed & ch.KIND_MASK
    if 58 <= data[at] <= 61:  # : ; < =
        emoji, emoticon_end = _emoticon(data, at, end, characters)
        if emoji:
            points[0] = emoji
            return 1, emoticon_end, fl.SYMBOL, fl.CLAUSE_START
    if kind == ch.STOP:
        return 0, stop, 0, _NEW_SENTENCE
    if kind == ch.PAUSE or (point == 45 and stop < end and (data[stop] == 45 or data[stop] == 32)):
        return 0, stop, 0, fl.CLAUSE_START
    if kind == ch.SEPARATOR or ch.MARK <= kind <= ch.IGNORED:
        return 0, stop, 0, 0
    count = _append(points, int64(0), point, packed, characters, strip)
    flags = fl.SYMBOL if kind >= ch.EMOJI else fl.CAPITALISED * (kind == ch.CAPITAL)
    if kind < ch.EMOJI and kind != ch.DIGIT and points[0] >= 0x370:
        flags |= fl.NON_LATIN
    previous = kind
    while stop < end:
        point, packed, after = _read(data, stop, end, characters, entities)
        following = packed & ch.KIND_MASK
        if following == ch.IGNORED:
            if kind == ch.EMOJI and point == _ZERO_WIDTH_JOINER:
                joined, packed, beyond = _read(data, after, end, characters, entities)
                if packed & ch.KIND_MASK == ch.EMOJI:
                    count = _append(points, count, point, int64(0), characters, strip)
                    count, after = (
                        _append(points, count, joined, int64(0), characters, strip),
                        beyond,
                    )
        elif kind == ch.EXCLAIMING and following == kind:
            pass
        elif (
            (kind <= ch.DIGIT and ch.LETTER <= following <= ch.DIGIT)
            or (kind <= ch.SOLO and following == ch.MARK)
            or (kind == ch.REGIONAL and following == kind and count == 1)
            # 4.5, 1,000 and 7:30 are one word each
            or (
                previous == ch.DIGIT
                and (point == 46 or point == 44 or point == 58)
                and after < end
                and 48 <= data[after] <= 57
            )
        ):
            count = _append(points, count, point, packed, characters, strip)
        else:
            break
        previous, stop = following, after
    return count, stop, flags, _NEW_SENTENCE * (kind == ch.EXCLAIMING)


@subroutine
def _identify(
    table: Table, points: ndarray, count: int, spelling: ndarray, known: int, add: bool
) -> int:
    """The id of a word. A stretched one takes the first of its spellings that is `known`."""
    length, stretches = _spell(points, count, int64(0), spelling)
    if stretches:
        for singles in range(1 << min(stretches, 4)):
            word = _find(table, spelling, _spell(points, count, singles, spelling)[0], length < 0)
            if 0 < word < known:
                return word
        _spell(points, count, int64(0), spelling)
    return _find(table, spelling, length, add)


@kernel(forceinline=True)
def _rewrite(rewrites: ndarray, rows: tuple[int, int], tokens: Any, first: int, count: int) -> int:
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


@kernel(forceinline=True)
def _below(place: Any) -> Any:
    return ~uint64(0) if place >= 64 else (uint64(1) << uint64(place)) - uint64(1)


@kernel(forceinline=True)
def _survey(data: ndarray, at: Any, end: int) -> Any:
    """Bits for 64 bytes: letters, ends of clauses, ends of sentences, and all that is involved."""
    one, within = uint64(1), _below(end - int64(at))
    letters = bytes_among(data, at, 97, 26, 32) & within
    sentence_ends = bytes_among(data, at, 46, 1, 0)  # .
    clause_ends = bytes_among(data, at, 44, 1, 0) | bytes_among(data, at, 40, 2, 0)  # , ( )
    gaps = bytes_among(data, at, 34, 1, 2) | bytes_among(data, at, 39, 1, 0)  # space " '
    gaps |= bytes_among(data, at, 45, 1, 0) & letters >> one  # -
    doubled = letters & bytes_repeated(data, at)
    long = letters & letters >> one
    for shift in (2, 4, 8):
        long &= long >> uint64(shift)
    plain = (letters | sentence_ends | clause_ends | gaps) & within
    involved = ~plain | doubled & doubled >> one | long
    return letters, clause_ends | sentence_ends, sentence_ends, involved


@kernel(forceinline=True)
def _read_plain_words(
    data: ndarray,
    start: int,
    end: int,
    follows: ndarray,
    table: Table,
    add: bool,
    tokens: Any,
    n_tokens: int,
    pending: int,
) -> tuple[int, int, int, bool]:
    """Read on while words are short and ASCII, with plain marks between them, as most are.

    Returns where it stopped, the token count, the next token's flags, and whether the last word
    may complete a rewrite. Indexes are unsigned, which spares a test for negative ones.
    """
    words, flags, starts, ends, _ = tokens
    wrap = uint64(tokens[4])
    slots, keys, plain = table[0], table[1], uint64(len(follows) - 1)
    one, at, count = uint64(1), uint64(start), uint64(n_tokens)
    limit = uint64(max(min(end, len(data) - 80, start + len(words) - n_tokens - 64), 0))
    previous = uint64(words[max(n_tokens - 1, 0)])
    while at < limit:
        letters, clause_ends, sentence_ends, involved = _survey(data, at, end)
        # Adding a mark's bit carries it across the gap, to the start of the next word.
        clauses, sentences = ~letters + clause_ends, ~letters + sentence_ends
        reach = trailing_zeros(involved)
        byte = data[at + reach]
        joins = at + reach < uint64(end) and (byte >= 128 or byte == 38 or 48 <= byte <= 57)
        firsts, stops = letters & ~(letters << one), ~letters & letters << one
        stops &= _below(reach + uint64(not joins))
        stop = uint64(0)
        while stops:
            first, stop = trailing_zeros(firsts), trailing_zeros(stops)
            firsts, stops = firsts & firsts - one, stops & stops - one
            low, high = eight_bytes(data, at + first), eight_bytes(data, at + first + uint64(8))
            pending |= int64(clauses >> first & one) * fl.CLAUSE_START
            pending |= int64(sentences >> first & one) * fl.SENTENCE_START
            flags[count] = pending | int64(~low >> uint64(5) & one) * fl.CAPITALISED
            low, high = _key(low | _LOWER, high | _LOWER, stop - first & uint64(15))
            slot = _first_slot(slots, low, high)
            word = uint64(uint32(slots[slot]))
            while min(keys[word << one] ^ low | keys[word << one | one] ^ high, word):
                slot = slot + one & uint64(len(slots) - 1)
                word = uint64(uint32(slots[slot]))
            if add and not word:
                return int64(at + first), int64(count), pending, False
            words[count], starts[count & wrap], ends[count & wrap] = word, at + first, at + stop
            count, pending = count + one, 0
            if follows[min(word, plain)] >> (previous & uint64(63)) & one:
                return int64(at + stop), int64(count), 0, True
            previous = word
        onward = trailing_zeros((letters | involved) & ~_below(stop))
        gap = _below(onward) & ~_below(stop)
        pending |= (clause_ends & gap != 0) * fl.CLAUSE_START
        pending |= (sentence_ends & gap != 0) * fl.SENTENCE_START
        at += onward
        if involved or not onward:
            break
    return int64(at), int64(count), pending, False


@subroutine
def _mark_scopes(
    words: ndarray, flags: ndarray, first: int, stop: int, roles: ndarray, scope: int
) -> None:
    """Mark one text's negated and conceded tokens, and the clauses that words begin."""
    negated_until, conceding, unconceded = first, 0, first
    opening = fl.ADVERSATIVE | fl.CONCESSIVE | fl.CONNECTIVE
    # Choices are selections and not branches, since no CPU can predict where clauses begin.
    for place in range(uint64(first), uint64(stop)):
        flag, at = int64(flags[place]), int64(place)
        role = int64(roles[min(uint64(uint32(words[place])), uint64(len(roles) - 1))])
        unconceded = max(unconceded, at * (flag & fl.SENTENCE_START != 0))
        if role & opening:
            flag |= fl.CLAUSE_START
            if role & fl.ADVERSATIVE:
                for earlier in range(uint64(unconceded), place):
                    flags[earlier] |= fl.CONCEDED
                unconceded = at
            conceding = fl.CONCEDED * (role & fl.CONCESSIVE != 0)
        else:
            conceding &= (flag & fl.CLAUSE_START != 0) - 1
        ending = flag & (fl.CLAUSE_START | fl.SYMBOL) | role & (fl.SCOPE_END | fl.NEGATOR)
        negated_until &= (ending != 0) - 1
        flags[place] = flag | conceding | (at < negated_until)
        negated_until |= at + 1 + scope & -(role & fl.NEGATOR)


@kernel
def scan(
    data: ndarray,
    bounds: ndarray,
    language: tuple[ndarray, ndarray, ndarray, ndarray, ndarray, int, bool],
    table: Table,
    add: bool,
    tokens: Any,
    offsets: ndarray,
    points: ndarray,
    spelling: ndarray,
) -> int:
    """Fill `tokens` (words, flags, byte starts, byte ends, wrap) and `offsets`, or return FULL.

    Starts and ends are indexed modulo `wrap + 1`, so a caller that wants none can keep them short.
    The last column of the grammar is blank, and serves every word that the language does not list.
    """
    characters, entities, grammar, follows, rewrites, scope, strip = language
    words, flags, starts, ends, wrap = tokens
    known, plain, count = table[4][0], len(follows) - 1, int64(0)
    offsets[0] = 0
    for text in range(len(bounds) - 1):
        at, end, first = bounds[text], bounds[text + 1], count
        pending = int64(_NEW_SENTENCE)
        while at < end:
            role = grammar[ROLES, min(words[count - 1], plain)] if count > first else 0
            if role & fl.ABBREVIATION and data[at] == 46 and ends[count - 1 & wrap] == at:  # .
                at += 1
                continue
            tag_end, pause = _skip_tag(data, at, end) if data[at] == 60 else (at, 0)  # <
            if tag_end > at:
                at, pending = tag_end, pending | pause
                continue
            start, rewriting = at, False
            if data[at] < 128:
                at, count, pending, rewriting = _read_plain_words(
                    data, at, end, follows, table, add, tokens, count, pending
                )
            if at < end and not rewriting and (at == start or data[at] != 60):
                length, stop, flag, pause = _read_token(
                    data, at, end, characters, entities, strip, points
                )
                if length:
                    word = _identify(table, points, length, spelling, known, add)
                    if word == FULL or count + REWRITE_WIDTH >= len(words):
                        return FULL
                    if flag & fl.SYMBOL and count > first:  # it comments on the words before it
                        pause, pending = pause | pending, 0
                    words[count], flags[count] = word, flag | pending
                    starts[count & wrap], ends[count & wrap] = at, stop
                    count, pending, rewriting = count + 1, pause, True
                else:
                    pending |= pause
                at = stop
            if rewriting:
                row = min(words[count - 1], plain)
                rows = grammar[FIRST_REWRITE, row], grammar[LAST_REWRITE, row]
                count = _rewrite(rewrites, rows, tokens, first, count)
        _mark_scopes(words, flags, first, count, grammar[ROLES], scope)
        offsets[text + 1] = count
    return count


@kernel
def to_string_indexes(data: ndarray, bounds: ndarray, offsets: ndarray, places: ndarray) -> None:
    """Turn each token's byte offset in `data` into an index into its own string."""
    for text in range(len(bounds) - 1):
        at, index = bounds[text], 0
        for token in range(offsets[text], offsets[text + 1]):
            while at < places[token]:
                index += data[at] & 0xC0 != 0x80
                at += 1
            places[token] = index

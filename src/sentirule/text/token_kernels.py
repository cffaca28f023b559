"""Reading one token of any script, a character at a time."""

import numpy as np
from numba import int64

from sentirule.compiled import Pointer, subroutine
from sentirule.text import characters as ch
from sentirule.text import flags as fl
from sentirule.text.word_table import Table, find_word

MAX_WORD = 64  # code points; the rest of a longer word is left out of its term
SCRATCH_BYTES = 4 * MAX_WORD + 16
_ZERO_WIDTH_JOINER = 0x200D
_BLOCK_TAGS = np.array([int.from_bytes(tag, "big") for tag in (b"br", b"p", b"li", b"div", b"tr")])


@subroutine
def _read_entity(data: Pointer, at: int, end: int, entities: Pointer) -> tuple[int, int]:
    name, number, base = 0, 0, 10
    for stop in range(at + 1, at + 10 if at + 10 < end else end):
        byte = int64(data[stop])
        if byte == 59:  # ;
            if data[at + 1] == 35:  # #
                return number, stop + 1
            row = 0
            while entities[row + 1] and entities[row] != name:
                row += 2
            if entities[row + 1]:
                return entities[row + 1], stop + 1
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
def _read(
    data: Pointer, at: int, end: int, characters: Pointer, entities: Pointer
) -> tuple[int, int, int]:
    """The code point at `at`, its packed properties, and where the next one starts."""
    if at >= end:
        return 0, 0, end
    point, after = ch.read_code_point(data, at, end)
    if point == 38:  # &
        point, after = _read_entity(data, at, end, entities)
    if point < ch.TABLE_SIZE:
        return point, int64(characters[point]), after
    if point < 0x40000:
        return point, ch.SOLO, after
    return point, ch.IGNORED if point >> 12 == 0xE0 else ch.SEPARATOR, after


@subroutine
def skip_markup(data: Pointer, at: int, end: int) -> tuple[int, int]:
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
            return stop + 1, fl.NEW_SENTENCE
    return stop + 1, 0


@subroutine
def _emoticon(data: Pointer, at: int, end: int, characters: Pointer) -> tuple[int, int]:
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
    points: Pointer, count: int, point: int, packed: int, characters: Pointer, strip: bool
) -> int:
    """Add a character's folded form to a word, keeping its marks in canonical order."""
    length = packed >> ch.FOLD_LENGTH_SHIFT & 7
    for part in range(length + (length == 0)):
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
def _spell(points: Pointer, count: int, singles: int, spelling: Pointer) -> tuple[int, int]:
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
def read_token(
    data: Pointer,
    at: int,
    end: int,
    characters: Pointer,
    entities: Pointer,
    strip: bool,
    points: Pointer,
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
        return 0, stop, 0, fl.NEW_SENTENCE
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
    return count, stop, flags, fl.NEW_SENTENCE * (kind == ch.EXCLAIMING)


@subroutine
def identify(
    table: Table, points: Pointer, count: int, spelling: Pointer, known: int, add: bool
) -> int:
    """The id of a word. A stretched one takes the first of its spellings that is `known`."""
    length, stretches = _spell(points, count, int64(0), spelling)
    if stretches:
        for singles in range(1 << stretches if stretches < 4 else 16):
            word = find_word(
                table, spelling, _spell(points, count, singles, spelling)[0], length < 0
            )
            if 0 < word < known:
                return word
        _spell(points, count, int64(0), spelling)
    return find_word(table, spelling, length, add)

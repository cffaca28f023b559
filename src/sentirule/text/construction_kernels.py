"""Finding constructions in one text, and changing the words in their scope.

A pattern is a run of steps. It is tried at each word that its anchor step allows, and is
matched outwards from there. An edge is a place between tokens: edge `e` comes before token `e`.
"""

from numba import int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from sentirule.compiled import Pointer, kernel, shifted, subroutine
from sentirule.text import flags as fl
from sentirule.text.scopes import Text, row_of

# A step takes from LEAST to MOST words of a set, and none beyond a token with a BARRIER flag.
STEP_COLUMNS = KIND, WORD_SET, LEAST, MOST, BARRIER = range(5)
MANY = 0  # takes as many as it can
FEW = 1  # takes as few as let the rest match
EDGE = 2  # takes none, needs a BARRIER flag here if it names any, and lets the next step pass it
ABSENT = 3  # takes none, and needs the next word not to be in the set

# Steps are counted from FIRST_STEP, and MARKED_STEPS has a bit for each whose word becomes MARKER.
PATTERN_COLUMNS = range(10)
FIRST_STEP, N_STEPS, ANCHOR_STEP, SCOPE_START, SCOPE_STOP = PATTERN_COLUMNS[:5]
MARKED_STEPS, MARKER, EFFECT, CHANGED_SET, CONSTRUCTION = PATTERN_COLUMNS[5:]
REVERSE, AFFIRM, SOFTEN = 1, 2, 4
_STEP_WIDTH, _PATTERN_WIDTH = len(STEP_COLUMNS), len(PATTERN_COLUMNS)

# A word's candidates are a bit for each pattern in which it may have each of these places.
AS_BEFORE, AS_ANCHOR, AS_AFTER = range(3)

# A row of bits for each listed word, the bytes in a row, and the row that serves all other words.
WordSets = tuple[Pointer, int, int]
Causes = tuple[Pointer, int]  # and their number


@kernel(forceinline=True)
def _holds(sets: WordSets, word_set: int, word: int) -> bool:
    members, width, unlisted = sets
    return members[row_of(word, unlisted) * width + (word_set >> 3)] >> (word_set & 7) & 1 != 0


@kernel(forceinline=True)
def _can_take(text: Text, sets: WordSets, step: Pointer, edge: int, ahead: int, free: bool) -> bool:
    words, flags, first, end = text
    if edge == (end if ahead else first):
        return False
    fits = _holds(sets, step[WORD_SET], words[edge + ahead - 1])
    return fits and (free or not flags[edge] & step[BARRIER])


@subroutine
def _follow(
    text: Text, sets: WordSets, steps: Pointer, anchor: int, beyond: int, edges: Pointer
) -> bool:
    """Match the steps between the anchor and `beyond`, and note the edge before each in `edges`."""
    (_, flags, first, end), ahead = text, int64(beyond > anchor)
    way = 2 * ahead - 1
    number, edge, free = anchor + way, int64(edges[anchor + ahead]), False
    gap, gap_edge, gap_room, gap_free = number, edge, 0, False
    while number != beyond:
        step, fits = shifted(steps, number * _STEP_WIDTH), True
        if step[KIND] == EDGE:
            inside, free = first < edge < end, True
            fits = not (inside and step[BARRIER]) or flags[edge] & step[BARRIER] != 0
        elif step[KIND] == FEW:
            gap, gap_edge, gap_room, gap_free = number, edge, step[MOST], free
        else:
            taken = 0
            while taken < step[MOST] and _can_take(text, sets, step, edge, ahead, free):
                taken, edge, free = taken + 1, edge + way, False
            fits = taken == 0 if step[KIND] == ABSENT else taken >= step[LEAST]
        if not fits:  # the latest gap takes one more word, if it can
            step = shifted(steps, gap * _STEP_WIDTH)
            if not (gap_room and _can_take(text, sets, step, gap_edge, ahead, gap_free)):
                return False
            gap_edge, gap_room, gap_free = gap_edge + way, gap_room - 1, False
            number, edge, free = gap, gap_edge, False
        edges[number + ahead] = edge
        number += way
    return True


@subroutine
def _apply(text: Text, sets: WordSets, pattern: Pointer, edges: Pointer, causes: Causes) -> None:
    words, flags, _, end = text
    marked = int64(pattern[MARKED_STEPS])
    while marked:
        at, marked = edges[trailing_zeros(marked)], marked & marked - 1
        words[at] = pattern[MARKER]
        flags[at] |= fl.SETTLED
    for at in range(edges[pattern[SCOPE_START]], edges[pattern[SCOPE_STOP]]):
        if _holds(sets, pattern[CHANGED_SET], words[at]):
            _change(flags, int64(at), int64(pattern[EFFECT]), pattern[CONSTRUCTION], causes)
    # Where a marker took the place of a negator, the words after it are negated no longer.
    marked = int64(pattern[MARKED_STEPS])
    while marked:
        at, marked = edges[trailing_zeros(marked)] + 1, marked & marked - 1
        if not flags[at - 1] & fl.NEGATED:
            while at < end and flags[at] & (fl.NEGATED | fl.SETTLED) == fl.NEGATED:
                _change(flags, at, int64(AFFIRM), pattern[CONSTRUCTION], causes)
                at += 1


@subroutine
def _change(flags: Pointer, at: int, effect: int, construction: int, causes: Causes) -> None:
    before = flags[at]
    if before & (fl.SYMBOL | fl.SETTLED):
        return
    if effect & REVERSE:
        flags[at] = before ^ fl.NEGATED | fl.SETTLED
    if effect & AFFIRM:
        flags[at] = before & ~fl.NEGATED | fl.SETTLED
    if effect & SOFTEN:
        flags[at] |= fl.CONCEDED
    if at < causes[1] and (flags[at] ^ before) & ~fl.SETTLED:
        causes[0][at] = construction


@kernel(forceinline=True)
def try_patterns(
    text: Text,
    at: int,
    tables: tuple[Pointer, int, Pointer, Pointer],
    sets: WordSets,
    edges: Pointer,
    causes: Causes,
) -> None:
    """Try the patterns that the word at `at` and its neighbours allow. `edges` is scratch."""
    (words, _, first, end), (candidates, parts, patterns, all_steps) = text, tables
    earlier, word, later = words[at - (at > first)], words[at], words[at + (at + 1 < end)]
    before = shifted(candidates, (3 * row_of(earlier, sets[2]) + AS_BEFORE) * parts)
    own = shifted(candidates, (3 * row_of(word, sets[2]) + AS_ANCHOR) * parts)
    after = shifted(candidates, (3 * row_of(later, sets[2]) + AS_AFTER) * parts)
    for part in range(parts):
        left = before[part] & own[part] & after[part]
        while left:
            number, left = 64 * part + int64(trailing_zeros(left)), left & left - uint64(1)
            pattern = shifted(patterns, number * _PATTERN_WIDTH)
            steps = shifted(all_steps, pattern[FIRST_STEP] * _STEP_WIDTH)
            anchor = int64(pattern[ANCHOR_STEP])
            edges[anchor], edges[anchor + 1] = at, at + 1
            if (
                (not anchor or _follow(text, sets, steps, anchor, int64(-1), edges))
                and _follow(text, sets, steps, anchor, int64(pattern[N_STEPS]), edges)
                and words[at] == word
            ):
                _apply(text, sets, pattern, edges, causes)

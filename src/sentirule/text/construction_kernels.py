"""Finding constructions in one text, and changing the words in their scope.

A pattern is a run of steps. It is filed under each word that its anchor step allows, and is
matched outwards from there. An edge is a place between tokens: edge `e` comes before token `e`.
"""

from numba import int32, int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import kernel, subroutine
from sentirule.text import flags as fl
from sentirule.text.scopes import Text

# A step takes from LEAST to MOST words of a set, and none beyond a token with a BARRIER flag.
STEP_COLUMNS = KIND, WORD_SET, LEAST, MOST, BARRIER = range(5)
MANY = 0  # takes as many as it can
FEW = 1  # takes as few as let the rest match
EDGE = 2  # takes none, needs a BARRIER flag here if it names any, and lets the next step pass it
ABSENT = 3  # takes none, and needs the next word not to be in the set

# Steps are counted from FIRST_STEP, and MARKED_STEPS has a bit for each whose word becomes MARKER.
# The words beside the anchor must be in BEFORE_SET and AFTER_SET, which is a quick first test.
PATTERN_COLUMNS = range(12)
BEFORE_SET, AFTER_SET, FIRST_STEP, N_STEPS, ANCHOR_STEP = PATTERN_COLUMNS[:5]
SCOPE_START, SCOPE_STOP, MARKED_STEPS, MARKER, EFFECT, CHANGED_SET, CONSTRUCTION = PATTERN_COLUMNS[
    5:
]
REVERSE, AFFIRM, SOFTEN = 1, 2, 4


@kernel(forceinline=True)
def _holds(members: ndarray, word_set: int, word: int) -> bool:
    """`members` has a row of bits for each listed word, and a last row for all others."""
    row, column = min(uint64(uint32(word)), uint64(len(members) - 1)), uint32(word_set)
    return members[row, column >> uint32(3)] >> (column & uint32(7)) & 1 != 0


@kernel(forceinline=True)
def _can_take(text: Text, members: ndarray, step: ndarray, edge: int, way: int, free: bool) -> bool:
    words, flags = text
    token = edge - (way < 0)
    if not 0 <= token < len(words) or not _holds(members, step[WORD_SET], words[token]):
        return False
    return free or not flags[edge] & step[BARRIER]


@subroutine
def _follow(
    text: Text, members: ndarray, steps: ndarray, anchor: int, way: int, edges: ndarray
) -> bool:
    """Match the steps on one side of the anchor, and note the edge before each in `edges`."""
    flags, ahead = text[1], int64(way > 0)
    number, edge, free = anchor + way, int64(edges[anchor + ahead]), False
    gap, gap_edge, gap_room, gap_free = number, edge, 0, False
    while 0 <= number < len(steps):
        step, fits = steps[number], True
        if step[KIND] == EDGE:
            inside, free = 0 < edge < len(flags), True
            fits = not (inside and step[BARRIER]) or flags[edge] & step[BARRIER] != 0
        elif step[KIND] == FEW:
            gap, gap_edge, gap_room, gap_free = number, edge, step[MOST], free
        else:
            taken = 0
            while taken < step[MOST] and _can_take(text, members, step, edge, way, free):
                taken, edge, free = taken + 1, edge + way, False
            fits = taken == 0 if step[KIND] == ABSENT else taken >= step[LEAST]
        if not fits:  # the latest gap takes one more word, if it can
            if not (gap_room and _can_take(text, members, steps[gap], gap_edge, way, gap_free)):
                return False
            gap_edge, gap_room, gap_free = gap_edge + way, gap_room - 1, False
            number, edge, free = gap, gap_edge, False
        edges[number + ahead] = edge
        number += way
    return True


@subroutine
def _apply(text: Text, members: ndarray, pattern: ndarray, edges: ndarray, causes: ndarray) -> None:
    words, flags = text
    for step in range(pattern[N_STEPS]):
        if pattern[MARKED_STEPS] >> step & 1:
            words[edges[step]] = pattern[MARKER]
            flags[edges[step]] |= fl.SETTLED
    for at in range(edges[pattern[SCOPE_START]], edges[pattern[SCOPE_STOP]]):
        if _holds(members, pattern[CHANGED_SET], words[at]):
            _change(flags, at, pattern[EFFECT], pattern[CONSTRUCTION], causes)
    # Where a marker took the place of a negator, the words after it are negated no longer.
    for step in range(pattern[N_STEPS]):
        at = edges[step] + 1
        if pattern[MARKED_STEPS] >> step & 1 and not flags[at - 1] & fl.NEGATED:
            while at < len(flags) and flags[at] & (fl.NEGATED | fl.SETTLED) == fl.NEGATED:
                _change(flags, at, int32(AFFIRM), pattern[CONSTRUCTION], causes)
                at += 1


@subroutine
def _change(flags: ndarray, at: int, effect: int, construction: int, causes: ndarray) -> None:
    before = flags[at]
    if before & (fl.SYMBOL | fl.SETTLED):
        return
    if effect & REVERSE:
        flags[at] = before ^ fl.NEGATED | fl.SETTLED
    if effect & AFFIRM:
        flags[at] = before & ~fl.NEGATED | fl.SETTLED
    if effect & SOFTEN:
        flags[at] |= fl.CONCEDED
    if at < len(causes) and (flags[at] ^ before) & ~fl.SETTLED:
        causes[at] = construction


@kernel(forceinline=True)
def apply_constructions(
    text: Text, places: ndarray, tables: tuple[ndarray, ...], edges: ndarray, causes: ndarray
) -> None:
    """Try the patterns that are filed under the words at `places`. `edges` is scratch."""
    words, (first_patterns, patterns, all_steps, members) = text[0], tables
    for number in range(len(places)):
        at = int64(places[number])
        before, word, after = words[max(at - 1, 0)], words[at], words[min(at + 1, len(words) - 1)]
        for row in range(uint32(first_patterns[word]), uint32(first_patterns[word + 1])):
            pattern = patterns[row]
            fits = _holds(members, pattern[BEFORE_SET], before)
            if not fits & _holds(members, pattern[AFTER_SET], after):
                continue
            steps = all_steps[pattern[FIRST_STEP] : pattern[FIRST_STEP] + pattern[N_STEPS]]
            anchor = int64(pattern[ANCHOR_STEP])
            edges[anchor], edges[anchor + 1] = at, at + 1
            way = int64(-1)
            while way <= 1 and _follow(text, members, steps, anchor, way, edges):
                way += 2
            if way > 1 and words[at] == word:
                _apply(text, members, pattern, edges, causes)

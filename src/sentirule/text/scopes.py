"""How far a negator, a "but" and an "although" reach in one text."""

from numba import int64, uint32, uint64
from numpy import ndarray

from sentirule.compiled import kernel
from sentirule.text import flags as fl

Text = tuple[ndarray, ndarray]  # its tokens' words and flags

_ENDS_NEGATION = fl.NEGATOR | fl.OPENS_CLAUSE | fl.SCOPE_END
_SIDES = fl.PRAISE | fl.FAULT


@kernel(forceinline=True)
def _role(roles: ndarray, word: int) -> int:
    return int64(roles[min(uint64(uint32(word)), uint64(len(roles) - 1))])


@kernel(forceinline=True)
def mark_scopes(text: Text, places: ndarray, roles: ndarray, reach: int) -> None:
    """Mark the negated and conceded tokens, and the clauses that the words at `places` begin."""
    words, flags = text
    last_adversative = 0
    for number in range(len(places)):
        at = int64(places[number])
        role = _role(roles, words[at])
        flags[at] |= fl.CLAUSE_START * (role & fl.OPENS_CLAUSE != 0)
        if role & fl.NEGATOR:
            _negate(text, at + 1, min(at + 1 + reach, len(words)), roles)
        if role & fl.ADVERSATIVE:
            earlier = at
            while earlier > last_adversative and not flags[earlier] & fl.SENTENCE_START:
                earlier -= 1
                flags[earlier] |= fl.CONCEDED
            last_adversative = at
        if role & fl.CONCESSIVE:
            flags[at] |= fl.CONCEDED
            for later in range(at + 1, len(words)):
                if flags[later] & fl.CLAUSE_START or _role(roles, words[later]) & fl.OPENS_CLAUSE:
                    break
                flags[later] |= fl.CONCEDED


@kernel(forceinline=True)
def _negate(text: Text, first: int, stop: int, roles: ndarray) -> None:
    """One negator denies praise or faults, never both: "no problems great seller"."""
    words, flags = text
    denied = 0
    for at in range(uint64(first), uint64(stop)):
        role = _role(roles, words[at])
        denied |= role & _SIDES
        if flags[at] & (fl.CLAUSE_START | fl.SYMBOL) or role & _ENDS_NEGATION or denied == _SIDES:
            break
        flags[at] |= fl.NEGATED

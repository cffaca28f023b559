"""How far a negator, a "but" and an "although" reach in one text."""

from numba import int64

from sentirule.compiled import Pointer, subroutine
from sentirule.text import flags as fl

Text = tuple[Pointer, Pointer, int, int]  # all words and flags, and where its own start and end

_ENDS_NEGATION = fl.NEGATOR | fl.OPENS_CLAUSE | fl.SCOPE_END
_SIDES = fl.PRAISE | fl.FAULT


@subroutine
def mark_scopes(
    text: Text, places: Pointer, n_places: int, roles: Pointer, unlisted: int, reach: int
) -> None:
    """Mark the negated and conceded tokens, and the clauses that the words at `places` begin."""
    words, flags, last_adversative, end = text

    def role_at(token: int) -> int:
        return roles[words[token] if words[token] < unlisted else unlisted]

    for number in range(n_places):
        at = int64(places[number])
        role = role_at(at)
        flags[at] |= fl.CLAUSE_START * (role & fl.OPENS_CLAUSE != 0)
        if role & fl.NEGATOR:
            denied, later = 0, at + 1  # praise or faults, never both: "no problems great seller"
            while later < end and later <= at + reach:
                met = role_at(later)
                denied |= met & _SIDES
                ends = flags[later] & (fl.CLAUSE_START | fl.SYMBOL) | met & _ENDS_NEGATION
                if ends or denied == _SIDES:
                    break
                flags[later] |= fl.NEGATED
                later += 1
        if role & fl.ADVERSATIVE:
            earlier = at
            while earlier > last_adversative and not flags[earlier] & fl.SENTENCE_START:
                earlier -= 1
                flags[earlier] |= fl.CONCEDED
            last_adversative = at
        if role & fl.CONCESSIVE:
            flags[at] |= fl.CONCEDED
            for later in range(at + 1, end):
                if flags[later] & fl.CLAUSE_START or role_at(later) & fl.OPENS_CLAUSE:
                    break
                flags[later] |= fl.CONCEDED

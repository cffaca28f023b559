"""How far a negator, a "but" and an "although" reach in one text."""

from numba import int64

from sentirule.compiled import Pointer, kernel, subroutine
from sentirule.text import flags as fl

Text = tuple[Pointer, Pointer, int, int]  # all words and flags, and where its own start and end

_ENDS_NEGATION = fl.NEGATOR | fl.OPENS_CLAUSE | fl.SCOPE_END
_SIDES = fl.PRAISE | fl.FAULT


@kernel(forceinline=True)
def row_of(word: int, unlisted: int) -> int:
    """A word's row in a language's tables, whose last row serves all unlisted words."""
    return word if word < unlisted else unlisted


@subroutine
def mark_scopes(
    text: Text, places: Pointer, n_places: int, roles: Pointer, unlisted: int, reach: int
) -> None:
    """Mark the negated and conceded tokens, and the clauses that the words at `places` begin."""
    words, flags, last_adversative, end = text
    for number in range(n_places):
        at = int64(places[number])
        role = roles[row_of(words[at], unlisted)]
        flags[at] |= fl.CLAUSE_START * (role & fl.OPENS_CLAUSE != 0)
        if role & fl.NEGATOR:
            denied, later = 0, at + 1  # praise or faults, never both: "no problems great seller"
            while later < end and later <= at + reach:
                met = roles[row_of(words[later], unlisted)]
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
                met = roles[row_of(words[later], unlisted)]
                if flags[later] & fl.CLAUSE_START or met & fl.OPENS_CLAUSE:
                    break
                flags[later] |= fl.CONCEDED

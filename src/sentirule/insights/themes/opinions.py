"""What people say of a thing, for a theme that no single fault or merit would name truly."""

import numpy as np

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.organising import Theme
from sentirule.text.flags import NEGATED
from sentirule.text.ragged import gather_ranges
from sentirule.vectors.sentences import unit_rows

LIKE_WORD = 0.55  # a cosine
_SECOND_WORD = 0.4  # of the first's share; with more, the theme is a phrase such as "resort fee"
_MOST_LISTED = 3
# Shares of the clauses.
_MOSTLY_NEGATED = 0.4  # then "cannot log in" says more than any list
_LEAST_EACH, _LEAST_TOGETHER, _ENOUGH_ALONE = 0.05, 0.18, 0.4


def usual_opinions(theme: Theme, members: np.ndarray, clauses: Clauses, sign: int) -> list[int]:
    """The commonest opinion words of that sign in some clauses, or none if a phrase would do."""
    table, thing = clauses.table, theme.key_words[0]
    if not table.is_thing[thing] or table.is_opinion[thing] or table.may_be_name[thing]:
        return []
    key_words = unit_rows(table.vectors[theme.key_words])
    if (
        theme.shares[key_words @ key_words[0] < LIKE_WORD].max(initial=0)
        > _SECOND_WORD * theme.shares[0]
    ):
        return []
    if (clauses.counts[members] @ table.is_negator > 0).mean() > _MOSTLY_NEGATED:
        return []

    places, _ = gather_ranges(clauses.offsets, members)
    words = clauses.words[places[clauses.flags[places] & NEGATED == 0]]
    fits = (table.polarity[words] * sign > 0) | (table.is_measure[words] & (sign < 0))
    fits &= (table.emptiness[words] < 0.5) & ~table.may_be_name[words]
    said, uses = np.unique(words[fits], return_counts=True)
    order = np.argsort(-uses, kind="stable")
    said, uses, directions = said[order], uses[order], unit_rows(table.vectors[said[order]])
    is_like = directions @ directions.T > LIKE_WORD
    shares = is_like @ uses / len(members) * ~np.tril(is_like, -1).any(axis=1) * (uses > 1)
    best = np.argsort(-shares, kind="stable")[:_MOST_LISTED]
    best = best[shares[best] >= _LEAST_EACH]
    if len(best) < 2 or shares[best].sum() < _LEAST_TOGETHER or shares.max() >= _ENOUGH_ALONE:
        return []
    return list(said[best])

"""Finding topics' terms in scanned text."""

import re
from dataclasses import dataclass

import numpy as np

from sentirule.insights.terms.wording import Reader, View, entries
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import AND, Patterns, token_codes
from sentirule.text.flags import CLAUSE_START

_PLUS = re.compile(r" \+ |(?<=\w) ?\+ ?(?=[^\W\d])")
_SET_REACH = 6  # the most words that "lid + leaks" may stretch over, fillers aside


@dataclass
class Hits:
    """Occurrences: the number of each one's term, and its first and last token in a view."""

    terms: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray

    def take(self, which: np.ndarray) -> "Hits":
        return Hits(self.terms[which], self.firsts[which], self.lasts[which])

    def longest(self) -> "Hits":
        """In order, and without those that lie inside another."""
        order = np.lexsort((self.terms, -self.lasts, self.firsts))
        reached = np.maximum.accumulate(self.lasts[order])
        return self.take(order[np.diff(reached, prepend=-1) > 0])


def spell_terms(reader: Reader, terms: list[str], as_nouns: bool = False) -> list[tuple[int, ...]]:
    """Each term's codes, as in `Patterns`. They are empty if it holds nothing to look for."""
    parts = [_PLUS.split(term) for term in terms]
    tokens = reader.spell([part for split in parts for part in split], as_nouns)
    codes, offsets = token_codes(tokens).tolist(), tokens.offsets.tolist()
    spelled, at = [], 0
    for split in parts:
        members = [codes[offsets[n] : offsets[n + 1]] for n in range(at, at + len(split))]
        spelled.append(tuple(c for member in members if member for c in (AND, *member))[1:])
        at += len(split)
    return spelled


def find_terms(view: View, spelled: list[tuple[int, ...]]) -> Hits:
    """Every occurrence of some distinct, non-empty terms."""
    if not spelled or not len(view.places):
        return Hits(*np.empty((3, 0), np.int64))
    vocabulary = view.tokens.vocabulary
    codes = np.array([code for term in spelled for code in term], np.int32)
    offsets = np.cumsum([0, *map(len, spelled)])
    matcher = Matcher(Patterns(vocabulary.words, codes, offsets).compact(), vocabulary)
    matches, places = matcher.locate(view.tokens)
    places = places.astype(np.int64)
    found = [places[places[:, 0] < len(spelled)]]
    sets = [number for number, term in enumerate(spelled) if AND in term]
    if sets:
        keys = places[:, 0] << 32 | view.clauses(places[:, 1])
        order = np.argsort(keys, kind="stable")
        keys, clauses = keys[order], matches.rows()
        for number in sets:
            wanted = matcher.terms_of(number).astype(np.int64)[:, None] << 32
            members = places[order[keys.searchsorted(wanted | clauses[matches.patterns == number])]]
            firsts, lasts = members[..., 1].min(axis=0), members[..., 2].max(axis=0)
            whole = np.column_stack([np.full(len(firsts), number), firsts, lasts])
            found.append(whole[lasts - firsts < _SET_REACH])
    return Hits(*np.concatenate(found).T)


def find_opinions(reader: Reader, view: View, spelled: list[tuple[int, ...]]) -> Hits:
    """The same, without terms inside an idiom ("slow cooker") or only imagined ("if it leaks")."""
    idioms = set(spell_terms(reader, entries(reader.wording.data["idioms"]))) - set(spelled)
    hits = find_terms(view, [*spelled, *idioms])
    found, excepted = hits.take(hits.terms < len(spelled)), hits.take(hits.terms >= len(spelled))
    order = np.argsort(excepted.firsts)
    reached = np.maximum.accumulate(np.append(-1, excepted.lasts[order]))
    inside = reached[excepted.firsts[order].searchsorted(found.firsts, "right")] >= found.lasts
    imagined = np.isin(view.tokens.words[found.firsts - 1], reader.stems_in("unreal"))
    imagined &= view.tokens.flags[found.firsts] & CLAUSE_START == 0
    return found.take(~(inside | imagined))

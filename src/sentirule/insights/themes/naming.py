"""A theme's heading: a few of its reviewers' words, which most of them would agree with."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
from scipy.special import expit

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.grouping import Sample
from sentirule.insights.themes.organising import Theme
from sentirule.text.flags import NEGATED, SYMBOL
from sentirule.vectors.sentences import unit_rows

_CLAUSES_READ = 250
_LENGTH_COSTS = np.array([np.inf, 0.16, 0.03, 0, 0, 0.015, 0.035, 0.06, 0.09])  # by tokens
_MANY_DENY, _DENIAL_COST = 0.35, 0.5
_SHARED_BY = 0.3  # of the clauses; a word that fewer hold, or a like one, is one person's detail
_LIKE_WORD = 0.55
_STANCE_WORTH, _REPEAT_WORTH = 0.3, 0.025
_DETAIL_COST, _FIRST_PERSON_COST, _VERDICT_COST, _FRAGMENT_COST, _DANGLING_COST = (
    0.11,
    0.06,
    0.05,
    0.06,
    0.12,
)
_FINALISTS = 25


def rank_headings(
    theme: Theme,
    sample: Sample,
    clauses: Clauses,
    quote: Callable[[int, int, int], str],
    judge: Callable[[list[str]], np.ndarray] | None,
) -> list[str]:
    """Possible headings, the best first.

    `quote` gives the text of a clause's tokens from one place to another, and `judge` the log-odds
    that some texts take the theme's stance.
    """
    table = clauses.table
    order = np.argsort(-(sample.directions[theme.members] @ theme.centre), kind="stable")
    members = sample.clauses[theme.members[order]]
    if (clauses.languages[members] == 0).any():
        members = members[clauses.languages[members] == 0]
    members = members[:_CLAUSES_READ]
    places = _phrases(members, clauses)
    if not places:
        return []
    phrases = list(places)
    repeats = np.array([len({clause for clause, _, _ in places[phrase]}) for phrase in phrases])
    is_whole = np.array([any(whole for _, _, whole in places[phrase]) for phrase in phrases])
    lengths = np.array([len(phrase) for phrase in phrases])
    padded = np.zeros((len(phrases), len(_LENGTH_COSTS) - 1), np.int64)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.concatenate(phrases)
    words, spelled = np.unique(padded, return_inverse=True)
    detail = (1 - _support(words, sample, theme, clauses) / _SHARED_BY).clip(min=0)
    detail *= ~table.is_stop[words] & ~table.is_verdict[words] & (words > 0)
    denying = (sample.counts[theme.members] @ table.is_negator > 0).mean()
    denial_costs = _DENIAL_COST * np.array([denying - _MANY_DENY, _MANY_DENY - denying]).clip(min=0)
    scores = (
        unit_rows(table.vectors[padded].sum(axis=1)) @ theme.centre
        + _REPEAT_WORTH * np.log(repeats)
        - _LENGTH_COSTS[lengths]
        - _DETAIL_COST * detail[spelled].sum(axis=1)
        - denial_costs[table.is_negator[padded].any(axis=1).astype(int)]
        - _FIRST_PERSON_COST * table.is_first_person[padded].sum(axis=1)
        - _VERDICT_COST * table.is_verdict[padded].sum(axis=1)
        - _FRAGMENT_COST * ~is_whole
        - _DANGLING_COST * table.is_stop[padded[np.arange(len(padded)), lengths - 1]]
    )
    finalists = np.argsort(-scores, kind="stable")[: 4 * _FINALISTS]
    written = []
    for at in finalists:
        uses = places[phrases[at]][:5]
        spellings = Counter(quote(c, first, first + lengths[at]) for c, first, _ in uses)
        written.append(min(spellings, key=lambda s: (s.isupper(), -spellings[s], len(s))))
    scores = scores[finalists]
    if judge:
        scores += _STANCE_WORTH * expit(judge(written)).clip(max=0.8)
    return [_as_heading(written[at]) for at in np.argsort(-scores, kind="stable")]


def _phrases(
    members: np.ndarray, clauses: Clauses
) -> dict[tuple[int, ...], list[tuple[int, int, bool]]]:
    """Runs of words that could be a heading, each with its clause, first token and wholeness."""
    table, longest = clauses.table, len(_LENGTH_COSTS) - 1
    places = defaultdict(list)
    for clause in members.tolist():
        low, high = clauses.offsets[clause : clause + 2].tolist()
        words, flags = clauses.words[low:high], clauses.flags[low:high]
        is_unfit = (table.may_be_name[words] | (flags & SYMBOL > 0)).tolist()
        is_opener = (table.is_opener[words] | (words == 0)).tolist()
        is_stop, negated = table.is_stop[words].tolist(), (flags & NEGATED > 0).tolist()
        is_negator = table.is_negator[words].tolist()
        listed, start, stop = words.tolist(), 0, high - low
        while start < stop and is_opener[start]:
            start += 1
        while stop > start and flags[stop - 1] & SYMBOL:
            stop -= 1
        for first in range(start, stop):
            if first > start and (negated[first] or (is_stop[first] and not is_negator[first])):
                continue
            for last in range(first, min(first + longest, stop)):
                if is_unfit[last]:
                    break
                whole = first == start and last == stop - 1
                if whole or (not is_stop[last] and last - first < 5):
                    places[tuple(listed[first : last + 1])].append((clause, low + first, whole))
    whole = {p: uses for p, uses in places.items() if len(uses) > 1 or uses[0][2]}
    return whole or dict(places)


def _support(words: np.ndarray, sample: Sample, theme: Theme, clauses: Clauses) -> np.ndarray:
    """The share of the theme's clauses that hold each word, or one like it."""
    counts = sample.counts[theme.members[:: len(theme.members) // _CLAUSES_READ + 1]]
    used, vectors = np.unique(counts.indices), clauses.table.vectors
    alike = unit_rows(vectors[used]) @ unit_rows(vectors[words]).T > _LIKE_WORD
    return (counts[:, used] @ alike.astype(np.float32) > 0).mean(axis=0)


def _as_heading(text: str) -> str:
    text = " ".join(text.split())
    text = text.lower() if text.isupper() or text.istitle() else text
    return text[:1].upper() + text[1:]

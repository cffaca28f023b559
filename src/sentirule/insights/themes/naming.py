"""A theme's heading: a few of its reviewers' words, which most of them would agree with."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.grouping import Sample
from sentirule.insights.themes.opinions import LIKE_WORD, usual_opinions
from sentirule.insights.themes.organising import Theme
from sentirule.text.flags import NEGATED, SYMBOL
from sentirule.text.ragged import gather_ranges
from sentirule.vectors.sentences import unit_rows

_CLAUSES_READ, _FINALISTS = 300, 60
_LONGEST_FRAGMENT = 5  # tokens
_VAGUE_COST = 0.05
_LONGEST_ACRONYM = 3  # letters
# What a heading gains and loses. Saying all that the theme's key words say gains 1.
_LENGTH_COSTS = np.array([0, 0.2, 0.03, 0, 0.01, 0.04, 0.1, 0.2, 0.32])  # by tokens
_LEAST_SAID = 0.35
_SUPPORT_WORTH, _FAIR_SUPPORT, _FULL_SUPPORT = 0.6, 0.2, 0.35  # shares of clauses with a like word
_STANCE_WORTH, _PLAIN_STANCE = 0.5, 0.75
_JUDGEMENT_WORTH = 0.18  # for an opinion word or a negation
_FLUENCY_WORTH = 0.25
_NEGATION_COST, _USUAL_NEGATION = 1.2, 0.33  # for a negation that few share, or none where many do
_PERSON_COST, _FRAGMENT_COST, _DANGLING_COST = 0.1, 0.07, 0.2

_WITHOUT_BRACKETS = str.maketrans("", "", '"“”«»„()[]*')  # a part may have only one of a pair

_PAIR = re.compile("[\u2e80-\u9fff]{2}")

Phrase = tuple[int, ...]  # rows of the word table


class Use(NamedTuple):
    clause: int
    first: int  # token
    is_whole: bool  # whether the phrase is all of its clause


@dataclass
class Namer:
    """`is_main` marks the clauses in the file's main language, and `judge` gives the log-odds that
    some texts take the sample's stance."""

    sample: Sample
    clauses: Clauses
    texts: pl.Series
    is_main: np.ndarray
    judge: Callable[[list[str]], np.ndarray]
    sign: int  # of the opinion words that belong in a heading; 0 for none

    def headings(self, theme: Theme) -> list[str]:
        """Possible headings, the best first."""
        sample, clauses = self.sample, self.clauses
        members = sample.clauses[theme.members]
        order = np.argsort(-(sample.directions[theme.members] @ theme.centre), kind="stable")
        members = members[order]
        uses = _phrases(members[self.is_main[members]][:_CLAUSES_READ], clauses)
        if not (uses := uses or _phrases(members[:_CLAUSES_READ], clauses)):
            return []
        phrases = list(uses)
        scores = _fit(phrases, theme, sample, clauses) + _FLUENCY_WORTH * _fluency(phrases, uses)
        scores -= _FRAGMENT_COST * np.array([not any(u.is_whole for u in uses[p]) for p in phrases])
        finalists = np.argsort(-scores, kind="stable")[: min(_FINALISTS, np.isfinite(scores).sum())]
        written = [self._as_written(phrases[at], uses[phrases[at]]) for at in finalists]
        stance = expit(self.judge(written)).clip(max=_PLAIN_STANCE)
        order = np.argsort(-(scores[finalists] + _STANCE_WORTH * stance), kind="stable")
        return [*self._listing(theme, members), *(written[at] for at in order)]

    def _listing(self, theme: Theme, members: np.ndarray) -> list[str]:
        """A heading such as "Bed: hard, small", if the theme is a thing with several faults."""
        members = members[self.is_main[members]][:_CLAUSES_READ]
        places, offsets = gather_ranges(self.clauses.offsets, members)
        words, owners = self.clauses.words[places], members.repeat(np.diff(offsets))

        def written(word: int) -> str:
            uses = [Use(owners[at], places[at], False) for at in np.flatnonzero(words == word)]
            return self._as_written((word,), uses)

        thing = theme.key_words[0]
        opinions = usual_opinions(theme, members, self.clauses, self.sign) if thing in words else []
        listed = ", ".join(written(word).lower() for word in opinions)
        return [f"{written(thing)}: {listed}"] if listed else []

    def _as_written(self, phrase: Phrase, uses: list[Use]) -> str:
        """The commonest spelling, without shouting."""
        # A word that is a pair of characters ends with the next token.
        length = len(phrase) + bool(_PAIR.fullmatch(self.clauses.table.spellings[phrase[-1]]))
        ends = self.clauses.offsets[1:]
        spellings = Counter(
            self.clauses.quote(self.texts, clause, first, min(first + length, ends[clause]))
            for clause, first, _ in uses[:5]
        )
        words = min(spellings, key=lambda s: (s.isupper(), -spellings[s], len(s))).split()
        if len(words) > 2 and all(word[0].isupper() for word in words[:3]):
            words = [word.lower() for word in words]
        text = " ".join(
            w.lower() if w.isupper() and len(w) > _LONGEST_ACRONYM else w for w in words
        )
        text = html.unescape(text).translate(_WITHOUT_BRACKETS)
        return text[:1].upper() + text[1:]


def _phrases(members: np.ndarray, clauses: Clauses) -> dict[Phrase, list[Use]]:
    """Whole clauses, and parts of them that recur. None holds what could be a person's name."""
    table, longest = clauses.table, len(_LENGTH_COSTS) - 1
    uses = defaultdict(list)
    for clause in members.tolist():
        low, high = clauses.offsets[clause : clause + 2].tolist()
        rows, flags = clauses.words[low:high], clauses.flags[low:high]
        is_symbol = ((flags & SYMBOL > 0) | (table.spellings[rows] == "")).tolist()
        is_negated = (flags & NEGATED > 0).tolist()
        is_name, is_stop = table.may_be_name[rows].tolist(), table.is_stop[rows].tolist()
        is_opener = table.is_opener[rows].tolist()
        is_negator, words = [*table.is_negator[rows].tolist(), False], rows.tolist()
        start, stop = 0, high - low
        while start < stop and is_opener[start]:
            start += 1
        while stop > start and is_symbol[stop - 1]:
            stop -= 1
        for first in range(start, stop):
            # A part keeps its negation, and the "will" of "will not".
            opens_negation = is_negator[first + 1] or (is_negator[first] and not is_stop[first - 1])
            is_bad_start = (
                is_negated[first] or is_opener[first] or (is_stop[first] and not opens_negation)
            )
            if first > start and is_bad_start:
                continue
            for last in range(first, min(first + longest, stop)):
                if is_name[last] or is_symbol[last]:
                    break
                is_whole = first == start and last == stop - 1
                if is_whole or (not is_stop[last] and last - first < _LONGEST_FRAGMENT):
                    uses[tuple(words[first : last + 1])].append(Use(clause, low + first, is_whole))
    return {p: own for p, own in uses.items() if len(own) > 1 or own[0].is_whole} or dict(uses)


def _fit(phrases: list[Phrase], theme: Theme, sample: Sample, clauses: Clauses) -> np.ndarray:
    """How much of the theme each phrase says, less what it says that few of its clauses do."""
    table, lengths = clauses.table, np.array([len(phrase) for phrase in phrases])
    padded = np.zeros((len(phrases), lengths.max()), np.int64)
    padded[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(phrases)
    words, spelled = np.unique(padded, return_inverse=True)
    directions = unit_rows(table.vectors[words])
    says = (directions @ unit_rows(table.vectors[theme.key_words]).T / LIKE_WORD - 0.5).clip(0, 1)

    counts = sample.counts[theme.members[:: len(theme.members) // _CLAUSES_READ + 1]]
    used = np.unique(counts.indices)
    alike = unit_rows(table.vectors[used]) @ directions.T > LIKE_WORD
    support = (counts[:, used] @ alike.astype(np.float32) > 0).mean(axis=0)
    worth = _SUPPORT_WORTH * (support.clip(max=_FULL_SUPPORT) - _FAIR_SUPPORT)
    worth = np.where(worth > 0, worth * (1 - table.emptiness[words]), 2 * worth)
    worth -= _VAGUE_COST * table.emptiness[words]
    worth[table.is_stop[words] | table.is_verdict[words] | (words == 0)] = 0
    worth[table.is_first_person[words]] = -_PERSON_COST
    # "Loud and noisy" says one thing twice.
    is_like = (directions @ directions.T > LIKE_WORD)[spelled[:, :, None], spelled[:, None, :]]
    repeats = np.tril(is_like, -1).any(axis=2)

    surplus = (counts @ table.is_negator > 0).mean() - _USUAL_NEGATION
    unlike = np.where(table.is_negator[padded].any(axis=1), -surplus, surplus).clip(min=0)
    is_judgement = table.is_opinion[words] & ~table.is_verdict[words] & (support >= _FAIR_SUPPORT)
    judgement = np.maximum(
        is_judgement | table.is_negator[words] & (surplus > 0), table.is_verdict[words] / 2
    )
    said = says[spelled].max(axis=1) @ theme.shares
    scores: np.ndarray = (
        np.where(said >= _LEAST_SAID, said, -np.inf)
        + np.where(repeats, -np.abs(worth[spelled]), worth[spelled]).sum(axis=1)
        + _JUDGEMENT_WORTH * judgement[spelled].max(axis=1)
        - _NEGATION_COST * unlike
        - _LENGTH_COSTS[lengths]
        - _DANGLING_COST * table.is_stop[padded[np.arange(len(padded)), lengths - 1]]
    )
    return scores


def _fluency(phrases: list[Phrase], uses: dict[Phrase, list[Use]]) -> np.ndarray:
    """From 0 to 1, how usual each phrase's pairs of words are among all of them."""
    seen: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    for phrase, own in uses.items():
        for pair in pairwise(phrase):
            seen[pair].update(use.clause for use in own)
    usual = {pair: log(len(holders)) for pair, holders in seen.items()}
    means = [sum(map(usual.__getitem__, pairwise(p))) / max(len(p) - 1, 1) for p in phrases]
    return np.array(means) / max(*means, 1)

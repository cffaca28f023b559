"""From clusters to themes: join what says the same, nest what says more, drop the rest."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.grouping import NONE, Sample
from sentirule.insights.themes.stances import ASKS
from sentirule.vectors.sentences import unit_rows

_RELATED = 0.48  # cosines of two centres
_SYNONYM = 0.47  # a word further than this from a centre says something that the centre does not
_OWN_POINT = 0.22  # of a cluster's meaning, carried by words that another lacks
_KEY_WORDS = 12
_SHORT_CLAUSE = 6  # tokens
_WORD_DOUBT = 3
_EMPTIEST = 0.5
_FAULT = 0.2  # a cluster's words are this much likelier, in log-odds, to take its stance
_STANDS_ALONE = 0.3  # of the broad theme's size
_PLAINLY_NEW = 4.0  # standard deviations


class Signs(NamedTuple):
    """What tells a theme ("claims take months") from a part of many stories ("the vet")."""

    tightness: float  # the mean cosine to the centre
    leaning: float  # how much likelier its words are than others to take this stance, in log-odds
    outspokenness: float  # the share of clauses that take the stance by their wording alone
    brevity: float  # the share of short clauses
    narration: float  # the share with "I" or "we"


# A logistic regression on 277 model-labelled clusters from 13 files. It gives log-odds.
_SIGN_WEIGHTS, _SIGN_BIAS = Signs(16.8, 8.2, 3.8, 0, -3.8), -14.5
_LEAST_THEME_ODDS = -1.2


@dataclass(eq=False)
class Theme:
    """`members` index the sample. `shares` say how much of the meaning each key word carries."""

    members: np.ndarray
    size: int  # in reviews
    centre: np.ndarray
    key_words: np.ndarray
    shares: np.ndarray
    signs: Signs
    narrower: list["Theme"] = field(default_factory=list)

    @property
    def odds(self) -> float:
        return float(np.dot(self.signs, _SIGN_WEIGHTS)) + _SIGN_BIAS


class Organiser:
    """`is_recent` marks the sample's clauses from the file's newest reviews."""

    def __init__(
        self, clauses: Clauses, stance: int, sample: Sample, is_recent: np.ndarray
    ) -> None:
        self.table, self.sample, self.is_recent = clauses.table, sample, is_recent
        lengths, size = np.diff(clauses.offsets), len(self.table.vectors)
        chances = expit((clauses.odds if stance == ASKS else clauses.own_odds)[:, stance])
        self._outspoken = chances[sample.clauses]
        # In a file of complaints alone, no word could stand out from the mean.
        usual = min(np.average(chances, weights=lengths), 0.4)
        above = np.bincount(clauses.words, (chances - usual).repeat(lengths), size)
        self._leaning = above / (np.bincount(clauses.words, minlength=size) + _WORD_DOUBT)
        # "Room" adds no point to "noisy" in a file where everyone speaks of a room.
        self._point = (1 - self.table.emptiness) * ~(
            self.table.is_common & (self._leaning < _FAULT)
        )
        self._is_short = lengths[sample.clauses] <= _SHORT_CLAUSE
        self._narrates = sample.counts @ self.table.is_first_person > 0

    def organise(self, clusters: np.ndarray, fewest: int) -> list[Theme]:
        """The themes of at least `fewest` reviews, the largest first."""
        numbers = np.unique(clusters[clusters != NONE])
        themes = [self._describe(np.flatnonzero(clusters == number)) for number in numbers]
        themes = [theme for theme in themes if self._emptiness(theme) < _EMPTIEST]
        themes = self._join([theme for theme in themes if theme.odds >= _LEAST_THEME_ODDS])
        return self._nest([theme for theme in themes if theme.size >= fewest])

    def _describe(self, members: np.ndarray) -> Theme:
        sample = self.sample
        directions, counts = sample.directions[members], sample.counts[members]
        centre = unit_rows(sample.weights[members] @ directions)
        words, uses = np.unique(counts.indices, return_counts=True)
        parts = (uses * (self.table.vectors[words] @ centre)).clip(min=1e-9)
        signs = Signs(
            tightness=(directions @ centre).mean(),
            leaning=np.average(self._leaning[words], weights=parts),
            outspokenness=self._outspoken[members].mean(),
            brevity=self._is_short[members].mean(),
            narration=self._narrates[members].mean(),
        )
        best = np.argsort(-parts, kind="stable")[:_KEY_WORDS]
        size = len(np.unique(sample.reviews[members]))
        return Theme(members, size, centre, words[best], parts[best] / parts[best].sum(), signs)

    def _emptiness(self, theme: Theme) -> float:
        return float(theme.shares @ self.table.emptiness[theme.key_words])

    def _says_more(self, theme: Theme, other: Theme) -> bool:
        """As "gasket cracked" does than "cracked", and "rude waiter" does not than "rude staff"."""
        words, points = theme.key_words, other.shares * self._point[other.key_words]
        others = other.key_words[points >= 0.25 * points.max()]
        cosines = unit_rows(self.table.vectors[words]) @ unit_rows(self.table.vectors[others]).T
        is_own = cosines.max(axis=1) < _SYNONYM
        return bool(theme.shares @ (is_own * self._point[words]) > _OWN_POINT)

    def _is_same(self, one: Theme, other: Theme) -> bool:
        more = self._says_more(one, other), self._says_more(other, one)
        if all(more) or not any(more):
            return not any(more)
        # A few clauses with only "staff" or only "rude" are other words for "rude staff".
        precise, loose = (one, other) if more[0] else (other, one)
        return loose.size < precise.size

    def _join(self, themes: list[Theme]) -> list[Theme]:
        """Join the closest two that say the same, until no two do."""
        distinct: set[tuple[Theme, Theme]] = set()
        while len(themes) > 1:
            centres = np.array([theme.centre for theme in themes])
            cosines = np.triu(centres @ centres.T, 1)
            close = np.argwhere(cosines > _RELATED)
            for first, second in close[np.argsort(-cosines[tuple(close.T)], kind="stable")]:
                pair = themes[first], themes[second]
                if pair not in distinct and self._is_same(*pair):
                    joined = self._describe(np.union1d(pair[0].members, pair[1].members))
                    if joined.odds >= _LEAST_THEME_ODDS:
                        themes[first] = joined
                        del themes[second]
                        break
                distinct.add(pair)
            else:
                break
        return themes

    def _nest(self, themes: list[Theme]) -> list[Theme]:
        """Put a small theme inside a larger one to which it only adds a detail."""
        broad: list[Theme] = []
        for theme in sorted(themes, key=lambda theme: -theme.size):
            homes = [
                other
                for other in broad
                if theme.centre @ other.centre > _RELATED
                and theme.size < _STANDS_ALONE * other.size
                and not self._says_more(other, theme)
            ]
            if homes and not self.is_new(theme):
                max(homes, key=lambda home: theme.centre @ home.centre).narrower.append(theme)
            else:
                broad.append(theme)
        return broad

    def is_new(self, theme: Theme) -> bool:
        """Whether far more of its clauses are recent than of the others."""
        expected = self.is_recent.mean() * len(theme.members)
        return bool(
            self.is_recent[theme.members].sum() > expected + _PLAINLY_NEW * expected**0.5 + 1
        )

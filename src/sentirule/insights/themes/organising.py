"""From clusters to themes: join what says the same, nest what says more, drop the rest."""

from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.grouping import NONE, Sample
from sentirule.vectors.sentences import unit_rows

_SAME_HEAD = 0.65
_RELATED, _ALIKE, _NEARLY_THE_SAME = 0.48, 0.55, 0.77  # cosines of two centres
# Cosines of two words. Related faults are mostly one ("slow", "wait"), and related things are not.
_SAME_FAULT, _SAME_THING = 0.45, 0.58
_OWN_ALIKE = 0.42  # the same, for what each says that the other does not
_LOOSEST = 0.66  # mean cosine to the centre
_PLAIN = 0.2  # of a cluster's meaning, in opinion words
_LEAST_POINT = 0.4  # of a cluster's meaning
_OWN_POINT = 0.22  # of a cluster's meaning, carried by words that another lacks
_KEY_WORDS, _MAIN_WORD = 12, 0.18  # the second is a share of the weightiest one's part
_SHORT_CLAUSE = 6  # tokens
_WORD_DOUBT = 3
_FAULT = 0.18  # the leaning of a word that names what is wrong
_TIGHT_ENOUGH = 0.85
_EMPTIEST = 0.5
_STANDS_ALONE = 0.3  # of the broad theme's size
_KIN = 0.44
_MOST_INSIDE = 0.8  # of its size, so that its name stays true of most
_MINOR = 0.03  # of the reviews that take the stance
_SURE_ALONE = 2.0  # log-odds
_ALWAYS_WITH = 0.8  # of a cluster's reviews
_PLAINLY_NEW = 4.0  # standard deviations


class Signs(NamedTuple):
    """What tells a theme ("claims take months") from a part of many stories ("I called")."""

    tightness: float  # the mean cosine to the centre
    sureness: float  # how much likelier than the sample's its clauses are to take the stance
    opinion: float  # the share of its meaning that is in opinion words
    point: float  # the share that is neither vague nor the subject of every review
    brevity: float  # the share of short clauses
    narration: float  # the share of its meaning that is what any customer does


# A logistic regression on 387 model-labelled clusters from 18 files. It gives log-odds.
_SIGN_WEIGHTS, _SIGN_BIAS = Signs(13.4, 14.2, 6.0, 1.6, 2.8, -5.8), -12.75
# A large cluster would head the report, so it must be surer: shares of the sample, and least odds.
_SIZES, _LEAST_THEME_ODDS = (0.007, 0.025), (-2.2, -0.4)


@dataclass(eq=False)
class Theme:
    """`members` index the sample. `shares` say how much of the meaning each key word carries."""

    members: np.ndarray
    reviews: np.ndarray
    centre: np.ndarray
    key_words: np.ndarray
    shares: np.ndarray
    signs: Signs
    narrower: list["Theme"] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.reviews)

    @property
    def odds(self) -> float:
        return float(np.dot(self.signs, _SIGN_WEIGHTS)) + _SIGN_BIAS


class Organiser:
    """`chances` has each clause's probability of the stance.

    `is_recent` marks the sample's clauses from the file's newest reviews.
    """

    def __init__(
        self, clauses: Clauses, chances: np.ndarray, sample: Sample, is_recent: np.ndarray
    ) -> None:
        self.table, self.sample, self.is_recent = clauses.table, sample, is_recent
        lengths, size = clauses.lengths, len(self.table.vectors)
        # In a file of complaints alone, no word could stand out from the mean.
        usual = min(np.average(chances, weights=lengths), 0.4)
        above = np.bincount(clauses.words, (chances - usual).repeat(lengths), size)
        self._leaning = above / (np.bincount(clauses.words, minlength=size) + _WORD_DOUBT)
        # "Room" adds no point to "noisy" in a file where everyone speaks of a room.
        self._point = (1 - self.table.emptiness) * ~(
            self.table.is_common & (self._leaning < _FAULT) & ~self.table.is_opinion
        )
        self._may_be_fault = self.table.is_opinion | ~self.table.is_opinion.any()
        self._is_short = lengths[sample.clauses] <= _SHORT_CLAUSE

    def organise(self, clusters: np.ndarray, fewest: int) -> list[Theme]:
        """The themes of at least `fewest` reviews, the largest first."""
        numbers = np.unique(clusters[clusters != NONE])
        themes = [self._describe(np.flatnonzero(clusters == number)) for number in numbers]
        themes = self._join(list(filter(self._is_theme, themes)))
        themes = [t for t in themes if t.size >= fewest and not self._is_leftover(t, themes)]
        return self._nest(_without_asides(themes))

    def _describe(self, members: np.ndarray) -> Theme:
        sample, table = self.sample, self.table
        directions, counts = sample.directions[members], sample.counts[members]
        centre = unit_rows(sample.weights[members] @ directions)
        words, uses = np.unique(counts.indices, return_counts=True)
        parts = (uses * (table.vectors[words] @ centre)).clip(min=1e-9)
        parts /= parts.sum()
        signs = Signs(
            tightness=min((directions @ centre).mean(), _TIGHT_ENOUGH),
            sureness=sample.weights[members].mean() - sample.weights.mean(),
            opinion=parts @ table.is_opinion[words],
            point=parts @ self._point[words],
            brevity=self._is_short[members].mean(),
            narration=parts @ table.is_narration[words] * (counts @ table.is_negator == 0).mean(),
        )
        best = np.argsort(-parts, kind="stable")[:_KEY_WORDS]
        reviews = np.unique(sample.reviews[members])
        return Theme(members, reviews, centre, words[best], parts[best] / parts[best].sum(), signs)

    def _is_theme(self, theme: Theme) -> bool:
        emptiness = theme.shares @ self.table.emptiness[theme.key_words]
        least = np.interp(len(theme.members) / len(self.is_recent), _SIZES, _LEAST_THEME_ODDS)
        return bool(emptiness < _EMPTIEST and theme.odds >= least)

    def _main_words(self, theme: Theme) -> np.ndarray:
        parts = theme.shares * self._point[theme.key_words]
        return theme.key_words[parts >= _MAIN_WORD * parts.max()]

    def _are_alike(self, words: np.ndarray, others: np.ndarray) -> np.ndarray:
        vectors = self.table.vectors
        judges = self.table.is_opinion[words][:, None] | self.table.is_opinion[others]
        least = np.where(judges, _SAME_FAULT, _SAME_THING)
        return unit_rows(vectors[words]) @ unit_rows(vectors[others]).T >= least

    def _own_point(self, theme: Theme, other: Theme) -> np.ndarray | None:
        """What one says and the other does not, if that is much: "gasket" in "gasket cracked"."""
        words = theme.key_words
        is_own = ~self._are_alike(words, self._main_words(other)).any(axis=1)
        parts = theme.shares * self._point[words] * is_own
        if parts.sum() <= _OWN_POINT:
            return None
        return unit_rows(parts @ unit_rows(self.table.vectors[words]))

    def _share_thing_and_fault(self, one: Theme, other: Theme) -> bool:
        words = self._main_words(one)
        shared = words[self._are_alike(words, self._main_words(other)).any(axis=1)]
        return not self._are_alike(shared[self._may_be_fault[shared]], shared).all()

    def _has_point(self, theme: Theme) -> bool:
        """A theme such as "the food was bad" has none. It is near to everything but says little."""
        return bool(theme.signs.point > _LEAST_POINT)

    def _is_same(self, one: Theme, other: Theme) -> bool:
        if not (self._has_point(one) and self._has_point(other)):
            heads = unit_rows(self.table.vectors[[one.key_words[0], other.key_words[0]]])
            is_plain = [self._own_point(*pair) is None for pair in ((one, other), (other, one))]
            return bool(heads[0] @ heads[1] > _SAME_HEAD and all(is_plain))
        if one.centre @ other.centre > _NEARLY_THE_SAME or self._share_thing_and_fault(one, other):
            return True
        first, second = self._own_point(one, other), self._own_point(other, one)
        if first is not None and second is not None:  # "freezes" and "hangs", but not two parts
            return bool(
                one.centre @ other.centre > _ALIKE
                and first @ second > _OWN_ALIKE
                and self.table.is_opinion[[one.key_words[0], other.key_words[0]]].any()
            )
        if first is None and second is None:
            return True
        # A few clauses with only "staff" or only "rude" are other words for "rude staff".
        precise, loose = (other, one) if first is None else (one, other)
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
                    if joined.signs.tightness > _LOOSEST:
                        themes[first] = joined
                        del themes[second]
                        break
                distinct.add(pair)
            else:
                break
        return themes

    def _is_leftover(self, theme: Theme, themes: list[Theme]) -> bool:
        """As the remarks on "the room" are, once "small rooms" has taken its own."""
        return (theme.odds < _SURE_ALONE and theme.signs.opinion < _PLAIN) and any(
            other.centre @ theme.centre > _RELATED
            and other.odds > _SURE_ALONE
            and other.size > _STANDS_ALONE * theme.size
            and self._are_alike(theme.key_words[:1], other.key_words[1:3]).any()
            for other in themes
        )

    def _nest(self, themes: list[Theme]) -> list[Theme]:
        """Put a small theme inside a larger one, if it only adds a detail or is close kin."""
        broad: list[Theme] = []
        n_reviews = len(np.unique(self.sample.reviews))

        def has_room(home: Theme, theme: Theme) -> bool:
            inside = theme.size + sum(narrow.size for narrow in home.narrower)
            if theme.centre @ home.centre < _KIN or inside > _MOST_INSIDE * home.size:
                return False
            is_detail = (
                theme.size < _STANDS_ALONE * home.size and self._own_point(home, theme) is None
            )
            return self._has_point(home) and (is_detail or theme.size < _MINOR * n_reviews)

        for theme in sorted(themes, key=lambda theme: -theme.size):
            homes = [home for home in broad if has_room(home, theme)]
            if homes and not self.is_new(theme):
                max(homes, key=lambda home: theme.centre @ home.centre).narrower.append(theme)
            else:
                broad.append(theme)
        return broad

    def is_new(self, theme: Theme) -> bool:
        """Whether far more of its clauses are recent than of the others."""
        expected = self.is_recent.mean() * len(theme.members)
        surplus = self.is_recent[theme.members].sum() - expected
        return bool(surplus > _PLAINLY_NEW * expected**0.5 + 1)


def _without_asides(themes: list[Theme]) -> list[Theme]:
    """Leave out "when I open it", if it hardly comes without the plainer "it crashes"."""
    if not themes:
        return []
    sizes, reviews = [theme.size for theme in themes], np.concatenate([t.reviews for t in themes])
    holds = sparse.csr_array((np.ones(len(reviews)), reviews, np.cumsum([0, *sizes])))
    is_plain = np.array([theme.signs.opinion >= _PLAIN for theme in themes])
    shared = (holds @ holds.T).toarray()[:, is_plain].max(axis=1, initial=0) / sizes
    return list(compress(themes, is_plain | (shared <= _ALWAYS_WITH)))

"""Whether a clause complains, praises or asks for something.

No one judge is reliable on a few words, so their log-odds are added: the sentiment model's, the
aspect model's, the review's stars, and what the rest of the file teaches about the clause's words.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit, logit

from sentirule.aspects.model import AspectModel
from sentirule.insights.polarity import sides
from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.topics import PRAISE, PROBLEM, REQUEST
from sentirule.rules.model import RuleModel
from sentirule.scoring.verdicts import softmax
from sentirule.text.flags import NEGATED
from sentirule.text.ragged import gather_ranges

COMPLAINS, PRAISES, ASKS = range(3)  # columns of the log-odds
STANCE_OF_KIND = {PROBLEM: COMPLAINS, PRAISE: PRAISES, REQUEST: ASKS}
_SLANTS = ("complaint", "praise", "request")
_SIGNS = np.array([-1, 1], np.float32)
_SUREST = 5.0  # no one model's log-odds count for more
_ASPECT_SHARE = 0.6  # of the two models' say
# In log-odds. The stars are about something, so the fewer clauses a review has, the more they say
# of each. A long one is mostly a story, whose steps the models take for more than they are.
_STARS_OF_ONE_CLAUSE, _STORY = 4.5, 1.5
_STARS_AGAINST = 0.5  # a complaint in a pleased review, and praise in an angry one
_WITHOUT_STARS = 0.2  # the model's reading of the whole review, as a share of what stars say
_TAUGHT, _FIRST_PERSON, _SLANT, _REQUEST = 4.0, -0.8, 5.0, 3.0
_DENIAL, _ONLY_THE_PLEASED = 4.0, (0.4, 0.9)  # in full from the second mean mood
_WORD_DOUBT = 5  # uses of a word before they count for half


def by_polarity(chances: np.ndarray, model: RuleModel | AspectModel) -> np.ndarray:
    """From a model's classes to negative, neutral and positive."""
    grouped: np.ndarray = chances @ (np.array(sides(model))[:, None] == np.arange(-1, 2))
    return grouped.astype(np.float32)


def wording_odds(
    by_rules: np.ndarray | None, by_aspect: np.ndarray | None, size: int
) -> np.ndarray:
    """The log-odds of complaint and of praise, from whichever models gave their polarities."""
    judges = [(by_rules, 1 - _ASPECT_SHARE), (by_aspect, _ASPECT_SHARE)]
    odds, say = np.zeros((size, 2), np.float32), 0.0
    for chances, share in judges:
        if chances is not None:
            odds += share * logit(chances[:, ::2].clip(0, 1)).clip(-_SUREST, _SUREST)
            say += share
    return odds / (say or 1)


def judge_texts(texts: list[str], model: RuleModel | None, stance: int) -> np.ndarray:
    """The log-odds that each text takes a stance, by the sentiment model alone."""
    if stance == ASKS or not model:
        return np.zeros(len(texts))
    chances = by_polarity(softmax(model.judge(texts).scores), model)
    return wording_odds(chances, None, len(texts))[:, stance]


def moods(reviews: pl.DataFrame) -> np.ndarray:
    """How pleased each review is, from -1 to 1."""
    mood = pl.coalesce((pl.col("stars") - 3) / 2, _WITHOUT_STARS * pl.col("lean"))
    return reviews.select(mood.cast(pl.Float32)).to_series().to_numpy()


def rating_odds(reviews: pl.DataFrame, owners: np.ndarray) -> np.ndarray:
    """What its review's stars add for each clause. `owners` has each one's row of `reviews`."""
    agrees = moods(reviews)[:, None] * _SIGNS
    n_clauses = np.bincount(owners, minlength=len(reviews)).clip(min=1)
    say = (_STARS_OF_ONE_CLAUSE / np.sqrt(n_clauses, dtype=np.float32) - _STORY).clip(min=-0.5)
    return (agrees * np.where(agrees > 0, say[:, None], _STARS_AGAINST))[owners]


@dataclass
class Lessons:
    """For each word, plain and negated: what its other uses add to the log-odds of complaint and
    of praise."""

    word_odds: np.ndarray

    @classmethod
    def from_clauses(cls, clauses: Clauses, odds: np.ndarray, moods: np.ndarray) -> "Lessons":
        """`moods` runs from -1 to 1, for the review of each clause."""
        uses, chances = _uses(clauses, np.arange(len(clauses))).T, expit(odds)
        usual, counts = clauses.lengths @ chances / max(len(clauses.words), 1), uses.sum(axis=1)
        word_odds = _TAUGHT * (uses @ (chances - usual)) / (counts + _WORD_DOUBT)[:, None]
        # Models misread denials. If only the pleased say "no charges", of a word that otherwise
        # complains, then that is no complaint.
        plain, negated = word_odds[::2, COMPLAINS], word_odds[1::2, COMPLAINS]
        pleasure = (uses @ moods / (counts + 0.5))[1::2]
        denial = np.interp(pleasure, _ONLY_THE_PLEASED, (0, 1)) * (plain > 0)
        negated -= denial * (negated + _DENIAL)
        return cls(word_odds.astype(np.float32))

    def odds(self, clauses: Clauses, which: np.ndarray) -> np.ndarray:
        uses = _uses(clauses, which)
        uses.data = clauses.table.substance[uses.indices // 2] + np.float32(1e-4)
        taught: np.ndarray = uses @ self.word_odds / uses.sum(axis=1)[:, None]
        is_personal = clauses.counts[which] @ clauses.table.is_first_person > 0
        return taught + _FIRST_PERSON * is_personal[:, None]


def _uses(clauses: Clauses, which: np.ndarray) -> sparse.csr_array:
    places, offsets = gather_ranges(clauses.offsets, which)
    codes = clauses.words[places] << 1 | clauses.flags[places] & NEGATED
    shape = len(which), 2 * len(clauses.table.vectors)
    return sparse.csr_array((np.ones(len(codes), np.float32), codes, offsets), shape)


def with_questions(polar_odds: np.ndarray, asks: np.ndarray, slants: pl.Series) -> np.ndarray:
    """All three stances. Under "cons", a bare "breakfast" complains, and little praises."""
    asked = np.column_stack([slants.eq_missing(slant) for slant in _SLANTS]).astype(np.float32)
    asked[asks & asked.any(axis=1)] = np.arange(3) == ASKS  # "please add" is only a request
    asked[:, :ASKS] -= asked[:, [PRAISES, COMPLAINS]] + asked[:, ASKS:]
    odds = np.column_stack([polar_odds, np.where(asks, _REQUEST, -_REQUEST)]) + _SLANT * asked
    return odds.astype(np.float32)

"""Whether a clause complains, praises or asks for something.

No one judge is reliable on a few words, so their log-odds are added: the sentiment model's, the
aspect model's, the review's stars, and what the rest of the file teaches about the clause's words.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit

from sentirule.aspects.model import AspectModel
from sentirule.insights.polarity import sides
from sentirule.insights.topics import PRAISE, PROBLEM, REQUEST
from sentirule.rules.model import RuleModel
from sentirule.rules.patterns import token_codes
from sentirule.scoring.verdicts import softmax
from sentirule.text.buffers import Column
from sentirule.text.flags import CONCEDED
from sentirule.text.tokens import Tokens

COMPLAINS, PRAISES, ASKS = range(3)  # columns of the log-odds
STANCE_OF_KIND = {PROBLEM: COMPLAINS, PRAISE: PRAISES, REQUEST: ASKS}
_SLANTS = ("complaint", "praise", "request")
_SIGNS = np.array([-1, 1], np.float32)
_SUREST = 5.0  # no one judge's log-odds count for more
_ASPECT_SHARE = 0.6  # of the two models' say
_STARS_ALONE = 2.8
_STARS, _LEAN, _TAUGHT, _NARRATION, _SLANT, _REQUEST = 0.8, 0.6, 4.0, 0.8, 5.0, 3.0
_WORD_DOUBT = 4  # uses of a word before they count for half


def _log_odds(chances: np.ndarray, model: RuleModel | AspectModel) -> np.ndarray:
    polar = (chances @ (np.array(sides(model))[:, None] == _SIGNS)).clip(1e-6, 1 - 1e-6)
    return np.log(polar / (1 - polar)).clip(-_SUREST, _SUREST).astype(np.float32)


def judge_texts(texts: list[str], model: RuleModel | None, stance: int) -> np.ndarray:
    """The log-odds that each text takes a stance, by the sentiment model alone."""
    if stance == ASKS or not model:
        return np.zeros(len(texts))
    return _log_odds(softmax(model.judge(texts).scores), model)[:, stance]


def judge_wording(
    tokens: Tokens,
    clauses: Tokens,
    weights: np.ndarray,
    texts: Column,
    model: RuleModel | None,
    aspect_model: AspectModel | None,
) -> np.ndarray:
    """The log-odds that each clause complains and that it praises, from the text alone.

    The aspect model judges the clause's token of the greatest weight, within its sentence.
    """
    odds = np.zeros((len(clauses), 2), np.float32)
    if model and len(clauses):
        # What is conceded counts little towards a whole review, but is no less a complaint.
        alone = replace(clauses, flags=clauses.flags & ~np.uint8(CONCEDED))
        odds = _log_odds(softmax(model.judge_tokens(alone).scores), model)
    if aspect_model and len(clauses):
        largest = np.maximum.reduceat(weights, clauses.offsets[:-1])
        places = np.flatnonzero(weights == largest.repeat(np.diff(clauses.offsets)))
        places = places[places.searchsorted(clauses.offsets[:-1])]
        chances = aspect_model.judge_spans(tokens, places, places + 1, texts)
        odds += (_ASPECT_SHARE if model else 1) * (_log_odds(chances, aspect_model) - odds)
    return odds


def weigh_stances(
    own_odds: np.ndarray,
    clauses: Tokens,
    weights: np.ndarray,
    is_first_person: np.ndarray,
    asking: np.ndarray,
    reviews: pl.DataFrame,
    owners: np.ndarray,
) -> np.ndarray:
    """The log-odds of all three stances. `asking` has the places of phrases that ask."""
    mood = reviews.select(pl.coalesce((pl.col("stars") - 3) / 2, _LEAN * pl.col("lean")))
    agrees = mood.to_numpy().astype(np.float32)[owners] * _SIGNS
    # The stars are about something, so the fewer clauses there are, the likelier each is the one.
    say = np.maximum(_STARS_ALONE / np.sqrt(np.bincount(owners, minlength=1)), _STARS)[owners]
    odds = np.full((len(clauses), 3), -_REQUEST, np.float32)
    odds[:, :ASKS] = own_odds + agrees * np.where(agrees > 0, say[:, None], _STARS)
    if len(clauses):
        for stance in (COMPLAINS, PRAISES):
            odds[:, stance] += _TAUGHT * _taught(expit(odds[:, stance]), clauses, weights)
        narrates = np.logical_or.reduceat(is_first_person, clauses.offsets[:-1])
        odds[narrates, :ASKS] -= _NARRATION
    odds[clauses.offsets.searchsorted(asking, side="right") - 1, ASKS] = _REQUEST
    # Under "cons", a bare "breakfast" is a complaint, and hardly anything is praise.
    asked = np.column_stack([reviews["slant"].eq_missing(slant) for slant in _SLANTS])
    asked = asked.astype(np.float32)
    asked[:, :ASKS] -= asked[:, [PRAISES, COMPLAINS]] + asked[:, ASKS:]
    return odds + _SLANT * asked[owners]


def _taught(chances: np.ndarray, clauses: Tokens, weights: np.ndarray) -> np.ndarray:
    """How much likelier than usual the other uses of each clause's words are to take a stance."""
    lengths, codes, firsts = np.diff(clauses.offsets), token_codes(clauses), clauses.offsets[:-1]
    above = chances - np.average(chances, weights=lengths).astype(np.float32)
    per_use = (1 / (np.bincount(codes) + _WORD_DOUBT)).astype(np.float32)
    means = np.bincount(codes, above.repeat(lengths)).astype(np.float32) * per_use
    with_own, own_part = (np.add.reduceat(v[codes] * weights, firsts) for v in (means, per_use))
    return (with_own - own_part * above) / np.add.reduceat(weights, firsts)

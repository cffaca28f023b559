"""Reviews whose text says the opposite of their stars."""

import numpy as np
import polars as pl

from sentirule.insights.screening import polar_by_stars
from sentirule.scoring.folds import deal_folds

_LEAST_OF_A_SIDE = 10
_BYTES_OF_A_SIDE = 250_000
_SUSPECT, _SURE = 0.5, 0.9
_SURE_OF_MILD_STARS = 0.99  # people often give four stars and list only what cost the fifth


def find_contradictions(
    reviews: pl.DataFrame, with_problem: pl.Series, language: str | None, seed: int
) -> pl.DataFrame:
    """Reviews whose text plainly says the opposite of their stars, surest first.

    The sentiment model must think so. Given a `language` and enough to learn from, so must a model
    learned from the other half of this file. Neither has seen the review's own stars. Low stars
    are no surprise in the rows `with_problem`, however kind their words.
    """
    rated = polar_by_stars(reviews)
    positive = (rated["polarity"] == "positive").to_numpy()
    against = np.where(positive, -1, 1) * rated["lean"].to_numpy()
    confidence, suspects = (1 + against) / 2, against > _SUSPECT
    suspects &= positive | ~rated["row"].is_in(with_problem.implode()).to_numpy()
    if language and suspects.any():
        from sentirule.classifiers.rule_trainer import RuleTrainer

        halves = deal_folds(rated["text"].hash().to_numpy(), positive, 2, seed)
        sizes = rated["text"].str.len_bytes().to_numpy().astype(np.int64)
        for half in (0, 1):
            tested = np.flatnonzero(suspects & (halves == half))
            others = np.random.default_rng(seed).permutation(np.flatnonzero(halves != half))
            sides = [others[positive[others] == side] for side in (False, True)]
            sides = [rows[sizes[rows].cumsum() - sizes[rows] < _BYTES_OF_A_SIDE] for rows in sides]
            if len(tested) and min(map(len, sides)) >= _LEAST_OF_A_SIDE:
                training = np.concatenate(sides)
                trainer = RuleTrainer(
                    language, extend=False, class_weight="balanced", random_state=seed
                )
                trainer.fit(rated["text"].gather(training), positive[training].astype(int))
                chances = trainer.model_.predict_proba(rated["text"].gather(tested))
                confidence[tested] = np.where(positive[tested], chances[:, 0], chances[:, 1])
    is_mild = rated["stars"].is_between(2, 4).to_numpy()
    return (
        rated.select("row", "stars", "sentiment", confidence=pl.Series(confidence))
        .filter(suspects & (confidence >= np.where(is_mild, _SURE_OF_MILD_STARS, _SURE)))
        .sort("confidence", "row", descending=[True, False])
    )

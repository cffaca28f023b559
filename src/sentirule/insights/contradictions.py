"""Reviews whose text says the opposite of their stars."""

import numpy as np
import polars as pl

from sentirule.insights.screening import polar_by_stars

_LEAST_OF_A_SIDE = 20
_TRAINING_CHARACTERS = 600_000
_SURE = 0.9


def find_contradictions(
    reviews: pl.DataFrame, with_problem: pl.Series, language: str | None, seed: int
) -> pl.DataFrame:
    """Reviews whose text plainly says the opposite of their stars, surest first.

    The sentiment model must think so, and so must a model learned from the other half of this
    file, if there is enough to learn from and a `language` is given. Neither has seen the
    review's own stars. Low stars are no surprise
    in the rows `with_problem`, however kind their words.
    """
    rated = polar_by_stars(reviews)
    rated = rated[np.random.default_rng(seed).permutation(len(rated))]
    positive = (rated["polarity"] == "positive").to_numpy()
    against = np.where(positive, -1, 1) * rated["lean"].to_numpy()
    confidence, suspects = (1 + against) / 2, against > 0.5
    suspects &= positive | ~rated["row"].is_in(with_problem.implode()).to_numpy()
    if language and min(positive.sum(), (~positive).sum()) >= _LEAST_OF_A_SIDE and suspects.any():
        from sentirule.classifiers.rule_trainer import RuleTrainer

        # Equal texts share a fold, and each side is dealt evenly.
        dealt = rated.select(
            pl.col("text").hash(), half=pl.int_range(pl.len()).over("polarity") % 2
        )
        halves = dealt.select(pl.col("half").first().over("text")).to_series().to_numpy()
        sizes = rated["text"].str.len_bytes().to_numpy()
        for half in (0, 1):
            tested, training = np.flatnonzero(suspects & (halves == half)), halves != half
            training &= np.cumsum(sizes * training, dtype=np.int64) <= _TRAINING_CHARACTERS
            if len(tested) and 0 < positive[training].sum() < training.sum():
                trainer = RuleTrainer(
                    language, extend=False, class_weight="balanced", random_state=seed
                )
                trainer.fit(rated["text"].filter(training), positive[training].astype(int))
                chances = trainer.model_.predict_proba(rated["text"].gather(tested))
                confidence[tested] = np.where(positive[tested], chances[:, 0], chances[:, 1])
    return (
        rated.select("row", "stars", "sentiment", confidence=pl.Series(confidence))
        .filter(suspects & (confidence >= _SURE))
        .sort("confidence", "row", descending=[True, False])
    )

"""The model that reads a file's texts: built in, the user's, or learned from the file's stars."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from sentirule.errors import InputError
from sentirule.insights.polarity import POLARITIES, polarity_of_stars, sides
from sentirule.loading import LANGUAGES, load
from sentirule.scoring.folds import deal_folds, text_groups
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import Verdicts, softmax
from sentirule.text.detection import settle_language

if TYPE_CHECKING:
    from sentirule.aspects.model import AspectModel

Location = str | os.PathLike[str]
BUILT_IN, GIVEN, LEARNED = "built-in", "given", "learned from the stars"
_FOLDS = 3
_LEAST_OF_A_SIDE = 15
_TRAINING_BYTES = 6_000_000


@dataclass(frozen=True)
class Sentiment:
    """`language` is the file's main one, and `origin` says where the `model` came from."""

    language: str
    model: ScoringModel
    origin: str

    def read(self, texts: pl.Series) -> pl.DataFrame:
        return _reading(self.model.judge(texts), self.model, self.language)


def read_sentiment(
    rows: pl.DataFrame, language: str, model: object, overrides: Location | None, seed: int
) -> tuple[Sentiment, pl.DataFrame]:
    """The model, and each row's `status`, `language`, `sentiment` and `lean` (from -1 to 1)."""
    code = settle_language(language, rows["text"]).code
    if model is None and code not in LANGUAGES:
        return _learn(rows, code, seed)
    if overrides:
        if not isinstance(model, str | os.PathLike | None):
            raise InputError("Overrides correct a named or saved model. Give its name or path.")
        chosen = load(model or code, overrides)
    else:
        chosen = _opened(model or code)
    if not isinstance(chosen, ScoringModel):
        raise InputError(_SWAPPED)
    _check_language(chosen, code, "--model")
    sentiment = Sentiment(code, chosen, BUILT_IN if model is None else GIVEN)
    return sentiment, sentiment.read(rows["text"])


_SWAPPED = (
    "--model takes a model of whole texts, and --aspect-model one from "
    "`sentirule aspects train`. Check that they are not swapped."
)


def open_aspect_model(model: object, language: str) -> "AspectModel":
    from sentirule.aspects.model import AspectModel

    opened = _opened(model)
    if not isinstance(opened, AspectModel):
        raise InputError(_SWAPPED)
    _check_language(opened, language, "--aspect-model")
    return opened


def _opened(model: object) -> object:
    return load(model) if isinstance(model, str | os.PathLike) else getattr(model, "model_", model)


def _check_language(model: object, language: str, option: str) -> None:
    own = getattr(getattr(model, "language", None), "code", None)
    if own in LANGUAGES and own != language:
        raise InputError(
            f"{option} is for the language {own!r}, and the reviews are read as {language!r}. "
            "Leave it out, or set --language."
        )


def _reading(verdicts: Verdicts, model: ScoringModel, language: str) -> pl.DataFrame:
    chances, signs = softmax(verdicts.scores), np.array(sides(model))
    by_side = chances @ (signs[:, None] == np.arange(-1, 2))
    names = pl.Series(POLARITIES.categories, dtype=POLARITIES)
    return pl.DataFrame({"status": verdicts.status, "lean": chances @ signs}).with_columns(
        sentiment=names.gather(by_side.argmax(axis=1)), language=pl.lit(language)
    )


def _learn(rows: pl.DataFrame, language: str, seed: int) -> tuple[Sentiment, pl.DataFrame]:
    """Each row is read by a model that has seen neither it nor a copy of its text."""
    from sentirule.classifiers.rule_trainer import RuleTrainer

    rows = rows.select("row", "text", "set_aside", polarity=polarity_of_stars(pl.col("stars")))
    labels = rows["polarity"].to_physical().fill_null(1).to_numpy()
    rows = rows.with_columns(fold=deal_folds(text_groups(rows["text"]), labels, _FOLDS, seed))
    examples = rows.filter(
        pl.col("polarity") != "neutral", pl.col("set_aside").is_null(), pl.col("text") != ""
    ).sample(fraction=1, shuffle=True, seed=seed)
    counts = [(examples["polarity"] == side).sum() for side in ("negative", "positive")]
    if min(counts) < _LEAST_OF_A_SIDE:
        has = f"{counts[0]:,} low and {counts[1]:,} high ones" if sum(counts) else "none"
        raise InputError(
            f"The reviews' language has no built-in model ({', '.join(LANGUAGES)} have), so the "
            f"report needs ratings to learn from: at least {_LEAST_OF_A_SIDE} low and "
            f"{_LEAST_OF_A_SIDE} high ones, where this file has {has}. Name their column with "
            "--rating, or pass a model from `sentirule train` with -m MODEL."
        )
    size = pl.col("text").str.len_bytes().cast(pl.Int64)
    examples = examples.filter(size.cum_sum().over("polarity") - size < _TRAINING_BYTES / 2)
    models, readings = [], []
    for fold in range(_FOLDS):
        training, tested = examples.filter(pl.col("fold") != fold), rows.filter(fold=fold)
        trainer = RuleTrainer(language, prior=None, class_weight="balanced", random_state=seed)
        models.append(trainer.fit(training["text"], training["polarity"].cast(pl.String)).model_)
        reading = _reading(models[-1].judge(tested["text"]), models[-1], language)
        readings.append(reading.with_columns(tested["row"]))
    return Sentiment(language, models[0], LEARNED), pl.concat(readings).sort("row").drop("row")

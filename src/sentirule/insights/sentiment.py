"""The model that reads a file's texts: built in, the user's, or learned from the file's stars."""

import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from sentirule.errors import InputError
from sentirule.insights.polarity import POLARITIES, polarity_of_stars, sides
from sentirule.io.folders import Location
from sentirule.loading import AUTO, LANGUAGES, load
from sentirule.multilingual import LanguageVerdicts, MultilingualModel
from sentirule.scoring.folds import deal_folds, text_groups
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import EMPTY, softmax
from sentirule.text.detection import OTHER, SAMPLE_ROWS, row_codes, settle_language

if TYPE_CHECKING:
    from sentirule.aspects.model import AspectModel

BUILT_IN, GIVEN, LEARNED = "built-in", "given", "learned from the stars"
_FOLDS = 3
_LEAST_OF_A_SIDE = 15
_TRAINING_BYTES = 6_000_000
_ROWS_AT_ONCE = 20_000
_FAIR_SHARE = 0.1
_SWAPPED = (
    "--model takes a model of whole texts, and --aspect-model one from "
    "`sentirule aspects train`. Check that they are not swapped."
)


@dataclass(frozen=True)
class Sentiment:
    """`language` is the file's main one, and `origin` says where the `model` came from."""

    language: str
    model: ScoringModel
    origin: str

    def read(self, texts: pl.Series) -> pl.DataFrame:
        """Each text's `status`, `language`, `sentiment` and `lean` (from -1 to 1)."""
        # Scoring copies the texts, so a large file goes in parts.
        starts = range(0, max(len(texts), 1), _ROWS_AT_ONCE)
        return pl.concat(self._read_part(texts.slice(at, _ROWS_AT_ONCE)) for at in starts)

    def _read_part(self, texts: pl.Series) -> pl.DataFrame:
        verdicts, signs = self.model.judge(texts), np.array(sides(self.model))
        chances = softmax(verdicts.scores)
        by_side = chances @ (signs[:, None] == np.arange(-1, 2))
        languages = pl.lit(self.language)
        if isinstance(verdicts, LanguageVerdicts):
            languages = pl.lit(pl.Series(row_codes().tolist()).gather(verdicts.places))
        return pl.DataFrame({"status": verdicts.status, "lean": chances @ signs}).with_columns(
            sentiment=pl.Series(POLARITIES.categories, dtype=POLARITIES).gather(by_side.argmax(1)),
            language=languages,
        )


def read_sentiment(
    rows: pl.DataFrame,
    language: str,
    model: object,
    overrides: Location | None,
    preferred: str | None,
    seed: int,
) -> tuple[Sentiment, pl.DataFrame]:
    """The model, and its reading of each row.

    In a mixed file, the `preferred` language is the main one if a fair share of texts are in it.
    """
    model = model or AUTO
    if isinstance(model, str | os.PathLike):
        model = load(model, overrides)
    elif overrides:
        raise InputError("Overrides correct a named or saved model. Give its name or path.")
    chosen = _opened(model)
    if not isinstance(chosen, ScoringModel):
        raise InputError(_SWAPPED)
    texts = rows["text"].sample(min(len(rows), SAMPLE_ROWS), seed=0)
    code = settle_language(language, texts).code
    if not isinstance(chosen, MultilingualModel):
        _check_language(chosen, code, "--model")
        sentiment = Sentiment(code, chosen, GIVEN)
        return sentiment, sentiment.read(rows["text"])

    chosen = chosen.for_texts(texts) if language == AUTO else replace(chosen, only=code)
    if code not in LANGUAGES:
        examples = _examples(rows)
        if _can_learn(examples) and not overrides:
            return _learn(rows, examples, code, seed)
        if not chosen.mix or chosen.mix.lacks_models or not chosen.mix.main:
            raise InputError(_what_is_missing(examples))
    sentiment = Sentiment(code, chosen, BUILT_IN)
    reading = sentiment.read(rows["text"])
    found = reading.filter(pl.col("language") != OTHER, pl.col("status") != EMPTY)["language"]
    if (found == (preferred or "")).sum() > _FAIR_SHARE * len(found):
        code = preferred or code
    elif code not in LANGUAGES and len(found):
        code = found.mode().sort()[0]
    return replace(sentiment, language=code), reading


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


def _examples(rows: pl.DataFrame) -> pl.DataFrame:
    """The texts with high or low stars."""
    return rows.select("row", "text", polarity=polarity_of_stars(pl.col("stars"))).filter(
        pl.col("polarity") != "neutral", pl.col("text") != "", rows["set_aside"].is_null()
    )


def _low_and_high(examples: pl.DataFrame) -> list[int]:
    return [int((examples["polarity"] == side).sum()) for side in ("negative", "positive")]


def _can_learn(examples: pl.DataFrame) -> bool:
    return min(_low_and_high(examples)) >= _LEAST_OF_A_SIDE


def _what_is_missing(examples: pl.DataFrame) -> str:
    lacking = f"The reviews' language has no built-in model, as {', '.join(LANGUAGES)} have"
    if _can_learn(examples):
        return f"{lacking}, so --overrides has none to correct. Leave it out, or add -m MODEL."
    has = (
        "{:,} low and {:,} high ones".format(*_low_and_high(examples)) if len(examples) else "none"
    )
    return (
        f"{lacking}, so the report needs ratings to learn from: at least {_LEAST_OF_A_SIDE} low "
        f"and {_LEAST_OF_A_SIDE} high ones, where this file has {has}. Name their column with "
        "--rating, or pass a model from `sentirule train` with -m MODEL."
    )


def _learn(
    rows: pl.DataFrame, examples: pl.DataFrame, language: str, seed: int
) -> tuple[Sentiment, pl.DataFrame]:
    """Each row is read by a model that has seen neither it nor a copy of its text."""
    from sentirule.classifiers.rule_trainer import RuleTrainer

    labels = rows.select(polarity_of_stars(pl.col("stars")).to_physical().fill_null(1)).to_series()
    folds = deal_folds(text_groups(rows["text"]), labels.to_numpy(), _FOLDS, seed)
    size = pl.col("text").str.len_bytes().cast(pl.Int64)
    examples = examples[np.random.default_rng(seed).permutation(len(examples))].filter(
        size.cum_sum().over("polarity") - size < _TRAINING_BYTES / 2
    )
    readings = []
    for fold in range(_FOLDS):
        training = examples.filter(folds[examples["row"].to_numpy()] != fold)
        if training["polarity"].n_unique() < 2:
            raise InputError("The texts are too much alike to learn from. Pass a model with -m.")
        trainer = RuleTrainer(language, prior=None, class_weight="balanced", random_state=seed)
        trainer.fit(training["text"], training["polarity"].cast(pl.String))
        sentiment, tested = Sentiment(language, trainer.model_, LEARNED), rows.filter(folds == fold)
        readings.append(sentiment.read(tested["text"]).with_columns(tested["row"]))
    return sentiment, pl.concat(readings).sort("row").drop("row")

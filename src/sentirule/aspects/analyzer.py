"""The estimator that learns an aspect model from labelled sentences."""

import logging
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from sentirule.aspects.background import Background
from sentirule.aspects.encoding import EncoderHeads
from sentirule.aspects.explaining import Mention
from sentirule.aspects.listed import Aspects
from sentirule.aspects.measures import evaluate
from sentirule.aspects.mentions import CONFLICT
from sentirule.aspects.model import AspectModel
from sentirule.aspects.training import Trainer, with_corpus_words
from sentirule.errors import InputError
from sentirule.kernel.encoder import SentenceEncoder
from sentirule.loading import BUILT_IN, load
from sentirule.reviews.aspect_table import read_aspects
from sentirule.reviews.semeval import Corpus
from sentirule.scoring.folds import Seed
from sentirule.text.buffers import Texts
from sentirule.text.detection import settle_language
from sentirule.text.language_check import LanguageCheck

if TYPE_CHECKING:
    import polars as pl

Data = Corpus | str | os.PathLike[str]


class AspectAnalyzer(BaseEstimator):
    """Learns to find the targets and categories of opinions, and the polarity of each.

    Args:
        encoder: A sentence-transformers model, by name or folder, whose frozen vectors join the
            features (extra `encoder`).
        language: A code such as "en" or "es", or "auto". Others learn from their labels alone.
        random_state: The same seed gives the same model.

    Attributes:
        model_: The light model, as `sentirule.load` returns it.
    """

    model_: AspectModel

    def __init__(
        self,
        encoder: str | os.PathLike[str] | None = None,
        language: str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.encoder = encoder
        self.language = language
        self.random_state = random_state

    def fit(self, data: Data, y: None = None) -> Self:
        """Learn from a SemEval XML file, a table with a row for each opinion, or a `Corpus`."""
        corpus = _as_corpus(data)
        polarities = {opinion.polarity for _, opinion in corpus.opinions()} - {None, CONFLICT}
        if len(polarities) < 2:
            raise InputError(
                f"Training needs opinions of two polarities or more, and got {len(polarities)}. "
                "A table needs a polarity column, and a target or a category column."
            )
        if not any(opinion.span or opinion.category for _, opinion in corpus.opinions()):
            raise InputError(
                "No opinion has a target or a category. Add one of those columns, "
                "or learn from whole texts with `sentirule train`."
            )
        texts = [sentence.text for sentence in corpus.sentences]
        language = settle_language(self.language, texts)
        prior = load(name) if (name := f"{language.code}-aspects") in BUILT_IN else None
        if self.language == "auto":
            start = f"starting from {name}" if prior else "with no built-in model to start from"
            logging.getLogger("sentirule").info(f"Language: {language.code}, {start}.")
        background = with_corpus_words(prior.background if prior else Background(language), texts)
        encoder = None if self.encoder is None else SentenceEncoder(os.fspath(self.encoder))
        seed = check_random_state(self.random_state).randint(2**31)
        trainer = Trainer(background, corpus, encoder, seed)

        categories, names = trainer.fit_categories()
        polarity, classes = trainer.fit_polarity(categories, names)
        targets = trainer.fit_targets(prior and prior.targets.linear)
        paired = bool(names) and all(o.category for _, o in trainer.opinions if o.span)
        self.model_ = AspectModel(
            replace(background, usage=background.usage[:, :0]),
            LanguageCheck([], []),
            classes,
            polarity,
            targets,
            categories,
            names,
            paired,
            EncoderHeads(encoder, trainer.heads) if encoder else None,
        )
        return self

    def _fitted(self) -> AspectModel:
        check_is_fitted(self, "model_")
        return self.model_

    def predict_frame(self, texts: Texts, aspects: Aspects | None = None) -> "pl.DataFrame":
        """A row for each mention in raw reviews. See `AspectModel.predict_frame`."""
        return self._fitted().predict_frame(texts, aspects)

    predict = predict_frame

    def explain(self, text: str, aspects: Aspects | None = None) -> list[Mention]:
        """Each mention in one text, with every word's part in its scores."""
        return self._fitted().explain(text, aspects)

    def evaluate(self, data: Data) -> dict[str, dict[str, float]]:
        """SemEval's measures on labelled sentences, with 95% intervals."""
        return evaluate(self._fitted(), _as_corpus(data))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `sentirule.load` opens."""
        self._fitted().save(path)


def _as_corpus(data: Data) -> Corpus:
    if isinstance(data, str | os.PathLike):
        return read_aspects(data)
    if not isinstance(data, Corpus):
        raise InputError(
            f"Expected a Corpus, or the path of XML or a table, not a {type(data).__name__}."
        )
    for at, opinion in data.opinions():
        size = len(data.sentences[at].text)
        if opinion.span and not 0 <= opinion.span[0] < opinion.span[1] <= size:
            raise InputError(
                f"In sentence {at}, the span {opinion.span} lies outside the text. "
                "Correct it, or give None for an implied target."
            )
        if not all(isinstance(name, str | None) for name in (opinion.category, opinion.polarity)):
            raise InputError(f"In sentence {at}, give the category and the polarity as strings.")
    return data

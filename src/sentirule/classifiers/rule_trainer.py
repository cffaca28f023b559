"""Training a rule model without scikit-learn, whose import takes longer than a small fit."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import chain
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from sentirule.classifiers.inputs import check_for, open_prior, row_weights, training_rows
from sentirule.errors import InputError
from sentirule.rules.candidates import gather_candidates
from sentirule.rules.corpus import Corpus
from sentirule.rules.given import Given, given_rules, shipped_rules
from sentirule.rules.learning import learn
from sentirule.rules.model import RuleModel
from sentirule.scoring.classes import SEVERAL_LABELS, Classes, Label, Labels
from sentirule.scoring.folds import Seed, as_seed
from sentirule.scoring.privacy import shareable_words
from sentirule.text.buffers import Texts
from sentirule.text.detection import settle_language
from sentirule.text.scanner import Scanner
from sentirule.vectors.space import WordVectors

_log = logging.getLogger("sentirule")
_SPACE_TOKENS = 30_000, 1_500_000  # a space from fewer is noise, and from more is slow
_thread_pools = cache(ThreadpoolController)


class RuleTrainer:
    """The options and fitting of `RuleClassifier`."""

    model_: RuleModel

    def __init__(
        self,
        language: str = "auto",
        max_rules: int | None = None,
        extend: bool = True,
        prior: str | os.PathLike[str] | RuleModel | None = "auto",
        ordered: Sequence[Label] | None = None,
        class_weight: str | dict[Label, float] | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.language = language
        self.max_rules = max_rules
        self.extend = extend
        self.prior = prior
        self.ordered = ordered
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Texts, y: Labels, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from texts and their labels."""
        texts, classes, indexes = training_rows(X, y, self.ordered)
        weights = row_weights(classes, indexes, self.class_weight, sample_weight)
        corpus = self._scan(iter([texts]))
        return self._learn(*corpus, classes, indexes, weights)

    def fit_batches(self, batches: Iterable[tuple[Texts, Sequence[Label]]]) -> Self:
        """Learn from (texts, labels) pairs that are read once, in bounded memory."""
        labels: list[Label] = []
        shared: dict[Label, Label] = {}

        def texts() -> Iterator[Texts]:
            for batch, batch_labels in batches:
                if len(batch) != len(batch_labels):
                    raise InputError("A batch has more or fewer labels than texts.")
                values = np.asarray(batch_labels, dtype=object).tolist()
                try:
                    labels.extend(map(shared.setdefault, values, values))
                except TypeError:
                    raise InputError(SEVERAL_LABELS) from None
                yield batch

        corpus = self._scan(texts())
        classes, indexes = Classes.encode(labels, self.ordered)
        weights = row_weights(classes, indexes, self.class_weight)
        return self._learn(*corpus, classes, indexes, weights)

    def _scan(self, batches: Iterator[Texts]) -> tuple[Corpus, Given]:
        if self.max_rules is not None and not (
            isinstance(self.max_rules, Integral) and self.max_rules > 0
        ):
            raise InputError(f"max_rules must be a whole number above 0, not {self.max_rules!r}.")
        first: Texts = next(filter(len, batches), [])
        automatic = self.language == "auto"
        language = settle_language(self.language, first)
        prior = open_prior(self.prior, language.code)
        if prior is not None:
            if not automatic and prior.language.code != language.code:
                raise InputError(
                    f"The prior is for the language {prior.language.code!r}, not {language.code!r}."
                )
            language = prior.language
        if not language.roles:
            _log.info("There is no grammar for the texts' language, so training uses plain terms.")
        given = shipped_rules(language.code, bool(self.extend), prior)
        corpus = Corpus(given.scanner, chain([first], batches))
        if self.extend and not len(given.vectors) and (space := _own_space(corpus)):
            given = given_rules(Scanner(language, corpus.vocabulary.words), space, prior)
        return corpus, given

    def _learn(
        self,
        corpus: Corpus,
        given: Given,
        classes: Classes,
        indexes: np.ndarray,
        weights: np.ndarray,
    ) -> Self:
        # BLAS threads would compete with ours, and their rounding varies with their number.
        with closing(corpus), _thread_pools().limit(limits=1, user_api="blas"):
            if not corpus.n_tokens:
                raise InputError("The texts hold no words to learn from.")
            language = corpus.language
            check = check_for(language.code, next(corpus.tokens()))
            candidates = gather_candidates(corpus, len(classes), given)
            seed = as_seed(self.random_state)
            learned = learn(corpus, candidates, classes, indexes, weights, self.max_rules, seed)
        if not len(learned[0]):
            raise InputError(
                "No word occurs in two different texts, and a model keeps no word that only one "
                "text has. Give more texts."
            )
        self.model_ = RuleModel(classes, *learned, language, check)
        return self


def _own_space(corpus: Corpus) -> WordVectors | None:
    fewest, most = _SPACE_TOKENS
    if corpus.n_tokens < fewest:
        return None
    tokens = next(corpus.tokens())
    sample = tokens.take(np.arange(0, len(tokens), len(tokens.words) // most + 1))
    sample = sample.keep(shareable_words(sample, corpus.language.code)[sample.words])
    return WordVectors.from_tokens(sample, "ppmi") or None

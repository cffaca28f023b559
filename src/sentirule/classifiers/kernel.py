"""The kernel engine on whole texts."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sentirule.classifiers.base import TextClassifier
from sentirule.classifiers.inputs import check_for, open_prior, row_weights, training_rows
from sentirule.errors import InputError
from sentirule.kernel.documents import (
    DocumentFeatures,
    Documents,
    encode_documents,
    prior_polarities,
    sentiment_axis,
)
from sentirule.kernel.encoder import SentenceEncoder
from sentirule.kernel.fitting import fit_kernel
from sentirule.kernel.model import KernelModel, make_scorer
from sentirule.kernel.weights import KernelWeights
from sentirule.lexicon.word_lists import WordLists, shipped_word_lists
from sentirule.lexicon.word_space import shipped_space
from sentirule.rules.model import RuleModel
from sentirule.scoring.calibration import calibrate
from sentirule.scoring.classes import Label, Labels
from sentirule.scoring.folds import Seed, as_seed, text_groups
from sentirule.text.buffers import Texts
from sentirule.text.detection import settle_language
from sentirule.text.language_check import LanguageCheck

_COMPONENTS = 256  # plenty for the few columns that pass through the kernel


class KernelClassifier(TextClassifier):
    """Least squares on terms, word vectors and a kernel over sentiment scores. It does not explain.

    Args:
        encoder: A frozen sentence encoder's Hugging Face name or folder (extra `encoder`).
        language: A code such as "en" or "es", or "auto". Others train on plain terms.
        prior: A rule model whose score is a feature, or its name or path. "auto" takes the
            language's built-in model. Give None for texts that the prior was trained on.
        ordered: The labels from low to high, if they lie on a scale.
        class_weight: None, "balanced" or a dict from label to weight.
        random_state: The same seed gives the same model.

    Attributes:
        model_: The light scoring model, as `sentirule.load` returns it.
    """

    model_: KernelModel

    def __init__(
        self,
        encoder: str | os.PathLike[str] | None = None,
        language: str = "auto",
        prior: str | os.PathLike[str] | RuleModel | None = "auto",
        ordered: Sequence[Label] | None = None,
        class_weight: str | dict[Label, float] | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.encoder = encoder
        self.language = language
        self.prior = prior
        self.ordered = ordered
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(
        self,
        X: Texts,
        y: Labels,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learn from texts. Validation holds out `groups` whole, or else repeats of one text."""
        texts, classes, indexes = training_rows(X, y, self.ordered)
        weights = row_weights(classes, indexes, self.class_weight, sample_weight)
        language = settle_language(self.language, texts)
        prior = open_prior(self.prior, language.code)
        word_lists = shipped_word_lists(language.code) or WordLists({})
        check = LanguageCheck.for_language(language.code)
        scorer = make_scorer(word_lists, language, check)
        tokens = scorer.scanner.scan(texts)
        if not len(tokens.words):
            raise InputError("The texts hold no words to learn from.")
        check = check_for(language.code, tokens)

        encoder = SentenceEncoder(self.encoder) if self.encoder else None
        documents = Documents(
            tokens,
            scorer.total(tokens)[1].values,
            prior_polarities(prior, texts),
            encode_documents(encoder, scorer.scanner, texts),
        )
        space = shipped_space(language.code)
        columns = DocumentFeatures.learn(documents, space, sentiment_axis(encoder))
        fit = fit_kernel(
            columns.transform(documents),
            classes.targets[indexes],
            groups=text_groups(tokens) if groups is None else groups,
            weights=weights,
            n_components=_COMPONENTS,
            validation_rows=3000,
            seed=as_seed(self.random_state),
        )
        rows = fit.held_out_rows
        calibration = calibrate(fit.held_out, indexes[rows], classes, weights[rows])
        folded = _fold_word_space(columns, fit.model)
        self.model_ = KernelModel(
            classes, *folded, calibration, word_lists, language, check, encoder, prior
        )
        return self


def _fold_word_space(
    columns: DocumentFeatures, weights: KernelWeights
) -> tuple[DocumentFeatures, KernelWeights]:
    """Word vectors enter linearly, so the model can keep a weight a word instead of a vector."""
    size, outputs = columns.vectors.shape[1], len(weights.intercept)
    random, space, rest = np.split(weights.coef, [_COMPONENTS, _COMPONENTS + size])
    coef = np.vstack([random, np.eye(outputs, dtype=np.float32), rest])
    mapped, dense, sparse = weights.widths
    widths = [mapped, dense - size + outputs, sparse]
    return columns.projected(space), replace(weights, coef=coef, widths=widths)

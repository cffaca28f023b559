"""The first paper's classifiers, as pipelines: a representation, and MAX, NB or SVM on top."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from sentirule.errors import InputError
from sentirule.papers.rbs import HighestScore, RuleBasedScoring
from sentirule.scoring.classes import Labels
from sentirule.text.buffers import Texts
from sentirule.text.stemming import ContentWords


class LsaFeatures(TransformerMixin, BaseEstimator):
    """The paper's baseline representation: TF-IDF of stems, reduced to its main components."""

    def __init__(
        self, n_components: int = 100, language: str = "auto", random_state: int = 0
    ) -> None:
        self.n_components = n_components
        self.language = language
        self.random_state = random_state

    def fit(self, X: Texts, y: Labels = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Texts, y: Labels = None) -> np.ndarray:
        self.words_ = ContentWords(self.language, stem=True, negation=False)
        documents = self.words_.scan(X, remember=True).word_lists()
        if len(self.words_.surface_forms) < 2:
            raise InputError("The texts hold almost nothing but stop words. Give longer texts.")
        self.tf_idf_ = TfidfVectorizer(analyzer=list)
        matrix = self.tf_idf_.fit_transform(documents)
        self.svd_ = TruncatedSVD(
            min(self.n_components, *matrix.shape), random_state=self.random_state
        )
        return self.svd_.fit_transform(matrix)

    def transform(self, X: Texts) -> np.ndarray:
        check_is_fitted(self)
        return self.svd_.transform(self.tf_idf_.transform(self.words_.scan(X).word_lists()))


def top_classifier(name: str, random_state: int = 0) -> BaseEstimator:
    """MAX, Gaussian Naive Bayes, or a linear SVM with C chosen on folds of its training rows."""
    if name == "max":
        return HighestScore()
    if name == "nb":
        return GaussianNB()
    if name == "svm":
        folds = KFold(3, shuffle=True, random_state=random_state)
        return GridSearchCV(
            LinearSVC(dual=False, max_iter=20_000), {"C": np.logspace(-3, 5, 9)}, cv=folds
        )
    raise InputError(f'The classifier is "max", "nb" or "svm", not {name!r}.')


def rbs_classifier(variant: str = "B", top: str = "max", **options: Any) -> Pipeline:
    """RBS with "max", "nb" or "svm" on top. `options` go to `RuleBasedScoring`."""
    scoring = RuleBasedScoring(variant, **options)
    return Pipeline([("rbs", scoring), ("top", top_classifier(top, scoring.random_state))])


def lsa_baseline(top: str = "svm", **options: Any) -> Pipeline:
    """TF-IDF and LSA with "nb" or "svm" on top. `options` go to `LsaFeatures`."""
    if top == "max":
        raise InputError('LSA components are not class scores. Use "nb" or "svm".')
    features = LsaFeatures(**options)
    return Pipeline([("lsa", features), ("top", top_classifier(top, features.random_state))])

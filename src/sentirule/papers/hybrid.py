"""HS-SVM and EHS-SVM: an SVM on a representation and the Scoring Algorithm's score."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.multiclass import OutputCodeClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from sentirule.classifiers.inputs import training_rows
from sentirule.classifiers.lexicon import LexiconClassifier
from sentirule.errors import InputError
from sentirule.papers.presets import LsaFeatures, top_classifier
from sentirule.papers.rbs import RuleBasedScoring
from sentirule.scoring.classes import Labels
from sentirule.text.buffers import Texts, as_strings

_FOLDS = 5


class HybridClassifier(ClassifierMixin, BaseEstimator):
    """`method` is "hs-svm" (100 LSA components and the score) or "ehs-svm" (RBS-B and the score).

    `features` replaces that representation, such as a `RuleBasedScoring` with other thresholds.
    `lexicon` replaces the `LexiconClassifier`, which by default follows the published algorithm.
    """

    def __init__(
        self,
        method: str = "ehs-svm",
        *,
        features: BaseEstimator | None = None,
        lexicon: LexiconClassifier | None = None,
        language: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.method = method
        self.features = features
        self.lexicon = lexicon
        self.language = language
        self.random_state = random_state

    def fit(self, X: Texts, y: Labels) -> Self:
        if self.method not in ("hs-svm", "ehs-svm"):
            raise InputError(f'method is "hs-svm" or "ehs-svm", not {self.method!r}.')
        column, classes, indexes = training_rows(X, y)
        texts, labels = np.array(as_strings(column), object), classes.labels[indexes]
        if len(texts) < _FOLDS:
            raise InputError(f"A hybrid is tuned on folds, so it needs {_FOLDS} texts or more.")
        self.classes_ = classes.labels
        kind: Any
        if self.method == "ehs-svm":
            kind, self.svm_ = RuleBasedScoring, top_classifier("svm", self.random_state)
        else:
            kind, self.svm_ = LsaFeatures, SVC(kernel="linear", C=1.5)
            if len(classes) > 2:
                self.svm_ = OutputCodeClassifier(
                    self.svm_, code_size=4, random_state=self.random_state
                )
        default = kind(language=self.language, random_state=self.random_state)
        self.features_ = default if self.features is None else clone(self.features)
        lexicon = self.lexicon or LexiconClassifier(self.language, negation="sentence")
        self.lexicon_ = clone(lexicon).fit(texts, labels)
        scores = self._held_out_scores(texts, labels)[:, None]
        self.scaler_ = StandardScaler().fit(scores)
        features = self.features_.fit_transform(texts, labels)
        self.svm_.fit(np.hstack([features, self.scaler_.transform(scores)]), labels)
        return self

    def predict(self, X: Texts) -> np.ndarray:
        check_is_fitted(self, "svm_")
        if not (texts := as_strings(X)):
            return self.classes_[:0]
        scores = self.scaler_.transform(self.lexicon_.polarity(texts)[:, None])
        return self.svm_.predict(np.hstack([self.features_.transform(texts), scores]))

    def _held_out_scores(self, texts: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The lexicon learns words from its texts, so the SVM must see scores of other texts."""
        scores = self.lexicon_.polarity(texts)
        folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
        language = self.lexicon_.model_.language.code
        for fold in np.unique(folds):
            rest = folds != fold
            if len(np.unique(labels[rest])) > 1:
                lexicon = clone(self.lexicon_).set_params(language=language)
                scores[~rest] = lexicon.fit(texts[rest], labels[rest]).polarity(texts[~rest])
        return scores

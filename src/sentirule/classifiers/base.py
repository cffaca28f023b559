"""What the text classifiers share: passing work on to `model_`."""

import os
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sentirule.scoring.explanation import Explanation
from sentirule.scoring.model import ScoringModel
from sentirule.text.buffers import Texts

if TYPE_CHECKING:
    import polars as pl


class TextClassifier(ClassifierMixin, BaseEstimator):
    """An estimator on raw texts whose `fit` leaves a light scoring model in `model_`."""

    model_: ScoringModel

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fitted(self) -> ScoringModel:
        check_is_fitted(self, "model_")
        return self.model_

    @property
    def classes_(self) -> np.ndarray:
        return self._fitted().classes_

    def predict(self, X: Texts) -> np.ndarray:
        """The most probable class of each text."""
        return self._fitted().predict(X)

    def predict_proba(self, X: Texts) -> np.ndarray:
        """Calibrated probabilities of shape (texts, classes), in the order of `classes_`."""
        return self._fitted().predict_proba(X)

    def predict_frame(self, X: Texts, explain: bool = False) -> "pl.DataFrame":
        """The columns that `sentirule predict` writes."""
        return self._fitted().predict_frame(X, explain)

    def explain(self, text: str) -> Explanation:
        """The evidence behind one text's scores."""
        return self._fitted().explain(text)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `sentirule.load` opens."""
        self._fitted().save(path)

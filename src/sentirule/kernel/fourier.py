"""Random Fourier features as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sentirule.kernel.projection import FourierMap, Matrix, typical_gamma
from sentirule.scoring.classes import Labels
from sentirule.scoring.folds import Seed, as_seed

MATRIX_CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": "numeric"}


class RandomFourierFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Maps dense or sparse rows to float32 features whose dot products estimate a kernel.

    Parameters
    ----------
    n_components : the number of features, half cosines and half sines.
    gamma : γ. None takes 1 over the mean distance between rows; see `gamma_`.
    kernel : "rbf" for exp(−γ‖p − q‖²), or "laplacian" for exp(−γ‖p − q‖₁).
    random_state : an integer gives the same features in every version.
    """

    def __init__(
        self,
        n_components: int = 2000,
        gamma: float | None = None,
        kernel: str = "rbf",
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.kernel = kernel
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def fit(self, X: Matrix, y: Labels = None) -> Self:
        """Note the width of `X`, of shape (rows, features), and choose γ if none is given."""
        X = validate_data(self, X, **MATRIX_CHECKS)
        self.gamma_ = typical_gamma(X, self.kernel) if self.gamma is None else self.gamma
        seed = as_seed(self.random_state)
        self.map_ = FourierMap(X.shape[1], self.n_components, self.gamma_, self.kernel, seed)
        self._n_features_out = self.n_components
        return self

    def transform(self, X: Matrix) -> np.ndarray:
        """Features of shape (rows, n_components)."""
        check_is_fitted(self)
        return self.map_.transform(validate_data(self, X, reset=False, **MATRIX_CHECKS))

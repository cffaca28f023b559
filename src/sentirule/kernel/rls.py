"""Regularised least squares as a scikit-learn classifier."""

import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sentirule.errors import InputError
from sentirule.kernel.direct import Primal
from sentirule.kernel.fitting import (
    MAX_PRIMAL_WIDTH,
    fit_kernel,
    make_problem,
    penalty_grid,
)
from sentirule.kernel.fourier import MATRIX_CHECKS
from sentirule.kernel.projection import KERNELS, FourierMap, Matrix, typical_gamma
from sentirule.kernel.weights import Features, KernelWeights
from sentirule.scoring.calibration import Calibration, calibrate
from sentirule.scoring.classes import Classes, Label, Labels
from sentirule.scoring.folds import Seed, as_seed
from sentirule.scoring.verdicts import softmax


def _validates(estimator: "RLSClassifier") -> bool:
    if estimator.alpha is not None or hasattr(estimator, "_stream"):
        raise AttributeError("Probabilities come from the validation of fit, with alpha=None.")
    return True


class RLSClassifier(ClassifierMixin, BaseEstimator):
    """Least squares on dense or sparse rows, directly or through random Fourier features.

    Parameters
    ----------
    kernel : "linear", "rbf" or "laplacian". The last two use `n_components` random features.
    alpha : the penalty λ. None chooses it by validation, which also calibrates `predict_proba`.
        Given a number, nothing is held out and the scores are those of plain ridge.
    gamma : γ of the kernel. None chooses it by validation.
    ordered : the labels from low to high, to fit one latent value. It needs `alpha=None`.

    After fitting, `alpha_` and `gamma_` are the values used, and `model_` holds the weights.
    """

    def __init__(
        self,
        kernel: str = "linear",
        alpha: float | None = None,
        gamma: float | None = None,
        n_components: int = 2000,
        ordered: Sequence[Label] | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.kernel = kernel
        self.alpha = alpha
        self.gamma = gamma
        self.n_components = n_components
        self.ordered = ordered
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _features(self, X: Matrix) -> Features:
        if self.kernel in KERNELS:
            return Features(mapped=X)
        if self.kernel != "linear":
            raise InputError(f"kernel must be linear, rbf or laplacian, not {self.kernel!r}.")
        return Features(dense=X) if isinstance(X, np.ndarray) else Features(sparse=X)

    def fit(
        self,
        X: Matrix,
        y: Labels,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit rows of shape (rows, features). Validation holds out each of `groups` whole."""
        X, y = validate_data(self, X, y, **MATRIX_CHECKS)
        check_classification_targets(y)
        if self.ordered is not None and self.alpha is not None:
            raise InputError("Ordered labels get their cut points by validation. Use alpha=None.")
        classes, indexes = Classes.encode(y, self.ordered)
        # Labels are all that a large fit holds for each row, so they take a byte where they can.
        indexes = indexes.astype(np.min_scalar_type(len(classes)))
        targets = classes.targets.astype(np.float32)[indexes]
        targets = targets if classes.order else targets.astype(np.int8)
        fit = fit_kernel(
            self._features(X),
            targets,
            groups=groups,
            weights=sample_weight,
            penalty=self.alpha,
            gamma=self.gamma,
            n_components=self.n_components,
            kernel=self.kernel,
            seed=as_seed(self.random_state),
            validation_rows=5000 if self.alpha is None else 0,
        )
        self.__dict__.pop("_stream", None)
        self.classes_, self.alpha_, self._model = classes.labels, fit.penalty, fit.model
        self.gamma_ = fit.model.fourier.gamma if fit.model.fourier else None
        self._calibration: Calibration | None = None
        if self.alpha is None:
            rows = fit.held_out_rows
            weights = None if sample_weight is None else np.asarray(sample_weight, float)[rows]
            self._calibration = calibrate(fit.held_out, indexes[rows], classes, weights)
        return self

    def partial_fit(
        self,
        X: Matrix,
        y: Labels,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add rows, keeping only sums of their products. The first call lists all `classes`.

        No rows stay for validation: `alpha=None` means 1, and `gamma=None` is set by the distances
        in the first call. That call starts afresh, even after `fit`.
        """
        is_first = not hasattr(self, "_stream")
        X, y = validate_data(self, X, y, reset=is_first, **MATRIX_CHECKS)
        check_classification_targets(y)
        if is_first and hasattr(self, "classes_"):
            warnings.warn("partial_fit cannot add to fit, and starts afresh.", stacklevel=2)
            classes = self.classes_ if classes is None else classes
        if self.ordered is not None or (is_first and classes is None):
            raise InputError("partial_fit needs classes on its first call, and ordered=None.")
        labels = Classes.encode(classes)[0].labels if is_first else self.classes_
        if not np.isin(y, labels).all():
            raise InputError(f"Some labels are not among the classes {labels.tolist()}.")
        targets = Classes(labels).targets.astype(np.float32)[np.searchsorted(labels, y)]
        problem = make_problem(self._features(X), targets, sample_weight, None)
        self.alpha_ = float(penalty_grid(problem, 1, 1 if self.alpha is None else self.alpha)[0])
        if is_first:
            self._stream = self._start_stream(problem.features, targets.shape[1])
        self._stream.add(problem.features, problem.targets, problem.weights)
        self.classes_, self._calibration = labels, None
        self.__dict__.pop("_model", None)
        return self

    def _start_stream(self, features: Features, outputs: int) -> Primal:
        fourier = self.gamma_ = None
        if (rows := features.mapped) is not None:
            self.gamma_ = typical_gamma(rows, self.kernel) if self.gamma is None else self.gamma
            seed = as_seed(self.random_state)
            fourier = FourierMap(rows.shape[1], self.n_components, self.gamma_, self.kernel, seed)
        if (width := self.n_components if fourier else self.n_features_in_) > MAX_PRIMAL_WIDTH:
            raise InputError(
                f"partial_fit takes up to {MAX_PRIMAL_WIDTH:,} features, not {width:,}. "
                'Use fit, or kernel="rbf" with fewer components.'
            )
        return Primal(fourier, features.widths, outputs)

    @property
    def model_(self) -> KernelWeights:
        """The weights. After `partial_fit` they are solved for when first needed."""
        check_is_fitted(self, "classes_")
        if not hasattr(self, "_model"):
            self._model = self._stream.solve(self.alpha_)
        return self._model

    def _scores(self, X: Matrix) -> np.ndarray:
        model = self.model_
        X = validate_data(self, X, reset=False, **MATRIX_CHECKS)
        raw = model.decision(self._features(X)).astype(float)
        if self._calibration:
            return self._calibration.apply(raw)
        return raw * [-0.5, 0.5] if raw.shape[1] == 1 else raw

    def decision_function(self, X: Matrix) -> np.ndarray:
        """Scores of shape (rows, classes), or with two classes the second's lead."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Matrix) -> np.ndarray:
        """The class with the highest score."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(_validates)
    def predict_proba(self, X: Matrix) -> np.ndarray:
        """Calibrated probabilities of shape (rows, classes)."""
        return softmax(self._scores(X))

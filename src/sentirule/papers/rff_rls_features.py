"""The RFF-RLS paper's features and classifier: counts of words, Penn tags and entities."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted

from sentirule.errors import InputError, import_extra
from sentirule.kernel.fourier import RandomFourierFeatures
from sentirule.kernel.rls import RLSClassifier
from sentirule.progress import track
from sentirule.scoring.classes import Labels
from sentirule.text.buffers import Texts, as_strings

SPACY_MODEL = "en_core_web_sm"
WORD = "word="
_ENTITIES = {"PERSON": "PERSON", "GPE": "LOCATION", "LOC": "LOCATION", "ORG": "ORGANIZATION"}


@cache
def load_tagger() -> Any:
    """spaCy's English tagger and entity recogniser, or an error that says how to install them."""
    spacy = import_extra("spacy", "papers")
    try:
        return spacy.load(SPACY_MODEL, exclude=["parser", "lemmatizer"])
    except OSError as error:
        raise InputError(
            "The paper's features need spaCy's English model. "
            f"Install it with: python -m spacy download {SPACY_MODEL}"
        ) from error


def count_features(texts: Texts) -> list[Counter[str]]:
    """Each text's counts, under names such as word=soup, tag=NN and entity=PERSON."""
    strings = as_strings(texts)
    distinct, counts = list(dict.fromkeys(strings)), {}
    tagger = load_tagger()
    if max(map(len, distinct), default=0) > tagger.max_length:
        raise InputError(
            f"spaCy takes texts of up to {tagger.max_length:,} characters. Split them."
        )
    tagged = tagger.pipe(
        (text.encode(errors="replace").decode() for text in distinct), batch_size=64
    )
    for text, document in zip(distinct, track(tagged, "Tagging", len(distinct)), strict=True):
        words = [token for token in document if not (token.is_punct or token.is_space)]
        entities = [_ENTITIES[span.label_] for span in document.ents if span.label_ in _ENTITIES]
        counts[text] = Counter(
            [
                *(WORD + token.lower_ for token in words),
                *(f"tag={token.tag_}" for token in words),
                *(f"entity={entity}" for entity in entities),
            ]
        )
    return [counts[text] for text in strings]


class PaperFeatures(TransformerMixin, BaseEstimator):
    """Counts of words outside a domain stop list, of Penn tags and of three kinds of entity.

    Args:
        min_count: Words that occur less often are the rarest, and go on the stop list.
        commonest: So do this many of the most frequent words.
        min_idf: And words whose log(texts / texts with the word) is lower.

    Attributes:
        stop_words_: The domain stop list.
    """

    def __init__(self, min_count: int = 2, commonest: int = 10, min_idf: float = 2.0) -> None:
        self.min_count = min_count
        self.commonest = commonest
        self.min_idf = min_idf

    def fit(self, X: Texts, y: Labels = None) -> Self:
        return self.fit_counts(count_features(X))

    def fit_transform(self, X: Texts, y: Labels = None) -> csr_matrix:
        counts = count_features(X)
        return self.fit_counts(counts).transform_counts(counts)

    def transform(self, X: Texts) -> csr_matrix:
        """A sparse matrix of shape (texts, features)."""
        return self.transform_counts(count_features(X))

    def fit_counts(self, counts: list[Counter[str]]) -> Self:
        """`fit` on the output of `count_features`, so that folds can share one tagging."""
        if not any(counts):
            raise InputError("The texts hold no words to learn from.")
        texts_with = Counter(name for row in counts for name in row)
        totals = Counter(n for row in counts for n in row.elements() if n.startswith(WORD))
        stopped = {name for name, _ in totals.most_common(self.commonest)} | {
            name
            for name, total in totals.items()
            if total < self.min_count or np.log(len(counts) / texts_with[name]) < self.min_idf
        }
        self.stop_words_ = sorted(name.removeprefix(WORD) for name in stopped)
        kept = dict.fromkeys(texts_with.keys() - stopped, 1)
        self.vectorizer_ = DictVectorizer(dtype=np.float32).fit([kept])
        return self

    def transform_counts(self, counts: Iterable[Counter[str]]) -> csr_matrix:
        check_is_fitted(self)
        matrix = self.vectorizer_.transform(counts)
        # scikit-learn's trees and SVMs refuse the 64-bit indexes that its vectorizer gives.
        matrix.indices, matrix.indptr = (
            a.astype(np.int32) for a in (matrix.indices, matrix.indptr)
        )
        return matrix

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self)
        return self.vectorizer_.get_feature_names_out()


def rff_rls_pipeline(
    n_components: int = 1500, kernel: str = "linear", random_state: int = 0
) -> Pipeline:
    """The paper's method on raw English texts. `kernel` is that of the RLS: "linear" or "rbf".

    The paper gives neither γ nor λ. These suit sentences, and come from SemEval's training files.
    """
    # The second map stands in for an exact kernel, which would have to keep the training rows.
    alpha = 0.3 if kernel == "rbf" else 0.15
    rls = RLSClassifier(kernel, alpha, gamma=1.0, n_components=6000, random_state=random_state + 1)
    return make_pipeline(
        PaperFeatures(),
        RandomFourierFeatures(n_components, gamma=0.004, random_state=random_state),
        rls,
    )

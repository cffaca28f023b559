"""Rule Based Scoring (Algorithm 2): the rule engine, with support as each rule's weight."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sentirule.errors import InputError
from sentirule.kernel.projection import Matrix
from sentirule.mining.class_rules import mine_rules
from sentirule.rules.extension import RulesTable, checked_rules, extend_rules
from sentirule.rules.matcher import Matcher
from sentirule.rules.patterns import Patterns
from sentirule.rules.table import EXTENDED, MINED, RuleTable
from sentirule.scoring.classes import Classes, Labels
from sentirule.text.buffers import Texts
from sentirule.text.stemming import ContentWords
from sentirule.text.tokens import Tokens
from sentirule.vectors.space import Similarity, WordVectors

_VARIANTS = ("B", "X", "BX")


class RuleBasedScoring(TransformerMixin, BaseEstimator):
    """Turns each text into one score for each class: the summed weight of the rules it matches.

    Parameters
    ----------
    variant : "B" uses the mined rules, "X" the extended ones, and "BX" their union.
    measure : "support" or "confidence", the weight of a rule.
    min_support, min_confidence, min_adsup, max_length : see `mine_rules`.
    vectors : a `WordVectors`, or "word2vec", "lsa" or "ppmi" to build one from the training texts.
    neighbours, similarity, weight_by_similarity : see `extend_rules`.
    rules : a table of rules to use in place of mined ones. `fit` then needs no labels.

    After `fit`, `rules_` and `extended_` list the rules, and `classes_` names the columns.
    """

    def __init__(
        self,
        variant: str = "B",
        *,
        measure: str = "support",
        min_support: float = 0.1,
        min_confidence: float = 0.1,
        min_adsup: float = 0.15,
        max_length: int | None = 3,
        vectors: WordVectors | str = "word2vec",
        neighbours: int = 2,
        similarity: Similarity = "cosine",
        weight_by_similarity: bool = False,
        rules: RulesTable | None = None,
        language: str = "auto",
        stem: bool = True,
        random_state: int = 0,
    ) -> None:
        self.variant = variant
        self.measure = measure
        self.min_support = min_support
        self.min_confidence = min_confidence
        self.min_adsup = min_adsup
        self.max_length = max_length
        self.vectors = vectors
        self.neighbours = neighbours
        self.similarity = similarity
        self.weight_by_similarity = weight_by_similarity
        self.rules = rules
        self.language = language
        self.stem = stem
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def fit(self, X: Texts, y: Labels = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Texts, y: Labels = None) -> np.ndarray:
        if self.variant not in _VARIANTS:
            raise InputError(f"variant is one of {', '.join(_VARIANTS)}; not {self.variant!r}.")
        if self.measure not in ("support", "confidence"):
            raise InputError(f'measure is "support" or "confidence", not {self.measure!r}.')
        if y is None and self.rules is None:
            raise InputError("Mining class rules needs labels. Give y, or give rules.")
        self.words_ = ContentWords(self.language, self.stem, negation=False)
        tokens = self.words_.scan(X, remember=True)
        if self.rules is None:
            names = ("min_support", "min_confidence", "min_adsup", "max_length")
            self.rules_ = mine_rules(tokens, y, **{name: getattr(self, name) for name in names})
        else:
            self.rules_ = checked_rules(self.rules, self.measure)
        self.classes_ = Classes.encode(self.rules_["consequent"] if y is None else y)[0].labels
        used = {MINED: self.rules_} if "B" in self.variant else {}
        self.extended_ = None
        if "X" in self.variant:
            vectors = self.vectors
            if isinstance(vectors, str):
                vectors = WordVectors.from_tokens(tokens, vectors, random_state=self.random_state)
            self.extended_ = used[EXTENDED] = extend_rules(
                self.rules_,
                vectors,
                self.neighbours,
                similarity=self.similarity,
                measure=self.measure,
                weight_by_similarity=self.weight_by_similarity,
            )
        self.table_ = self._tabulate(used, tokens.vocabulary.words)
        return self._score(tokens)

    def transform(self, X: Texts) -> np.ndarray:
        """Scores of shape (texts, classes)."""
        check_is_fitted(self, "table_")
        return self._score(self.words_.scan(X))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        return np.array([f"score_{label}" for label in self.classes_], object)

    def _score(self, tokens: Tokens) -> np.ndarray:
        matches = Matcher(self.table_.patterns, tokens.vocabulary).match(tokens)
        return matches.to_sparse(len(self.table_)) @ self.table_.weights

    def _tabulate(self, used: dict[int, pl.DataFrame], seen: list[str]) -> RuleTable:
        """A row for each antecedent. A rule both mined and extended keeps its higher weight."""
        columns = {label: column for column, label in enumerate(self.classes_.tolist())}
        rules: list[Any] = [
            (origin, *rule)
            for origin, frame in used.items()
            for rule in frame.select("antecedent", "consequent", self.measure).iter_rows()
        ]
        spelled = self._spellings({term for rule in rules for term in rule[1]}, seen)
        rows: dict[tuple[str, ...], int] = {}
        weights, origins = np.zeros((len(rules), len(columns))), np.zeros(len(rules), np.uint8)
        for origin, left, label, weight in reversed(rules):
            if label not in columns:
                raise InputError(f"A rule has the class {label!r}, which is not among the labels.")
            terms = tuple(sorted({spelled[term] for term in left}))
            if all(terms):  # a stop word is in no text
                row, column = rows.setdefault(terms, len(rows)), columns[label]
                weights[row, column], origins[row] = max(weights[row, column], weight), origin
        patterns = Patterns.of_terms(rows)  # which needs an expression's words joined
        patterns = replace(patterns, words=[word.replace("_", " ") for word in patterns.words])
        table = RuleTable.of(patterns, weights[: len(rows)], MINED)
        # Supports keep their full precision, so that equal sums tie.
        return replace(table, weights=weights[: len(rows)], origins=origins[: len(rows)])

    def _spellings(self, terms: set[str], seen: list[str]) -> dict[str, str]:
        """Given rules and pretrained vectors have words as written; texts have them as scanned."""
        spelled = {term: term.replace(" ", "_") for term in terms}
        if others := sorted(terms.difference(seen)):
            scanned = self.words_.scan(others, remember=True).word_lists()
            for term, words in zip(others, scanned, strict=True):
                spelled[term] = " ".join(word.replace(" ", "_") for word in words)
        return spelled


class HighestScore(ClassifierMixin, BaseEstimator):
    """The paper's MAX: the class whose column is highest.

    A tie is neutral where there is such a class: one named so, or 0 among labels such as -1, 0
    and 1. Otherwise it goes to the tied class that was commonest in training.
    """

    def fit(self, X: Matrix, y: Labels) -> Self:
        classes, indexes = Classes.encode(y)
        self.classes_, self.sizes_ = classes.labels, np.bincount(indexes)
        names = [str(label) for label in classes.labels.tolist()]
        signed = "0" in names and any(name.startswith("-") for name in names)
        self.neutral_ = names.index("0") if signed else classes.neutral
        return self

    def predict(self, X: Matrix) -> np.ndarray:
        check_is_fitted(self)
        scores = np.asarray(X, float)
        if scores.ndim != 2 or scores.shape[1] != len(self.classes_):
            raise InputError(f"Expected one score for each of {len(self.classes_)} classes.")
        tied = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=1e-12, atol=0)
        chosen = (tied * self.sizes_).argmax(axis=1)
        if self.neutral_ is not None:
            chosen[tied.sum(axis=1) > 1] = self.neutral_
        return self.classes_[chosen]

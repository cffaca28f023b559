"""The Scoring Algorithm as a scikit-learn estimator that also works unfitted."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from math import copysign
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from sklearn.utils import Tags

from sentirule.classifiers.base import TextClassifier
from sentirule.classifiers.inputs import training_rows
from sentirule.errors import InputError
from sentirule.languages import default_language, languages_with
from sentirule.lexicon.fitting import (
    combine,
    fit_settings,
    held_out_parts,
    induce_words,
    score_parts,
)
from sentirule.lexicon.model import LexiconModel
from sentirule.lexicon.scorer import DEFAULTS
from sentirule.lexicon.word_lists import WordLists, read_word_lists, shipped_word_lists
from sentirule.scoring.calibration import Calibration, calibrate
from sentirule.scoring.classes import Classes, Label, Labels
from sentirule.scoring.explanation import Explanation
from sentirule.scoring.privacy import shareable_words
from sentirule.text.buffers import Column, Texts, as_column
from sentirule.text.detection import (
    OTHER,
    SAMPLE_ROWS,
    detect_language,
    row_languages,
)
from sentirule.text.detector import UNKNOWN
from sentirule.text.language import Language, get_language
from sentirule.text.language_check import LanguageCheck

if TYPE_CHECKING:
    import polars as pl

_log = logging.getLogger("sentirule")

_UNRATED_STRENGTH = 0.5  # of a listed word that the `sizes` file lacks
# Unfitted: the labels from low to high, the thresholds between them, and the slope of the odds.
_SCALES: dict[int, tuple[list[Label], list[float]]] = {
    2: (["negative", "positive"], [0.0]),
    3: (["negative", "neutral", "positive"], [-0.05, 0.05]),
    5: ([1, 2, 3, 4, 5], [-0.4, -0.05, 0.05, 0.5]),
}
_SLOPE = 4.0


class LexiconClassifier(TextClassifier):
    """Scores texts from word lists, with negation, modifiers and adversatives.

    It needs no training. `fit` adapts it to labels that lie on a scale from bad to good.

    Parameters
    ----------
    language : "en", "es", another code, or "auto" to detect it from the texts given to `fit`
        (unfitted: from those of each call).
    lexicon : a file of polar words to use in place of the shipped ones: SentiWordNet, ML-SentiCon
        or a table with the columns `word` and `score`. A .toml file replaces every list.
    sizes : a file of the first three kinds, which only sets the strengths of the listed words.
    negation : "clause", or "sentence" for the published rule that flips a sentence's whole rest.
    induce : whether `fit` adds words of the training texts that clearly go with good or bad labels.
    ordered : the labels from low to high. By default their names or their scores tell.
    classes : 2, 3 or 5, for use without `fit`.
    """

    model_: LexiconModel

    def __init__(
        self,
        language: str = "auto",
        *,
        lexicon: str | os.PathLike[str] | None = None,
        sizes: str | os.PathLike[str] | None = None,
        negation: str = "clause",
        induce: bool = True,
        ordered: Sequence[Label] | None = None,
        classes: int = 3,
    ) -> None:
        self.language = language
        self.lexicon = lexicon
        self.sizes = sizes
        self.negation = negation
        self.induce = induce
        self.ordered = ordered
        self.classes = classes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Texts, y: Labels) -> Self:
        """Learn domain words, biases, penalties and thresholds."""
        texts, classes, indexes = training_rows(X, y, self.ordered)
        base = self._default_model(texts, needs_words=not self.induce)
        if self.language == "auto":
            _log.info("Language: %s.", base.language.code)
        scorer = base.scorer
        tokens = scorer.scanner.scan(texts)
        if not classes.order:
            classes = replace(classes, order=_infer_order(classes, indexes, scorer.score(tokens)))
        ranks = np.argsort(np.array(classes.order))[indexes].astype(np.float64)
        candidates: list[tuple[dict[str, float], np.ndarray]] = []
        if base.word_lists.polarities:
            candidates.append(({}, score_parts(scorer, tokens)))
        induced = induce_words(scorer, tokens, ranks) if self.induce else {}
        shareable = shareable_words(tokens, base.language.code)[tokens.vocabulary.ids(induced)]
        if induced := dict(compress(induced.items(), shareable)):
            candidates.append((induced, held_out_parts(scorer, tokens, ranks)))
        if not candidates:
            raise InputError(
                "No word clearly goes with good or bad labels. Give more texts, or a lexicon."
            )
        # Induced words can be mere topics, so they stay unless they do worse on unseen texts.
        most_right = -1
        for induced, parts in candidates:
            settings = fit_settings(parts, ranks)
            scores = combine(parts, settings)[:, None]
            calibration = calibrate(scores, indexes, classes)
            if (right := np.sum(calibration.apply(scores).argmax(1) == indexes)) >= most_right:
                most_right = right
                self.model_ = replace(
                    base,
                    classes=classes,
                    induced=induced,
                    settings=settings,
                    calibration=calibration,
                )
        return self

    def polarity(self, X: Texts) -> np.ndarray:
        """The Scoring Algorithm's own score of each text, before any threshold."""
        return self._model_for(texts := as_column(X)).polarity(texts)

    def predict(self, X: Texts) -> np.ndarray:
        return self._model_for(texts := as_column(X)).predict(texts)

    def predict_proba(self, X: Texts) -> np.ndarray:
        return self._model_for(texts := as_column(X)).predict_proba(texts)

    def predict_frame(self, X: Texts, explain: bool = False) -> "pl.DataFrame":
        return self._model_for(texts := as_column(X)).predict_frame(texts, explain)

    def explain(self, text: str) -> Explanation:
        return self._model_for([text] if isinstance(text, str) else []).explain(text)

    def _fitted(self) -> LexiconModel:
        return self._model_for([])

    def _model_for(self, texts: Texts) -> LexiconModel:
        return self.model_ if hasattr(self, "model_") else self._default_model(texts)

    def _default_model(self, texts: Texts, needs_words: bool = True) -> LexiconModel:
        if self.negation not in ("clause", "sentence"):
            raise InputError(f'negation is "clause" or "sentence", not {self.negation!r}.')
        if self.classes not in _SCALES:
            raise InputError(f"classes is 2, 3 or 5, not {self.classes!r}.")
        code = _guess_language(texts) if self.language == "auto" else self.language
        files = _version(self.lexicon), _version(self.sizes)
        model = _build(get_language(code).code, *files, self.negation == "sentence", self.classes)
        if needs_words and not model.word_lists.polarities:
            name = "this language" if code == UNKNOWN else f"the language {code!r}"
            raise InputError(
                f"There are no word lists for {name}. Set language to one of "
                f"{', '.join(languages_with('opinions.toml'))}, give a lexicon, or fit with "
                "induce=True."
            )
        return model


_File = tuple[str, int] | None


def _version(path: str | os.PathLike[str] | None) -> _File:
    """A file and when it last changed, so that an edited one is read again."""
    if path is None:
        return None
    if not (file := Path(path).expanduser()).is_file():
        raise InputError(f"There is no lexicon file at {path}. Check the path.")
    return str(file.resolve()), file.stat().st_mtime_ns


@lru_cache(maxsize=8)
def _build(code: str, lexicon: _File, sizes: _File, whole: bool, count: int) -> LexiconModel:
    language = get_language(code)
    labels, thresholds = _SCALES[count]
    classes, _ = Classes.encode(labels, labels)
    ranks = np.argsort(np.array(classes.order))
    slopes = _SLOPE * (ranks - ranks.mean())
    intercepts = -_SLOPE * np.cumsum([0, *thresholds])[ranks]
    lists = _word_lists(language, lexicon and lexicon[0], sizes and sizes[0])
    calibration, check = Calibration(slopes[None], intercepts), LanguageCheck.for_language(code)
    return LexiconModel(classes, lists, {}, DEFAULTS, whole, calibration, language, check)


def _word_lists(language: Language, lexicon: str | None, sizes: str | None) -> WordLists:
    lists = shipped_word_lists(language.code) or WordLists()
    if not (lexicon or sizes):
        return lists
    from sentirule.lexicon.sources import read_polarities  # brings in the table readers

    if lexicon and lexicon.lower().endswith(".toml"):
        lists = read_word_lists(lexicon, language)
    elif lexicon:
        lists = lists.with_polarities(read_polarities(lexicon, language), language)
    if sizes:
        rated = read_polarities(sizes, language)
        rerated = {
            e: copysign(rated.get(e, _UNRATED_STRENGTH), old) for e, old in lists.polarities.items()
        }
        lists = lists.plus(rerated)
    return lists


def _guess_language(texts: Column) -> str:
    if code := detect_language(texts):
        return code
    # "Genial" leaves doubt, but it is likelier in one of our languages than in the rest.
    likeliest = Counter(
        code for code in row_languages(texts[:SAMPLE_ROWS]).tolist() if code != OTHER
    )
    return max(likeliest, key=likeliest.__getitem__, default=default_language())


def _infer_order(classes: Classes, indexes: np.ndarray, scores: np.ndarray) -> tuple[int, ...]:
    if None not in classes.polarities:
        return tuple(np.argsort(np.array(classes.polarities)).tolist())
    means = np.bincount(indexes, scores) / np.bincount(indexes)
    order = np.argsort(means, kind="stable")
    if classes.labels.dtype.kind in "biuf":  # numbers keep their order, but may run either way
        falling = np.cov(indexes, scores)[0, 1] < 0
        order = np.arange(len(classes))[:: -1 if falling else 1]
    _log.info("From worst to best, the labels are taken as %s.", classes.labels[order].tolist())
    return tuple(order.tolist())

"""Which language each text is in, and which most of a file is in."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sentirule.languages import default_language, languages_with
from sentirule.text.buffers import Column, Texts, as_column, share, take_texts, utf8
from sentirule.text.detector import detector
from sentirule.text.detector_kernels import NAT
from sentirule.text.language import Language, get_language
from sentirule.threads import map_threads

OTHER = "other"  # stands for any language that has no built-in model
SAMPLE_ROWS = 1000
_GOLDEN_RATIO = (1 + 5**0.5) / 2

# Before a file is read, it counts as this many texts in the default language, in each other
# language that has a model, and in each of the rest.
_STARTS = 0.8, 0.2, 0.02
# However many texts are in other languages, each keeps this share.
_FLOORS = 0.03, 0.004, 0.003
_NEARLY_ALL = 0.9


@cache
def _has_model() -> np.ndarray:
    return np.isin(detector().codes, languages_with("model.sentirule"))


@cache
def _by_language(default: float, built_in: float, other: float) -> np.ndarray:
    values = np.where(_has_model(), built_in, other)
    values[detector().codes.index(default_language())] = default
    return values


@cache
def row_codes() -> np.ndarray:
    """The languages that a row can be given: those with a model, and then OTHER."""
    return np.append(np.array(detector().codes)[_has_model()], OTHER)


@dataclass(frozen=True, eq=False)
class LanguageMix:
    """What is known of a file's languages. It decides the texts that are too short to tell.

    `counts` has, for each of the detector's languages, the sampled texts that are surely in it.
    `prior` is what each costs a text at the start, and `places` is its place in `row_codes`.
    The last of `places` is for a text with no words.
    """

    counts: np.ndarray
    prior: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, texts: Texts) -> "LanguageMix":
        """From a sample that is spread over the texts."""
        found, sure = detector().find(_sample(texts), _no_mix().prior)
        return cls.from_counts(np.bincount(found[sure], minlength=len(_has_model())))

    @classmethod
    def from_counts(cls, counts: np.ndarray) -> "LanguageMix":
        has_model = _has_model()
        weights = counts + _by_language(*_STARTS) + _by_language(*_FLOORS) * counts.sum()
        prior = (NAT * np.log(weights.max() / weights)).astype(np.int16)
        places = np.where(has_model, has_model.cumsum() - 1, has_model.sum())
        wordless = weights[has_model].argmax()
        return cls(counts, prior, np.append(places, wordless).astype(np.int8))

    @property
    def main(self) -> str | None:
        """The commonest language, or None if no text is surely in any."""
        return detector().codes[self.counts.argmax()] if self.counts.any() else None

    @property
    def is_mixed(self) -> bool:
        return bool(self.counts.max() < _NEARLY_ALL * self.counts.sum())

    @property
    def lacks_models(self) -> bool:
        """Whether nearly all the texts are in languages that have no built-in model."""
        return bool(self.counts[~_has_model()].sum() > _NEARLY_ALL * self.counts.sum())

    def rows(self, piece: Column) -> np.ndarray:
        """Each text's place in `row_codes`."""
        return self.places[detector().find(piece, self.prior)[0]]


@cache
def _no_mix() -> LanguageMix:
    return LanguageMix.from_counts(np.zeros(len(_has_model()), np.int64))


def _sample(texts: Texts) -> Column:
    column = as_column(texts)
    if len(column) <= SAMPLE_ROWS:
        return column
    # Not at even steps, which would see one language of a file whose rows take turns.
    rows = np.arange(SAMPLE_ROWS) * _GOLDEN_RATIO % 1 * len(column)
    rows = np.array(sorted(set(rows.astype(np.int64).tolist())))  # `np.unique` imports numpy.ma
    if type(column) is list:
        return [column[row] for row in rows.tolist()]
    return take_texts(utf8(column), rows)


def row_languages(texts: Texts) -> np.ndarray:
    """The code of each text's language, or OTHER if there is no built-in model for it."""
    column = as_column(texts)
    return row_codes()[np.concatenate(map_threads(LanguageMix.of(column).rows, share(column)))]


def detect_language(texts: Texts) -> str | None:
    """The code of the language that most texts are in, whether or not it has a model.

    It is UNKNOWN for a language with no word list, and None if the texts give no sign of any.
    """
    return LanguageMix.of(texts).main


def settle_language(language: str | Language, texts: Texts) -> Language:
    """What a `language` option comes to. Every "auto" in the package is settled here."""
    if language == "auto":
        language = detect_language(texts) or default_language()
    return get_language(language)

"""The built-in models as one: each text goes to the model of its own language."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sentirule.errors import InputError
from sentirule.model_file import Parts
from sentirule.scoring.classes import Classes
from sentirule.scoring.explanation import Evidence, Explanation
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import EMPTY, OTHER_LANGUAGE, STATUSES, Verdicts, no_reasons
from sentirule.text.buffers import (
    PIECE_SIZE,
    Column,
    Encoded,
    Texts,
    as_column,
    as_strings,
    share,
    take_texts,
    utf8,
)
from sentirule.text.detection import OTHER, LanguageMix, row_codes
from sentirule.threads import map_threads

if TYPE_CHECKING:
    import pyarrow as pa

    from sentirule.rules.model import RuleModel

# Each piece brings each model's tables back into the CPU's cache, so a mix takes larger pieces.
_MIXED_PIECE_SIZE = 3 * PIECE_SIZE
_NOT_ONE_FILE = '"auto" is several models, and a file holds one. Save one, such as load("en").'


@dataclass(slots=True)
class LanguageVerdicts(Verdicts):
    """`places` has each text's place in `detection.row_codes`."""

    places: np.ndarray

    @property
    def languages(self) -> np.ndarray:
        """Each text's language code, which is "other" if its status is other-language."""
        return row_codes()[self.places]


@dataclass(eq=False, repr=False)
class MultilingualModel(ScoringModel):
    """What `load("auto")` gives. A language's model is opened when a text first needs it.

    A text that is too short to tell follows the other texts of its call, or those that were given
    to `for_texts`. With `only`, every text goes to that language's model.
    """

    kind = "multilingual"
    classes = Classes(np.array(["negative", "neutral", "positive"]), (0, 1, 2))

    open_language: "Callable[[str], RuleModel]"
    mix: LanguageMix | None = None
    only: str | None = None
    _opened: "dict[str, RuleModel]" = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._lock = Lock()

    def __repr__(self) -> str:
        return f"<MultilingualModel: {self.only or ', '.join(row_codes()[:-1])}>"

    def model(self, code: str) -> "RuleModel":
        """The rule model of one language."""
        with self._lock:
            if code not in self._opened:
                self._opened[code] = self.open_language(code)
            return self._opened[code]

    def for_texts(self, texts: Texts) -> Self:
        """The same model, with a sample of a file to decide its shortest texts in every batch."""
        return replace(self, mix=LanguageMix.of(texts))

    def judge(self, texts: Texts, ranked: bool = False) -> LanguageVerdicts:
        column = as_column(texts)
        if not (self.mix or self.only):
            return self.for_texts(column).judge(column, ranked)
        is_mixed = self.mix is not None and self.mix.is_mixed
        pieces = share(column, _MIXED_PIECE_SIZE if is_mixed else None)
        parts = map_threads(partial(self.judge_piece, ranked=ranked), pieces)
        return LanguageVerdicts.concatenate(parts)

    def predict(self, texts: Texts) -> np.ndarray:
        """Each text's class, or "other-language" where no model could read it."""
        verdicts = self.judge(texts)
        answers = np.append(self.classes_, STATUSES[OTHER_LANGUAGE])
        return answers[np.where(verdicts.status == OTHER_LANGUAGE, -1, verdicts.scores.argmax(1))]

    def judge_piece(self, piece: Column, ranked: bool = False) -> LanguageVerdicts:
        texts, codes = utf8(piece), row_codes()
        places, other = self._places(piece, texts), len(codes) - 1
        counts = np.bincount(places, minlength=len(codes))[:other]
        main = counts.argmax()
        # Copying out nearly all the texts would cost more than scoring the few others twice.
        if 8 * counts[main] > 7 * len(places):
            found = self.model(str(codes[main])).judge_piece(texts, ranked)
            scores, status, mixed, counts[main] = found.scores, found.status, found.mixed, 0
            strongest = found.strongest
        else:
            scores = np.empty((len(places), len(self.classes)))
            status, mixed = np.empty(len(places), np.uint8), np.empty(len(places), np.bool_)
            strongest = no_reasons(len(places)) if ranked else None
        for place in np.flatnonzero(counts):
            rows = np.flatnonzero(places == place)
            found = self.model(str(codes[place])).judge_piece(take_texts(texts, rows), ranked)
            scores[rows], status[rows], mixed[rows] = found.scores, found.status, found.mixed
            if strongest is not None:
                strongest[rows] = found.strongest
        lacking = places == other
        scores[lacking], status[lacking], mixed[lacking] = 0, OTHER_LANGUAGE, False
        places[status == OTHER_LANGUAGE] = other
        return LanguageVerdicts(scores, status, mixed, places, strongest=strongest)

    def _places(self, piece: Column, texts: Encoded) -> np.ndarray:
        if self.only:
            return np.full(len(piece), row_codes().tolist().index(self.only), np.int8)
        return (self.mix or LanguageMix.of(piece)).rows(texts)

    def _language_of(self, text: str) -> str:
        return str(row_codes()[self._places([text], utf8([text]))[0]])

    def find_evidence(self, text: str) -> tuple[np.ndarray, list[Evidence]]:
        if (code := self._language_of(text)) == OTHER:
            return np.zeros(len(self.classes)), []
        return self.model(code).find_evidence(text)

    def explain(self, text: str) -> Explanation:
        code = self._language_of(text) if isinstance(text, str) else OTHER
        return super().explain(text) if code == OTHER else self.model(code).explain(text)

    def predict_columns(self, texts: Texts, explain: bool = False) -> "dict[str, pa.Array]":
        """The columns of any model, and then `language`, which is null for an empty text."""
        from sentirule.io.arrays import from_numpy, string_array
        from sentirule.scoring.result_table import verdict_columns

        column = as_column(texts)
        verdicts, reasons = (
            self.judge_with_reasons(column) if explain else (self.judge(column), None)
        )
        columns = verdict_columns(self.classes_, verdicts, self.answered(verdicts.status), reasons)
        places = from_numpy(verdicts.places, verdicts.status != EMPTY)
        return columns | {"language": string_array(row_codes().tolist()).take(places)}

    def judge_with_reasons(self, column: Column) -> "tuple[LanguageVerdicts, pa.Array]":
        verdicts = self.judge(column, ranked=True)
        strongest = verdicts.strongest
        assert strongest is not None
        return verdicts, self._lines(
            verdicts.places, lambda model, rows: model.spell_reasons(strongest[rows])
        )

    def reasons(self, column: Column, scores: np.ndarray) -> "pa.Array":
        texts = np.array(as_strings(column), object)
        return self._lines(
            self.judge(column).places,
            lambda model, rows: model.reasons(texts[rows].tolist(), scores[rows]),
        )

    def _lines(
        self, places: np.ndarray, spell: "Callable[[RuleModel, np.ndarray], pa.Array]"
    ) -> "pa.Array":
        """Each text's reasons, which `spell` gives for the rows of one model at a time."""
        import pyarrow as pa

        from sentirule.io.arrays import from_numpy, string_array

        lines, picks = [string_array([""])], np.zeros(len(places), np.int64)
        for place, code in enumerate(row_codes()[:-1].tolist()):
            if len(rows := np.flatnonzero(places == place)):
                picks[rows] = sum(map(len, lines)) + np.arange(len(rows))
                lines.append(spell(self.model(code), rows))
        return pa.concat_arrays(lines).take(from_numpy(picks))

    def to_parts(self) -> Parts:
        raise InputError(_NOT_ONE_FILE)

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        raise InputError(_NOT_ONE_FILE)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker opens the models that its own texts need.
        return type(self), (self.open_language, self.mix, self.only)

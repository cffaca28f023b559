"""The light aspect model: it finds aspects, judges them and explains why."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

import numpy as np

from sentirule.aspects import categories, encoding, polarity, targets
from sentirule.aspects.background import Background, Passage
from sentirule.aspects.encoding import EncoderHeads
from sentirule.aspects.explaining import Judged, Mention, explain_mentions
from sentirule.aspects.linear import Detector, Linear
from sentirule.aspects.listed import AspectList, Aspects
from sentirule.aspects.mentions import NO_CATEGORY, Mentions
from sentirule.aspects.targets import Spans
from sentirule.errors import InputError
from sentirule.model_file import Parts, require, write_model
from sentirule.scoring.classes import Classes
from sentirule.scoring.verdicts import softmax
from sentirule.text.buffers import Column, Texts, as_column, as_strings, as_text, share
from sentirule.text.flags import SENTENCE_START
from sentirule.text.language_check import LanguageCheck, foreign_rows
from sentirule.text.tokens import Tokens
from sentirule.threads import map_threads

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

PIECE_SIZE = 1 << 18  # characters
_PIECE_TOKENS = 1 << 16
_MENTIONS_AT_ONCE = 4096


@dataclass(eq=False, repr=False)
class AspectModel:
    """Texts may be a list, a NumPy array, or a pandas, Polars or Arrow column.

    A model finds `targets` and `categories` only if its training data had them. It is safe to call
    from several threads.
    """

    kind: ClassVar[str] = "aspects"

    background: Background
    language_check: LanguageCheck
    classes: Classes
    polarity: Linear
    targets: Detector | None
    categories: Detector | None
    category_names: list[str]
    paired: bool  # whether every target has a category
    encoded: EncoderHeads | None = None

    def __post_init__(self) -> None:
        self.scanner, self.language = self.background.scanner, self.background.language
        self._numbers = {name: number for number, name in enumerate(self.category_names)}
        self._votes = self.language_check.votes(self.scanner.vocabulary)

    def __repr__(self) -> str:
        return f"<AspectModel: {self.describe()}, as {self.classes_.tolist()}>"

    def describe(self) -> str:
        """What the model finds, such as "targets and 13 categories"."""
        counted = [f"{len(self.category_names)} categories"] * bool(self.categories)
        return " and ".join(["targets"] * bool(self.targets) + counted) or "given aspects"

    @property
    def classes_(self) -> np.ndarray:
        return self.classes.labels

    def predict_frame(self, texts: Texts, aspects: Aspects | None = None) -> "pl.DataFrame":
        """A row for each mention: `row` (the text's position), `target`, `start`, `end`,
        `category`, `polarity`, `confidence` and `opinion` (the words behind the polarity).

        With `aspects`, a list of terms or a dict from a name to its terms, only those are found.
        """
        import polars as pl

        columns = self.predict_columns(texts, aspects).items()
        return pl.DataFrame([pl.Series(name, column) for name, column in columns])

    def predict_columns(
        self, texts: Texts, aspects: Aspects | None = None
    ) -> "dict[str, pa.Array]":
        """The columns of `predict_frame`, as Arrow arrays."""
        from sentirule.aspects.result_table import join_columns, mention_columns

        listed = None if aspects is None else AspectList(aspects, self.language)
        pieces = share(texts, PIECE_SIZE)
        firsts = np.cumsum([0, *map(len, pieces)]).tolist()

        def work(job: tuple[Column, int]) -> "dict[str, pa.Array]":
            judged = self._search(job[0], listed)
            rows = judged.passage.reviews[judged.mentions.sentences]
            return mention_columns(job[0], rows, job[1], judged)

        return join_columns(self.map(work, list(zip(pieces, firsts, strict=False))))

    def explain(self, text: str, aspects: Aspects | None = None) -> list[Mention]:
        """Each mention in one text, with every word's part in its scores."""
        if not isinstance(text, str | None):
            raise InputError(f"explain takes one text, not a {type(text).__name__}.")
        text = as_text(text)
        listed = None if aspects is None else AspectList(aspects, self.language)
        return list(explain_mentions(text, self._search([text], listed)))

    def judge_spans(
        self, tokens: Tokens, first: np.ndarray, stop: np.ndarray, texts: Texts = None
    ) -> np.ndarray:
        """Probabilities (spans, classes) for ranges of `tokens.words`, in whole reviews.

        A model with an encoder also needs the `texts`, and tokens that have spans.
        """
        first, stop = np.asarray(first, np.int64), np.asarray(stop, np.int64)
        fits = first.ndim == 1 and first.shape == stop.shape
        if not (fits and ((first >= 0) & (first < stop) & (stop <= len(tokens.words))).all()):
            raise InputError(
                "Each span needs a first token, and a stop after it within the tokens."
            )
        order = np.argsort(first, kind="stable")
        ascending, scores = first[order], np.empty((len(first), len(self.classes)))

        def work(low: int, passage: Passage) -> None:
            edges = ascending.searchsorted([low, low + len(passage.tokens.words)])
            own = order[edges[0] : edges[1]]
            sentences = passage.sentences_of(first[own] - low)
            ends = np.minimum(stop[own] - low, passage.tokens.offsets[sentences + 1])
            mentions = Mentions.of_spans(sentences, first[own] - low, ends)
            scores[own] = self.judge(passage, mentions, opinions=False).scores

        self._over(tokens, texts, work)
        return softmax(scores)

    def map(self, work: Callable[[Item], Result], jobs: list[Item]) -> list[Result]:
        """Do the jobs on all threads, unless the encoder is using them."""
        return list(map(work, jobs)) if self.encoded else map_threads(work, jobs)

    def read(
        self, sentences: Tokens, reviews: np.ndarray, texts: Texts, rows: np.ndarray
    ) -> Passage:
        """Sentence `s` belongs to review `reviews[s]`, and lies in `texts[rows[s]]`."""
        passage = self.background.read(sentences, reviews)
        if self.encoded:
            strings = as_strings(texts)
            passage.vectors = encoding.encode(self.encoded.encoder, strings, sentences, rows)
        return passage

    def find(self, passage: Passage) -> Mentions:
        """The targets and categories of each sentence."""
        first, stop, _ = self._find_spans(passage)
        found = Mentions.of_spans(passage.sentences_of(first), first, stop)
        if not self.categories:
            return found
        linear = self.categories.linear
        scores = linear.score(categories.sentence_rows(passage))
        if self.encoded and passage.vectors:
            scores += self.encoded.score("categories", passage.vectors.sentences)
        margins = scores - self.categories.threshold
        return categories.with_categories(found, passage.tokens, linear, margins, self.paired)

    def judge(
        self,
        passage: Passage,
        mentions: Mentions,
        listed: AspectList | None = None,
        opinions: bool = True,
    ) -> Judged:
        """The class scores of mentions and, if asked, where their opinion words are.

        Their categories are those of `listed`, if it found them.
        """
        names = listed.names if listed else self.category_names
        known = np.array([*(self._numbers.get(name, NO_CATEGORY) for name in names), NO_CATEGORY])
        judged = Judged(passage, mentions, names, known, self.classes, self.polarity)
        for low in range(0, len(mentions.first), _MENTIONS_AT_ONCE):
            part = slice(low, low + _MENTIONS_AT_ONCE)
            rows, sources = judged.features(part)
            judged.scores[part] = self.polarity.score(rows)
            if self.encoded and passage.vectors:
                inputs = encoding.mention_inputs(passage, mentions.take(part))
                judged.scores[part] += self.encoded.score("polarity", inputs)
            if opinions:
                judged.locate_opinions(part, rows, sources)
        return judged

    def _find_spans(self, passage: Passage) -> Spans:
        if not self.targets:
            return Spans(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))
        scores = self.targets.linear.score(targets.token_rows(passage))
        if self.encoded and passage.vectors:
            scores += self.encoded.score("targets", encoding.token_inputs(passage))
        return targets.likely_spans(scores, passage.tokens.flags, self.targets.threshold)

    def _read_reviews(self, tokens: Tokens, texts: Texts) -> Passage:
        sentences, rows = tokens.split_at(SENTENCE_START)
        return self.read(sentences, rows, texts, rows)

    def _search(self, piece: Column, listed: AspectList | None) -> Judged:
        tokens = self.scanner.scan_known(piece, spans=True)
        passage = self._read_reviews(tokens, piece)
        mentions = listed.find(piece, passage) if listed else self.find(passage)
        foreign = foreign_rows(tokens, self._votes)[passage.reviews]
        return self.judge(passage, mentions.take(~foreign[mentions.sentences]), listed)

    def _over(
        self, tokens: Tokens, texts: Texts, work: Callable[[int, Passage], Result]
    ) -> list[Result]:
        """Call `work` with each piece of the tokens, and the position of its first token."""
        if self.encoded and (texts is None or len(tokens.starts) != len(tokens.words)):
            raise InputError("A model with an encoder needs the texts, and tokens with spans.")
        column = as_column(texts) if self.encoded else []
        tokens = tokens.in_vocabulary(self.scanner.vocabulary)

        def read(rows: slice) -> Result:
            offsets = tokens.offsets[rows.start : rows.stop + 1]
            own = slice(offsets[0], offsets[-1])
            arrays = {n: getattr(tokens, n)[own] for n in ("words", "flags", "starts", "ends")}
            piece = replace(tokens, offsets=offsets - offsets[0], **arrays)
            return work(int(offsets[0]), self._read_reviews(piece, column[rows]))

        return self.map(read, list(pieces_at(tokens.offsets[:-1] // _PIECE_TOKENS)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which `sentirule.load` opens."""
        write_model(path, self.kind, self.to_parts())

    def to_parts(self) -> Parts:
        parts = Parts({"category_names": self.category_names, "paired": self.paired})
        parts.add_child("gate", self.language_check.to_parts())
        for name in ("background", "classes", "polarity", "targets", "categories", "encoded"):
            if child := getattr(self, name):
                parts.add_child(name, child.to_parts())
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        background = Background.from_parts(parts.child("background"))
        classes, names = (
            Classes.from_parts(parts.child("classes")),
            parts.settings["category_names"],
        )
        require(type(names) is list and all(type(name) is str for name in names), "bad categories")
        require(classes.labels.dtype.kind == "U", "its classes are not text")
        require(bool(names) == ("categories" in parts.settings), "its categories have no weights")
        words = len(background.scanner.vocabulary)
        sizes = {
            "targets": len(targets.OUTPUTS),
            "categories": len(names),
            "polarity": len(classes),
        }
        sizes = {name: size for name, size in sizes.items() if name in parts.settings}
        detectors = {
            name: Detector.from_parts(parts.child(name), layout, words, sizes[name])
            for name, layout in (("targets", targets.LAYOUT), ("categories", categories.LAYOUT))
            if name in sizes
        }
        is_encoded = "encoded" in parts.settings
        return cls(
            background,
            LanguageCheck.from_parts(parts.child("gate")),
            classes,
            Linear.from_parts(parts.child("polarity"), polarity.LAYOUT, words, len(classes)),
            detectors.get("targets"),
            detectors.get("categories"),
            names,
            bool(parts.settings["paired"]),
            EncoderHeads.from_parts(parts.child("encoded"), sizes) if is_encoded else None,
        )

    def __reduce__(self) -> tuple[object, ...]:
        # Workers get the weights alone, and build their own lookup tables.
        return type(self).from_parts, (self.to_parts(),)


def pieces_at(numbers: np.ndarray) -> Iterator[slice]:
    """The runs of equal numbers; always at least one."""
    cuts = np.flatnonzero(np.diff(numbers)) + 1
    return (slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(numbers)]))

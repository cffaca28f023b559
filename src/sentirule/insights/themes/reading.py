"""Reading a file as clauses. A sample shows how it uses its words; then any rows can be read."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sentirule.aspects.model import AspectModel
from sentirule.insights.themes import stances
from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.meanings import Meanings, Sentences
from sentirule.insights.themes.usage import find_requests
from sentirule.loading import LANGUAGES, load
from sentirule.multilingual import MultilingualModel
from sentirule.rules.model import RuleModel
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import softmax
from sentirule.text.buffers import as_column
from sentirule.text.flags import CONCEDED
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import NO_SPANS, Tokens
from sentirule.text.vocabulary import Vocabulary

SAMPLE_BYTES, _LEAST_OF_A_LANGUAGE = 4_000_000, 200_000
_RECENT, _MOST_RECENT = 0.1, 3000  # of the dated reviews, and in number
_LARGE_GROUP = 1 / 30  # of the reviews; with many groups, their names hold ordinary words too
_STRAY = 0.001  # of the reviews; so few are not worth loading another language for
NO_PLACES = np.zeros((3, 0), np.int64)


@dataclass
class Block:
    """Some `reviews` of one language as `tokens`, the same as clauses, and which of those ask.

    `owners` has each clause's place among these reviews, and `clauses.reviews` that in the file.
    """

    reviews: pl.DataFrame
    tokens: Tokens
    owners: np.ndarray
    clauses: Clauses
    asks: np.ndarray


class LanguageReader:
    """Only the words of the `sample` and of the user's `examples` have a meaning.

    Any other is too rare to matter. The sample has a column `review`, with its rows in the file.
    """

    def __init__(
        self,
        language: str,
        model: ScoringModel,
        aspect_model: AspectModel | None,
        sample: pl.DataFrame,
        group_names: list[str],
        examples: list[str],
    ) -> None:
        self.judge, self.aspect_model = _rule_model(model, language), aspect_model
        self.scanner = self.judge.scanner if self.judge else Scanner(language)
        tokens = self.scanner.scan(sample["text"], spans=True)
        moods = stances.moods(sample)
        self.meanings = Meanings(language, self.scanner, tokens, moods > 0, group_names)
        words = self.meanings.words_of(tokens)
        words += self.meanings.words_of(self.scanner.scan(examples, spans=True))
        self._vocabulary = Vocabulary(filter(None, words))
        self._rows = self._vocabulary.ids(self.scanner.vocabulary)  # every scan begins with these
        self.table = self.meanings.table(self._vocabulary.words)

        self.sample = block = self._cut(sample, tokens)
        everything = np.arange(len(block.clauses))
        own_odds, _ = self._judge_wording(block, everything, NO_PLACES)
        rated = own_odds + stances.rating_odds(sample, block.owners)
        self._lessons = stances.Lessons.from_clauses(block.clauses, rated, moods[block.owners])
        self.odds = self._in_context(block, everything, own_odds)

    def read(self, reviews: pl.DataFrame) -> Block:
        return self._cut(reviews, self.scanner.scan(reviews["text"], spans=True))

    def judge_block(
        self, block: Block, which: np.ndarray, places: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log-odds of each stance for some clauses, and the aspect model's polarities for some
        `places`, whose rows are reviews of the block, starts and ends."""
        own_odds, polarities = self._judge_wording(block, which, places)
        return self._in_context(block, which, own_odds), polarities

    def _cut(self, reviews: pl.DataFrame, tokens: Tokens) -> Block:
        cut, owners = self.meanings.cut(tokens)
        as_words = self.meanings.as_words(tokens)
        added = as_words.vocabulary.spell(np.arange(len(self._rows), len(as_words.vocabulary)))
        words = np.append(self._rows, self._vocabulary.ids(added))[as_words.words]
        asking, asks = find_requests(cut, self.meanings.language), np.zeros(len(cut), np.bool_)
        asks[cut.offsets.searchsorted(asking, side="right") - 1] = True
        words[asking] = 0  # or else all requests would be one theme
        rows = reviews["review"].to_numpy()[owners]
        clauses = Clauses(self.table, cut.offsets, rows, words, cut.flags, cut.starts, cut.ends)
        return Block(reviews, tokens, owners, clauses, asks)

    def _judge_wording(
        self, block: Block, which: np.ndarray, places: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        clauses, by_rules, by_aspect = block.clauses, None, None
        of_places = np.zeros((places.shape[1], 3), np.float32)
        if self.judge and len(which):
            # What is conceded counts little towards a whole review, but is no less a complaint.
            flags = clauses.flags & ~np.uint8(CONCEDED)
            alone = Tokens(
                block.tokens.vocabulary,
                block.tokens.words,
                flags,
                clauses.offsets,
                NO_SPANS,
                NO_SPANS,
            )
            scores = self.judge.judge_tokens(alone.take(which)).scores
            by_rules = stances.by_polarity(softmax(scores), self.judge)
        if self.aspect_model and len(which) + places.shape[1]:
            # It judges each clause's weightiest word, within the whole sentence.
            at = clauses.heaviest(which)
            key_words = np.array([block.owners[which], clauses.starts[at], clauses.ends[at]])
            chances = _judge_places(
                self.aspect_model, block, self.scanner, np.hstack([key_words, places])
            )
            by_aspect, of_places = np.split(chances, [len(which)])
        return stances.wording_odds(by_rules, by_aspect, len(which)), of_places

    def _in_context(self, block: Block, which: np.ndarray, own_odds: np.ndarray) -> np.ndarray:
        odds = own_odds + stances.rating_odds(block.reviews, block.owners)[which]
        odds += self._lessons.odds(block.clauses, which)
        slants = block.reviews["slant"].gather(block.owners[which])
        return stances.with_questions(odds, block.asks[which], slants)


def _rule_model(model: ScoringModel, language: str) -> RuleModel | None:
    """Only a rule model is quick enough to judge every clause."""
    if isinstance(model, RuleModel):
        return model
    if language not in LANGUAGES:
        return None
    return model.model(language) if isinstance(model, MultilingualModel) else load(language)


def _judge_places(
    model: AspectModel, block: Block, scanner: Scanner, places: np.ndarray
) -> np.ndarray:
    tokens, texts = block.tokens, as_column(block.reviews["text"])
    if model.language != scanner.language:  # a model reads with the grammar that it was built with
        tokens = model.scanner.scan_known(texts, spans=True)
    rows, (reviews, starts, ends) = tokens.rows().astype(np.int64) << 32, places
    first = (rows | tokens.ends).searchsorted(reviews << 32 | starts, side="right")
    stop = (rows | tokens.starts).searchsorted(reviews << 32 | ends)
    first = first.clip(max=len(rows) - 1)
    chances = model.judge_spans(tokens, first, np.maximum(stop, first + 1), texts)
    return stances.by_polarity(chances, model)


class FileReader:
    """A reader for each of a file's languages, the main one first.

    `sample` is drawn by the reviews' texts, so that the order of the rows changes nothing. Recent
    reviews are drawn more often, or a new complaint would be missed in a large file.
    """

    def __init__(
        self,
        reviews: pl.DataFrame,
        language: str,
        model: ScoringModel,
        aspect_model: AspectModel | None,
        examples: list[str],
        seed: int,
    ) -> None:
        dates = reviews["date"]
        recent = dates.drop_nulls().top_k(min(int(_RECENT * dates.count()), _MOST_RECENT))
        is_recent = (
            pl.col("date").ge(recent.min()).fill_null(False) if len(recent) else pl.lit(False)
        )
        boost = 2 * max(_RECENT * len(reviews) / max(len(recent), 1), 1)
        is_stray = pl.len().over("language") < _STRAY * len(reviews)
        self.reviews = reviews.with_columns(
            language=pl.when(is_stray).then(pl.lit(language)).otherwise("language"),
            review=pl.int_range(pl.len()),
            size=pl.col("text").str.len_bytes().cast(pl.Int64),
            is_recent=is_recent,
            draw=pl.col("text").hash(seed) / pl.when(is_recent).then(boost).otherwise(1.0),
        )
        drawn = self.reviews.select("review", "language", "size", "draw").sort("draw", "review")
        before, size = pl.col("size").cum_sum() - pl.col("size"), pl.col("size").sum()
        room = pl.max_horizontal(SAMPLE_BYTES * size.over("language") / size, _LEAST_OF_A_LANGUAGE)
        drawn = drawn.filter(before.over("language") < room)
        self.sample = self.reviews[drawn["review"].sort()]
        groups = reviews["group"].drop_nulls().value_counts(name="count")
        self.group_names = groups.filter(pl.col("count") > _LARGE_GROUP * len(reviews))[
            "group"
        ].to_list()
        self._model, self._examples = model, examples
        self.readers: dict[str, LanguageReader] = {}
        self.main = self._reader(language, aspect_model)
        for code in self.reviews["language"].unique().sort():
            self._reader(code)

    def _reader(self, code: str, aspect_model: AspectModel | None = None) -> LanguageReader:
        if code not in self.readers:
            sample = self.sample.filter(language=code)
            self.readers[code] = LanguageReader(
                code, self._model, aspect_model, sample, self.group_names, self._examples
            )
        return self.readers[code]

    def sentences(self, texts: list[str], by_clause: bool = False) -> Sentences:
        """Other texts, or their clauses, each read in its own language."""
        codes = np.full(len(texts), self.main.meanings.language, object)
        if texts and isinstance(self._model, MultilingualModel):
            told = self._model.judge(texts).languages
            codes = np.where(np.isin(told, LANGUAGES), told, codes)
        parts = [self.main.meanings.read([], by_clause)]
        for code in sorted(set(codes)):
            own = np.flatnonzero(codes == code)
            part = self._reader(code).meanings.read([texts[at] for at in own], by_clause)
            parts.append(part._replace(texts=own[part.texts]))
        joined = [np.concatenate(columns) for columns in zip(*parts, strict=True)]
        order = joined[0].argsort(kind="stable")
        return Sentences(*(column[order] for column in joined))

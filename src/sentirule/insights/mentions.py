"""Where each topic is mentioned, going by its definition alone. Blocks keep the memory flat."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit
from threadpoolctl import threadpool_limits

from sentirule.insights.polarity import POLARITIES
from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.examples import Definition, ExampleMatcher, as_marks
from sentirule.insights.themes.reading import FileReader, LanguageReader
from sentirule.insights.themes.stances import ASKS
from sentirule.insights.topics import PRAISE, PROBLEM, REQUEST, Topic
from sentirule.progress import track
from sentirule.text.ragged import gather_ranges
from sentirule.threads import map_threads, thread_count

_BLOCK_BYTES = 1 << 21
_BLOCKS_A_THREAD = 6  # between two reports of progress
_MOST_TERMS = 6  # of a topic that has only examples
_NEGATIVE, _NEUTRAL, _POSITIVE, _JUDGED = 0, 1, 2, -1
_SIDE_OF_KIND = {PROBLEM: _NEGATIVE, REQUEST: _NEUTRAL, PRAISE: _POSITIVE}


def find_mentions(
    topics: list[Topic], definitions: list[Definition], occurrences: pl.DataFrame, file: FileReader
) -> pl.DataFrame:
    """`occurrences` has the places of the topics' terms, in order of review."""
    jobs = []
    for code, reader in file.readers.items():
        reviews = file.reviews.filter(language=code).select("review", "size")
        if len(reviews):
            finder = _Finder(topics, reader, ExampleMatcher(topics, definitions, reader.table))
            blocks = reviews.with_columns(pl.col("size").cum_sum() // _BLOCK_BYTES)
            jobs += [(finder, block["review"]) for block in blocks.partition_by("size")]
    edges = occurrences["review"].to_numpy().searchsorted(np.arange(len(file.reviews) + 1))

    def find(job: tuple[_Finder, pl.Series]) -> pl.DataFrame:
        finder, rows = job
        places, _ = gather_ranges(edges, rows.to_numpy())
        return finder.find(file.reviews[rows], occurrences[places])

    step, frames = _BLOCKS_A_THREAD * thread_count(), []
    with threadpool_limits(1):
        for low in track(range(0, len(jobs), step), "Reading mentions", -(-len(jobs) // step)):
            frames += map_threads(find, jobs[low : low + step])
    mentions = pl.concat(frames)
    return _with_common_terms(
        mentions if mentions["review"].is_sorted() else mentions.sort("review", maintain_order=True)
    )


@dataclass
class _Finder:
    topics: list[Topic]
    reader: LanguageReader
    matcher: ExampleMatcher

    def find(self, reviews: pl.DataFrame, occurrences: pl.DataFrame) -> pl.DataFrame:
        block = self.reader.read(reviews)
        clauses = block.clauses
        rows, starts, ends = (occurrences[name].to_numpy() for name in ("review", "start", "end"))
        by_terms = occurrences.drop("review").with_columns(
            clause=clauses.holding(rows, starts),
            marks=as_marks(starts, ends, np.arange(len(rows) + 1)),
        )
        candidates = self.matcher.candidates(clauses)
        places = np.array([reviews["review"].search_sorted(rows), starts, ends], np.int64)
        # The aspect model cannot see the question, under which a bare "breakfast" may complain.
        by_clause = reviews["slant"].is_not_null().to_numpy()[places[0]] | (
            not self.reader.aspect_model
        )
        judged = np.union1d(candidates["clause"], by_terms["clause"].filter(by_clause))
        odds, polarities = self.reader.judge_block(block, judged, places)

        def odds_of(found: pl.DataFrame) -> np.ndarray:
            return odds[judged.searchsorted(found["clause"].to_numpy())]

        polarities[by_clause] = _polarities(odds_of(by_terms.filter(by_clause)))
        by_terms = self._with_polarity(by_terms, polarities)
        by_terms = by_terms.filter(~self._are_excluded(by_terms, clauses))
        by_examples = self.matcher.mentions(candidates, odds_of(candidates), clauses)
        by_examples = by_examples.join(by_terms, ["clause", "topic"], "anti")
        by_examples = self._with_polarity(by_examples, _polarities(odds_of(by_examples)))
        found = pl.concat(
            [by_terms.with_columns(by_term=True), by_examples.with_columns(by_term=False)],
            how="diagonal",
        )
        names = pl.Series([topic.name for topic in self.topics], dtype=pl.String).rank("ordinal")
        found = self._within_parents(found)
        found = found.sort("clause", "start", "end", pl.lit(names).gather("topic"))
        at = found["clause"].to_numpy()
        quote_start, quote_end = clauses.sentences(at)
        return found.with_columns(
            review=clauses.reviews[at],
            clause=clauses.spans(at)[0],
            quote_start=pl.min_horizontal("start", pl.Series(quote_start)),
            quote_end=pl.max_horizontal("end", pl.Series(quote_end)),
        ).with_columns(pl.col(pl.Int64).cast(pl.Int32), pl.col("agreement").cast(pl.Float32))

    def _with_polarity(self, found: pl.DataFrame, chances: np.ndarray) -> pl.DataFrame:
        """A problem is negative and praise positive. An aspect is as its mention is judged."""
        fixed = np.array([_SIDE_OF_KIND.get(topic.kind, _JUDGED) for topic in self.topics], int)
        fixed, verdicts = fixed[found["topic"].to_numpy()], chances.argmax(axis=1)
        sides = np.where(fixed == _JUDGED, verdicts, fixed)
        if "agreement" not in found:
            found = found.with_columns(agreement=chances[np.arange(len(found)), sides])
        polarity = pl.Series(POLARITIES.categories, dtype=POLARITIES).gather(sides)
        agrees = pl.Series((verdicts == sides) | (sides == _NEUTRAL))
        return (
            found.with_columns(polarity=polarity).filter(~pl.col("judged") | agrees).drop("judged")
        )

    def _are_excluded(self, by_terms: pl.DataFrame, clauses: Clauses) -> np.ndarray:
        excluded, at = np.zeros(len(by_terms), np.bool_), by_terms["clause"].to_numpy()
        for number, topic in enumerate(self.topics):
            if topic.exclude and (topic.terms or topic.judged_terms):
                own = np.flatnonzero(by_terms["topic"] == number)
                excluded[own] = self.matcher.definitions[number].excludes(
                    clauses.directions(at[own])
                )
        return excluded

    def _within_parents(self, found: pl.DataFrame) -> pl.DataFrame:
        """A narrower topic only picks among its broad one's mentions, so it never changes them."""
        numbers = {topic.name: number for number, topic in enumerate(self.topics)}
        parents = pl.Series([numbers.get(t.parent or "") for t in self.topics], dtype=pl.Int32)
        place = pl.col("clause") * len(self.topics)
        mentioned = (place + pl.col("topic")).implode()
        return found.filter(
            (place + parents.gather(found["topic"])).is_in(mentioned).fill_null(True)
        )


def _polarities(odds: np.ndarray) -> np.ndarray:
    negative, positive = expit(odds[:, :ASKS]).T
    return np.column_stack([negative, (1 - negative - positive).clip(min=0), positive])


def _with_common_terms(mentions: pl.DataFrame) -> pl.DataFrame:
    """Of the key words that examples found, only each topic's commonest are listed as its terms."""
    common = (
        mentions.select("topic", "term")
        .filter(~mentions["by_term"])
        .group_by("topic", "term")
        .len()
        .sort("len", pl.col("term").cast(pl.String), descending=[True, False])
        .filter(pl.int_range(pl.len()).over("topic") < _MOST_TERMS)
    )
    key = pl.col("topic").cast(pl.Int64) * 2**32 + pl.col("term").to_physical()
    is_listed = pl.col("by_term") | key.is_in(common.select(key).to_series().implode())
    return mentions.with_columns(term=pl.when(is_listed).then("term")).drop("by_term")

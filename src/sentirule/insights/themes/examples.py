"""Topics that are defined by example sentences, and the clauses that mention them.

Each topic is matched by itself, so that no change to one can move another's mentions.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import expit

from sentirule.errors import InputError
from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.stances import STANCE_OF_KIND
from sentirule.insights.topics import Topic
from sentirule.terminal import excerpt
from sentirule.text.ragged import gather_ranges, row_numbers
from sentirule.text.tokens import readable
from sentirule.threads import map_threads
from sentirule.vectors.sentences import unit_rows

CLOSE = 0.5  # no clause further than this cosine is a mention
LEAST_SUBSTANCE = 0.3
_KINDRED = 0.2  # examples closer than this cosine lend each other their meaning
_SAME_CLAUSE = 0.85  # the cosine at which `exclude` removes a mention that a term found
# The evidence for a mention, in log-odds: the stance's, and what these add. They come from a
# logistic regression on 756 model-labelled mentions from 12 files.
_PER_COSINE, _USUAL_COSINE = 9.0, 0.7
_PER_LOG_LENGTH, _LENGTHS = 1.4, (4, 8, 18)  # other words dilute a long clause, so it gets a hand
_UNLIKE_IN_NEGATION = 2.0  # "no hidden charges" beside "hidden charges"
_LEAST_EVIDENCE = -1.0
_LEAST_ODDS = -2.0  # of the stance alone
_MARKED = 0.3  # of the part played by the clause's weightiest word
_MOST_TERMS = 6
_BLOCK = 8192
_SCHEMA = pl.Schema({"clause": pl.Int64, "topic": pl.Int32, "agreement": pl.Float32})


@dataclass
class Definition:
    """A clause fits if it is close to one of the `centres`, and no closer to one of the `rivals`.

    `negated` is the share of the examples that hold a negation.
    """

    centres: np.ndarray
    rivals: np.ndarray
    negated: float = 0.0

    @classmethod
    def of_directions(cls, examples: np.ndarray, excluded: np.ndarray) -> Self:
        """One sentence is a rough guide, so each example is averaged with those like it."""
        return cls(unit_rows((examples @ examples.T - _KINDRED).clip(min=0) @ examples), excluded)

    @classmethod
    def of_topic(cls, topic: Topic, clauses: Clauses) -> Self:
        directions, is_negated = clauses.read(topic.examples)
        for example, direction in zip(topic.examples, directions, strict=True):
            if not direction.any():
                raise InputError(
                    f"The example {excerpt(example)} of the topic {excerpt(topic.name)} has no "
                    "word in it. Change or delete it."
                )
        definition = cls.of_directions(directions, clauses.read(topic.exclude, by_clause=True)[0])
        definition.negated = float(is_negated.mean())
        return definition

    def closeness(self, directions: np.ndarray) -> np.ndarray:
        """The cosine of each clause to its nearest centre, or 0 where a rival is nearer."""
        nearest: np.ndarray = (self.centres @ directions.T).max(axis=0)
        close = np.flatnonzero(nearest >= CLOSE)
        rivalry = (self.rivals @ directions[close].T).max(axis=0, initial=0)
        nearest[close[rivalry > nearest[close] - 1e-4]] = 0
        return nearest


def match_examples(clauses: Clauses, topics: list[Topic]) -> pl.DataFrame:
    """The mentions of those topics that have examples. Each is a `clause`."""
    definitions = {n: Definition.of_topic(t, clauses) for n, t in enumerate(topics) if t.examples}
    frames = [pl.DataFrame(schema=_SCHEMA)]
    for kind in sorted({topics[number].kind for number in definitions}):
        own = {n: definition for n, definition in definitions.items() if topics[n].kind == kind}
        frames += _match(clauses, own, STANCE_OF_KIND.get(kind))
    found = pl.concat(frames).sort("topic", "clause")
    at = found["clause"].to_numpy()
    starts, ends = clauses.spans(at)
    found = found.with_columns(review=clauses.reviews[at], start=starts, end=ends, judged=False)
    return found.hstack(_key_words(found, definitions, clauses))


def _match(
    clauses: Clauses, definitions: dict[int, Definition], stance: int | None
) -> list[pl.DataFrame]:
    odds = np.ones(len(clauses), np.float32) if stance is None else clauses.odds[:, stance]
    possible = np.flatnonzero((odds > _LEAST_ODDS) & (clauses.substance >= LEAST_SUBSTANCE))
    topics = np.array(list(definitions))
    negated = np.array([definition.negated for definition in definitions.values()])
    shortest, usual, longest = _LENGTHS

    def match(block: np.ndarray) -> pl.DataFrame:
        counts = clauses.counts(block)
        directions = unit_rows(counts @ clauses.table.vectors)
        closeness = np.array([each.closeness(directions) for each in definitions.values()])
        numbers, at = np.nonzero(closeness >= CLOSE)
        unlike = np.abs((counts @ clauses.table.is_negator > 0)[at] - negated[numbers])
        evidence = (
            odds[block[at]]
            + _PER_COSINE * (closeness[numbers, at] - _USUAL_COSINE)
            + _PER_LOG_LENGTH * np.log(np.diff(counts.indptr)[at].clip(shortest, longest) / usual)
            - _UNLIKE_IN_NEGATION * unlike * (stance is not None)
        )
        agreement = closeness[numbers, at] * expit(evidence / 2)
        found = pl.DataFrame([block[at], topics[numbers], agreement], _SCHEMA, orient="col")
        return found.filter(evidence > _LEAST_EVIDENCE)

    return map_threads(match, np.split(possible, range(_BLOCK, len(possible), _BLOCK)))


def _key_words(
    found: pl.DataFrame, definitions: dict[int, Definition], clauses: Clauses
) -> pl.DataFrame:
    """The `marks` of the words that do most to put each clause in its topic, and its `term`.

    The term is the weightiest of them, if that is one of the topic's commonest.
    """
    places, offsets = gather_ranges(clauses.offsets, found["clause"].to_numpy())
    words, mentions = clauses.words[places], row_numbers(offsets)
    topics, parts = found["topic"].to_numpy()[mentions], np.zeros(len(places), np.float32)
    for number, definition in definitions.items():
        own = slice(*topics.searchsorted([number, number + 1]))
        used, inverse = np.unique(words[own], return_inverse=True)
        parts[own] = (definition.centres @ clauses.table.vectors[used].T).max(axis=0)[inverse]
    largest = np.maximum.reduceat(parts, offsets[:-1])[mentions]
    marked = pl.DataFrame(
        {"mention": mentions, "topic": topics, "word": words, "part": parts}
        | {"start": clauses.starts[places], "end": clauses.ends[places]}
    ).filter(parts >= np.minimum(_MARKED * largest, largest))
    marked = marked.group_by("mention", maintain_order=True).agg(
        pl.col("topic").first(),
        pl.col("word").get(pl.col("part").arg_max()),
        marks=pl.concat_arr("start", "end").cast(pl.List(pl.Int32)),
    )
    commonest = (
        marked.group_by("topic", "word").len().sort("len", "word", descending=True)
    ).filter(pl.int_range(pl.len()).over("topic") < _MOST_TERMS)
    written = [readable(word) for word in clauses.table.spellings[commonest["word"].to_numpy()]]
    commonest = commonest.with_columns(term=pl.Series(written, dtype=pl.Categorical()))
    return marked.join(commonest, ["topic", "word"], "left", maintain_order="left").select(
        "marks", "term"
    )


def are_excluded(mentions: pl.DataFrame, topics: list[Topic], clauses: Clauses) -> np.ndarray:
    """Which of some mentions by terms lie in a clause that their topic excludes."""
    excluded, at = np.zeros(len(mentions), np.bool_), mentions["clause"].to_numpy()
    for number, topic in enumerate(topics):
        if topic.exclude and (topic.terms or topic.judged_terms):
            own = np.flatnonzero(mentions["topic"] == number)
            rivals = clauses.read(topic.exclude, by_clause=True)[0]
            excluded[own] = (rivals @ clauses.directions(at[own]).T > _SAME_CLAUSE).any(axis=0)
    return excluded

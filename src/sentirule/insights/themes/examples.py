"""Topics that are defined by example sentences, and the clauses that mention them.

Each topic is matched by itself, so that no change to one can move another's mentions.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl
import pyarrow as pa
from scipy import sparse
from scipy.special import expit

from sentirule.errors import InputError
from sentirule.insights.themes.clauses import Clauses, first_largest
from sentirule.insights.themes.meanings import WordTable
from sentirule.insights.themes.reading import FileReader
from sentirule.insights.themes.stances import ASKS, STANCE_OF_KIND
from sentirule.insights.topics import Topic
from sentirule.io.arrays import from_numpy
from sentirule.terminal import excerpt
from sentirule.text.ragged import gather_ranges, row_numbers
from sentirule.text.tokens import readable
from sentirule.vectors.sentences import DIMENSIONS, unit_rows

CLOSE = 0.5  # no clause further than this cosine is a mention
LEAST_SUBSTANCE = 0.3
_KINDRED = 0.2  # examples closer than this cosine lend each other their meaning
_KEY_WORD = 0.25  # a word's cosine to a topic, from which it can put a clause there
_ROUGHLY_CLOSE = 0.42  # the cosine, as estimated from those words alone
_SAME_CLAUSE = 0.85  # the cosine at which `exclude` removes a mention that a term found
# The evidence for a mention, in log-odds: the stance's, and what these add. They come from a
# logistic regression on 756 model-labelled mentions from 12 files.
_PER_COSINE, _USUAL_COSINE = 9.0, 0.7
_PER_LOG_LENGTH, _LENGTHS = 1.4, (4, 8, 18)  # other words dilute a long clause, so it gets a hand
_UNLIKE_IN_NEGATION = 2.0  # "no hidden charges" beside "hidden charges"
_UNSPOKEN = 1.2  # for a clause with no opinion word and no negation
_OTHER_FAULT = 4.0  # "the parcel arrived damaged" beside "the parcel arrived late"
_ONE_OPINION, _OTHER_OPINION = 0.6, 0.25  # cosines
_LEAST_EVIDENCE = -1.4
_LEAST_ODDS = -2.0  # of the stance alone
_ANY_STANCE = 1.0  # the log-odds for an aspect, which takes them all
_WORDS_AT_ONCE = 4096
_MARKED = 0.3  # of the part played by the clause's weightiest word


@dataclass
class Definition:
    """A clause fits if it is close to one of the `centres`, and no closer to one of the `rivals`.

    `negated` is the share of the examples that hold a negation, and `opinion` the direction of
    their opinion words, or zeros if those have little in common.
    """

    centres: np.ndarray
    rivals: np.ndarray
    negated: float = 0.0
    opinion: np.ndarray = field(default_factory=lambda: np.zeros(DIMENSIONS, np.float32))

    @classmethod
    def from_directions(cls, examples: np.ndarray, excluded: np.ndarray) -> "Definition":
        """One sentence is a rough guide, so each example is averaged with those like it."""
        kinship = (examples @ examples.T - _KINDRED).clip(min=0)
        return cls(unit_rows(kinship @ examples), excluded)

    def closeness(self, directions: np.ndarray) -> np.ndarray:
        """The cosine of each clause to its nearest centre, or 0 where a rival is nearer."""
        cosines = np.vstack([self.centres, self.rivals]) @ directions.T
        nearest, rivalry = (
            each.max(axis=0, initial=0) for each in np.split(cosines, [len(self.centres)])
        )
        return np.where(rivalry > nearest - 1e-4, 0, nearest)

    def excludes(self, directions: np.ndarray) -> np.ndarray:
        return (self.rivals @ directions.T > _SAME_CLAUSE).any(axis=0)


def define(topics: list[Topic], reader: FileReader) -> list[Definition]:
    """A topic without examples has no centres."""
    examples = reader.sentences([text for topic in topics for text in topic.examples])
    excluded = reader.sentences([text for topic in topics for text in topic.exclude], True)
    example_ends = np.cumsum([0, *(len(topic.examples) for topic in topics)])
    excluded_ends = excluded.texts.searchsorted(np.cumsum([0, *(len(t.exclude) for t in topics)]))
    definitions = []
    for topic, own, others in zip(
        topics, pairwise(example_ends), pairwise(excluded_ends), strict=True
    ):
        directions = examples.directions[slice(*own)]
        for example, direction in zip(topic.examples, directions, strict=True):
            if not direction.any():
                raise InputError(
                    f"The example {excerpt(example)} of the topic {excerpt(topic.name)} has no "
                    "word in it. Change or delete it."
                )
        definition = Definition.from_directions(directions, excluded.directions[slice(*others)])
        if topic.examples:
            definition.negated = examples.is_negated[slice(*own)].mean()
            opinion = examples.opinions[slice(*own)].mean(axis=0)
            definition.opinion = unit_rows(opinion) * (np.linalg.norm(opinion) >= _ONE_OPINION)
        definitions.append(definition)
    return definitions


class ExampleMatcher:
    """Finds the mentions of some topics among the clauses of one language."""

    def __init__(
        self, topics: list[Topic], definitions: list[Definition], table: WordTable
    ) -> None:
        self.definitions, self.table = definitions, table
        self._stances = np.array([STANCE_OF_KIND.get(topic.kind, -1) for topic in topics], int)
        # In a language that lists no opinion words, any word may be one.
        self._speaks = (
            table.is_opinion | table.is_verdict | table.is_negator | ~table.polarity.any()
        )
        self._negated = np.array([definition.negated for definition in definitions])
        self._opinions = np.array([each.opinion for each in definitions]).reshape(-1, DIMENSIONS)
        self._squares = np.einsum("ij,ij->i", table.vectors, table.vectors)
        # What each word adds towards each topic. Most add next to nothing, which rules out most
        # clauses before their meanings are worked out.
        self._parts = np.zeros((len(topics), len(table.vectors)), np.float32)
        centres = np.concatenate([table.vectors[:0], *(each.centres for each in definitions)])
        ends = np.cumsum([0, *(len(each.centres) for each in definitions)])
        for low in range(0, len(table.vectors), _WORDS_AT_ONCE):
            words = slice(low, low + _WORDS_AT_ONCE)
            products = centres @ table.vectors[words].T
            for parts, own in zip(self._parts, pairwise(ends), strict=True):
                parts[words] = products[slice(*own)].max(axis=0, initial=0)
        is_key = self._parts > _KEY_WORD * np.sqrt(self._squares)
        self._key_parts = sparse.csr_array((self._parts * is_key).T)

    def candidates(self, clauses: Clauses) -> pl.DataFrame:
        """Each `clause` that is close to a `topic`, with that `closeness`."""
        rough = (clauses.counts @ self._key_parts).tocoo()
        least = _ROUGHLY_CLOSE * np.sqrt(clauses.counts @ self._squares)
        least[clauses.substance < LEAST_SUBSTANCE] = np.inf
        near = np.flatnonzero(rough.data >= least[rough.row])
        near = near[rough.col[near].argsort(kind="stable")]
        found, topics = rough.row[near].astype(np.int64), rough.col[near].astype(np.int32)
        distinct, places = np.unique(found, return_inverse=True)
        directions, closeness = clauses.directions(distinct), np.zeros(len(found), np.float32)
        ends = topics.searchsorted(np.arange(len(self.definitions) + 1))
        for definition, (low, high) in zip(self.definitions, pairwise(ends), strict=True):
            if low < high:
                closeness[low:high] = definition.closeness(directions[places[low:high]])
        pairs = pl.DataFrame({"clause": found, "topic": topics, "closeness": closeness})
        return pairs.filter(closeness >= CLOSE)

    def mentions(
        self, candidates: pl.DataFrame, odds: np.ndarray, clauses: Clauses
    ) -> pl.DataFrame:
        """The candidates that take their topic's stance, given the `odds` of each one's clause."""
        at, topics, closeness = (candidates[name].to_numpy() for name in candidates.columns)
        stances = self._stances[topics]
        odds = np.where(stances < 0, _ANY_STANCE, odds[np.arange(len(odds)), stances])
        unlike = np.abs((clauses.counts[at] @ self.table.is_negator > 0) - self._negated[topics])
        is_unspoken = (clauses.counts[at] @ self._speaks == 0) & (stances != ASKS)
        opinions, expected = self.table.opinions(clauses.counts[at]), self._opinions[topics]
        is_other_fault = np.einsum("ij,ij->i", opinions, expected) < _OTHER_OPINION
        is_other_fault &= opinions.any(axis=1) & expected.any(axis=1)
        shortest, usual, longest = _LENGTHS
        evidence = (
            odds
            + _PER_COSINE * (closeness - _USUAL_COSINE)
            + _PER_LOG_LENGTH * np.log(clauses.lengths[at].clip(shortest, longest) / usual)
            - _OTHER_FAULT * is_other_fault
            - (_UNLIKE_IN_NEGATION * unlike + _UNSPOKEN * is_unspoken) * (stances >= 0)
        )
        kept = np.flatnonzero((evidence > _LEAST_EVIDENCE) & (odds > _LEAST_ODDS))
        at, topics = at[kept], topics[kept]
        starts, ends = clauses.spans(at)
        marks, words = self._key_words(at, topics, clauses)
        agreement = (closeness * expit(evidence / 2))[kept].astype(np.float32)
        return pl.DataFrame(
            {"clause": at, "topic": topics, "start": starts, "end": ends, "agreement": agreement}
        ).with_columns(marks=marks, term=words, judged=False)

    def _key_words(
        self, at: np.ndarray, topics: np.ndarray, clauses: Clauses
    ) -> tuple[pl.Series, pl.Series]:
        """The places of the words that do most to put each clause in its topic; and the first."""
        places, offsets = gather_ranges(clauses.offsets, at)
        mentions = row_numbers(offsets)
        parts = self._parts[topics[mentions], clauses.words[places]]
        heaviest = first_largest(parts, offsets)
        marked = np.flatnonzero(parts >= _MARKED * parts[heaviest][mentions])
        rows, words = np.unique(clauses.words[places[heaviest]], return_inverse=True)
        spelled = pl.Series(map(readable, self.table.spellings[rows]), dtype=pl.Categorical())
        places = places[marked]
        marks = as_marks(clauses.starts[places], clauses.ends[places], marked.searchsorted(offsets))
        return marks, spelled.gather(words)


def as_marks(starts: np.ndarray, ends: np.ndarray, offsets: np.ndarray) -> pl.Series:
    """A list of [start, end] for each row of a ragged array."""
    pairs = pa.FixedSizeListArray.from_arrays(
        from_numpy(np.column_stack([starts, ends]).ravel()), 2
    )
    return pl.Series(pa.LargeListArray.from_arrays(from_numpy(offsets.astype(np.int64)), pairs))

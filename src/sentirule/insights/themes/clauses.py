"""All of a file's clauses, each with its meaning and its stance, whatever its language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from sentirule.aspects.model import AspectModel
from sentirule.insights.themes.meanings import Meanings, WordTable
from sentirule.insights.themes.stances import judge_wording, weigh_stances
from sentirule.insights.themes.usage import find_requests
from sentirule.loading import LANGUAGES, load
from sentirule.multilingual import MultilingualModel
from sentirule.rules.model import RuleModel
from sentirule.scoring.model import ScoringModel
from sentirule.text.buffers import as_column
from sentirule.text.flags import SENTENCE_START
from sentirule.text.ragged import gather_ranges, join_offsets
from sentirule.text.scanner import Scanner
from sentirule.vectors.sentences import DIMENSIONS, unit_rows

_LARGE_GROUP = 1 / 30  # of the reviews; with many groups, their names hold ordinary words too
_QUOTE_REACH = 3  # clauses on either side of a mention


@dataclass
class Clauses:
    """Clause `c` has the tokens from `offsets[c]` to `offsets[c + 1]`, and is in `reviews[c]`.

    A token has a row of `table` in `words`, `flags`, and its characters in `starts` and `ends`.
    `odds` has the log-odds of each stance, and `own_odds` those of complaint and praise from the
    wording alone. `languages` is 0 for the file's main language, which is the first of `meanings`.
    """

    texts: pl.Series
    model: ScoringModel
    meanings: dict[str, Meanings]
    table: WordTable
    offsets: np.ndarray
    reviews: np.ndarray
    languages: np.ndarray
    words: np.ndarray
    flags: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    odds: np.ndarray
    own_odds: np.ndarray

    def __len__(self) -> int:
        return len(self.reviews)

    def counts(self, which: np.ndarray) -> sparse.csr_array:
        """Some clauses by the words of the table."""
        places, offsets = gather_ranges(self.offsets, which)
        ones = np.ones(len(places), np.float32), self.words[places], offsets
        return sparse.csr_array(ones, (len(which), len(self.table.vectors)))

    def directions(self, which: np.ndarray) -> np.ndarray:
        """The meanings of some clauses, as unit vectors."""
        return unit_rows(self.counts(which) @ self.table.vectors)

    @cached_property
    def substance(self) -> np.ndarray:
        """How much each clause says besides verdicts and the like. One noun is about 1."""
        return np.sqrt(np.add.reduceat(self.table.substance[self.words], self.offsets[:-1]))

    def spans(self, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where some clauses start and end, in the characters of their reviews."""
        return self.starts[self.offsets[which]], self.ends[self.offsets[which + 1] - 1]

    def quote(self, clause: int, first: int, stop: int) -> str:
        """Some of a clause's tokens as they were written, on one line."""
        text: str = self.texts[int(self.reviews[clause])]
        return " ".join(text[self.starts[first] : self.ends[stop - 1]].split())

    def sentences(self, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same for their sentences, or for a part of one that is long."""
        firsts = np.append(
            np.flatnonzero(self.flags[self.offsets[:-1]] & SENTENCE_START), len(self)
        )
        following = firsts.searchsorted(which, side="right")
        opening = np.maximum(firsts[following - 1], which - _QUOTE_REACH)
        closing = np.minimum(firsts[following] - 1, which + _QUOTE_REACH)
        return self.spans(opening)[0], self.spans(closing)[1]

    def holding(self, reviews: np.ndarray, characters: np.ndarray) -> np.ndarray:
        """The clause that holds each of some places."""
        keys = self.reviews << 32 | self.starts[self.offsets[:-1]]
        order = keys.argsort(kind="stable")
        return order[keys[order].searchsorted(reviews << 32 | characters, side="right") - 1]

    def read(self, texts: list[str], by_clause: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Other texts, or their clauses, as directions; and whether each holds a negation."""
        codes = np.full(len(texts), next(iter(self.meanings)), object)
        if texts and isinstance(self.model, MultilingualModel):
            told = self.model.judge(texts).languages
            codes = np.where(np.isin(told, LANGUAGES), told, codes)
        owners, directions, negations = [np.zeros(0, int)], [np.zeros((0, DIMENSIONS), "f4")], [[]]
        for code in sorted(set(codes)):
            if code not in self.meanings:
                self.meanings[code] = Meanings(
                    code,
                    scanner := Scanner(code),
                    None,
                    scanner.scan([], spans=True),
                    np.zeros(0, bool),
                    [],
                )
            own = np.flatnonzero(codes == code)
            rows, vectors, negated = self.meanings[code].read([texts[at] for at in own], by_clause)
            owners.append(own[rows]), directions.append(vectors), negations.append(negated)
        order = np.concatenate(owners).argsort(kind="stable")
        return np.concatenate(directions)[order], np.concatenate(negations)[order] > 0


def read_clauses(
    reviews: pl.DataFrame, language: str, model: ScoringModel, aspect_model: AspectModel | None
) -> Clauses:
    """`aspect_model` is for the main `language`."""
    groups = reviews["group"].drop_nulls().value_counts(name="count")
    group_names = groups.filter(pl.col("count") > _LARGE_GROUP * len(reviews))["group"].to_list()
    spoken = reviews["language"].cast(pl.String)
    return _joined(
        [
            _read_language(
                reviews, rows, code, model, aspect_model if code == language else None, group_names
            )
            for code in dict.fromkeys([language, *spoken.unique().sort()])
            for rows in [np.flatnonzero(spoken == code)]
        ]
    )


def _rule_model(model: ScoringModel, language: str) -> RuleModel | None:
    """Only a rule model is quick enough to judge every clause."""
    if isinstance(model, MultilingualModel):
        return model.model(language) if language in LANGUAGES else None
    if isinstance(model, RuleModel):
        return model
    return load(language) if language in LANGUAGES else None


def _read_language(
    reviews: pl.DataFrame,
    rows: np.ndarray,
    language: str,
    model: ScoringModel,
    aspect_model: AspectModel | None,
    group_names: list[str],
) -> Clauses:
    all_texts, reviews = reviews["text"], reviews if len(rows) == len(reviews) else reviews[rows]
    texts, judge = as_column(reviews["text"]), _rule_model(model, language)
    scanner = judge.scanner if judge else Scanner(language)
    tokens = scanner.scan(texts, spans=True)
    is_pleased = reviews.select(pl.coalesce(pl.col("stars") > 3, pl.col("lean") > 0)).to_numpy()[
        :, 0
    ]
    meanings = Meanings(language, scanner, judge, tokens, is_pleased, group_names)
    clauses, owners = meanings.cut(tokens)
    table, words = meanings.look_up(clauses)
    asking = find_requests(clauses, language)
    words[asking] = 0  # or else all requests would be one theme
    weights = table.substance[words] + np.float32(1e-4)
    own_odds = judge_wording(tokens, clauses, weights, texts, judge, aspect_model)
    odds = weigh_stances(
        own_odds, clauses, weights, table.is_first_person[words], asking, reviews, owners
    )
    arrays = words, tokens.flags, tokens.starts, tokens.ends, odds, own_odds
    languages = np.zeros(len(owners), np.uint8)
    return Clauses(
        all_texts,
        model,
        {language: meanings},
        table,
        clauses.offsets,
        rows[owners],
        languages,
        *arrays,
    )


def _joined(parts: Sequence[Clauses]) -> Clauses:
    if len(parts) == 1:
        return parts[0]
    rows_before = np.cumsum([0, *(len(part.table.vectors) for part in parts)], dtype=np.int32)
    copied = ("reviews", "flags", "starts", "ends", "odds", "own_odds")
    return Clauses(
        texts=parts[0].texts,
        model=parts[0].model,
        meanings={code: meanings for part in parts for code, meanings in part.meanings.items()},
        table=WordTable.concatenate([part.table for part in parts]),
        offsets=join_offsets([part.offsets for part in parts]),
        languages=np.arange(len(parts), dtype=np.uint8).repeat(list(map(len, parts))),
        words=np.concatenate([part.words + rows_before[n] for n, part in enumerate(parts)]),
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in copied},
    )

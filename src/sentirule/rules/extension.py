"""Extended association rules: rules about the neighbours of a rule's terms (AR-SVS)."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import NamedTuple

import polars as pl

from sentirule.errors import InputError
from sentirule.scoring.classes import Label
from sentirule.vectors.space import Similarity, WordVectors

SCOPES = ("term", "left", "both")

RulesTable = pl.DataFrame | Mapping[str, Sequence[object]] | Sequence[Mapping[str, object]]
Neighbours = dict[str, list[tuple[str, float]]]


class _Rule(NamedTuple):
    left: list[str]
    right: Label
    weight: float


class _Extension(NamedTuple):
    left: tuple[str, ...]
    right: Label
    source: _Rule
    replaced: str
    similarity: float


def extend_rules(
    rules: RulesTable,
    vectors: WordVectors,
    neighbours: int = 2,
    *,
    similarity: Similarity = "cosine",
    scope: str = "term",
    measure: str = "support",
    weight_by_similarity: bool = False,
    max_rules: int = 10_000,
) -> pl.DataFrame:
    """Make new rules from the `neighbours` closest words to each term of `rules`.

    `rules` is a table with the columns `antecedent`, `consequent` and `support`, as from
    `mine_rules`. The `scope` says what a new rule is:

    - "term" (Algorithm 1): one neighbour of one term, with the same consequent;
    - "left": the whole antecedent, with some of its terms replaced by neighbours;
    - "both": the same, and the consequent, which must be a word, may be replaced too.

    The last two give the best `max_rules` that are not in `rules`. A new rule inherits its source's
    `measure`, times `similarity` if `weight_by_similarity`. Rows are ranked by `score`, the
    source's measure times `similarity`, which is a product if several terms were replaced.
    """
    if scope not in SCOPES:
        raise InputError(f"scope is one of {', '.join(SCOPES)}; not {scope!r}.")
    if not isinstance(vectors, WordVectors):
        raise InputError("vectors must be a WordVectors, such as WordVectors.from_texts(texts).")
    if not (isinstance(max_rules, Integral) and max_rules >= 1):
        raise InputError(f"max_rules must be a whole number above 0, not {max_rules!r}.")
    table = checked_rules(rules, measure)
    if scope == "both" and (table["consequent"].dtype != pl.String or "adsup" in table.columns):
        raise InputError('scope="both" is for rules between words. For classes, use scope="left".')
    listed = table.select("antecedent", "consequent", measure).iter_rows()
    sources = sorted(map(_Rule._make, listed), key=lambda r: -r.weight)
    terms = {term for rule in sources for term in _terms(rule, scope)}
    near = vectors.neighbours(sorted(terms), neighbours, similarity)
    if scope == "term":
        made = _single_terms(sources, near, weight_by_similarity)
    else:
        made = _best_combinations(sources, near, scope, max_rules)
    inherited = pl.Series(measure, [new.source.weight for new in made], pl.Float64)
    closeness = pl.Series("similarity", [new.similarity for new in made], pl.Float64)
    score = (inherited * closeness).alias("score")
    origins = [f"{' + '.join(new.source.left)} → {new.source.right}" for new in made]
    return pl.DataFrame(
        [
            pl.Series("antecedent", ["\0".join(new.left) for new in made], pl.String).str.split(
                "\0"
            ),
            pl.Series("consequent", [new.right for new in made], table["consequent"].dtype),
            score.alias(measure) if weight_by_similarity else inherited,
            pl.Series("source_rule", origins, pl.String),
            pl.Series("source_term", [new.replaced for new in made], pl.String),
            closeness,
            score,
        ]
    ).sort(-pl.col("score"), "antecedent", "consequent")


def checked_rules(rules: RulesTable, measure: str) -> pl.DataFrame:
    """A user's rules as a frame, from anything that Polars makes one of."""
    expected = (
        f"Rules need the columns antecedent (a list of words), consequent and {measure} "
        "(a number), with nothing missing, as mine_rules gives them."
    )
    try:
        table = pl.DataFrame(rules)
        needed = table.select("antecedent", "consequent", pl.col(measure).cast(pl.Float64))
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(expected) from error
    left = table["antecedent"]
    if (
        left.dtype != pl.List(pl.String)
        or any(column.has_nulls() for column in needed)
        or not (left.list.drop_nulls().list.len() == left.list.len().clip(1)).all()
        or not needed[measure].is_finite().all()
    ):
        raise InputError(expected)
    return table.with_columns(needed[measure])


def _terms(rule: _Rule, scope: str) -> list[str]:
    return [*rule.left, str(rule.right)] if scope == "both" else rule.left


def _single_terms(sources: list[_Rule], near: Neighbours, weighted: bool) -> list[_Extension]:
    """A rule that is made twice keeps the higher weight, and then the higher similarity."""
    strongest: dict[tuple[str, Label], _Rule] = {}
    for rule in sources:
        for term in rule.left:
            strongest.setdefault((term, rule.right), rule)
    made = [
        _Extension((word,), right, rule, term, closeness)
        for (term, right), rule in strongest.items()
        for word, closeness in near[term]
    ]
    made.sort(key=lambda new: (new.source.weight * new.similarity**weighted, new.similarity))
    return list({(new.left, new.right): new for new in made}.values())


def _best_combinations(
    sources: list[_Rule], near: Neighbours, scope: str, limit: int
) -> list[_Extension]:
    seen = {(tuple(sorted(rule.left)), rule.right) for rule in sources}
    made: list[_Extension] = []
    for rule, picks in _by_falling_score(sources, near, scope):
        if len(made) >= limit:
            break
        words = [word for word, _ in picks]
        left = tuple(sorted(words[: len(rule.left)]))
        right = words[-1] if scope == "both" else rule.right
        if len(set(words)) == len(words) and (left, right) not in seen:
            seen.add((left, right))
            replaced = [a for a, b in zip(_terms(rule, scope), words, strict=True) if a != b]
            closeness = math.prod(value for _, value in picks)
            made.append(_Extension(left, right, rule, " + ".join(replaced), closeness))
    return made


def _by_falling_score(
    sources: list[_Rule], near: Neighbours, scope: str
) -> Iterator[tuple[_Rule, list[tuple[str, float]]]]:
    """Every way to pick a word for each term of each rule, best first, without listing them all.

    Moving one term on to its next neighbour never raises the score, so, as in Apriori, a
    combination is looked at only after the one that it grows from.
    """
    choices = {
        term: [(term, 1.0), *((word, min(value, 1.0)) for word, value in others if value > 0)]
        for term, others in near.items()
    }
    heap = [
        (-rule.weight, number, (0,) * len(_terms(rule, scope)), 0)
        for number, rule in enumerate(sources)
    ]
    while heap:
        _, number, ranks, last_moved = heapq.heappop(heap)
        rule = sources[number]
        options = [choices[term] for term in _terms(rule, scope)]
        yield rule, [option[rank] for option, rank in zip(options, ranks, strict=True)]
        for moved in range(last_moved, len(ranks)):
            if ranks[moved] + 1 < len(options[moved]):
                grown = (*ranks[:moved], ranks[moved] + 1, *ranks[moved + 1 :])
                closeness = math.prod(o[rank][1] for o, rank in zip(options, grown, strict=True))
                heapq.heappush(heap, (-rule.weight * closeness, number, grown, moved))

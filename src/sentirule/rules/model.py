"""The rule model: a text's scores are a baseline plus the rules that it matches."""

from dataclasses import asdict, astuple, dataclass
from functools import cached_property, partial
from itertools import repeat
from typing import TYPE_CHECKING, Self

import numpy as np

from sentirule.model_file import Parts, require
from sentirule.rules import score_kernels as kernels
from sentirule.rules.match_kernels import CLOSING, CONCEDED_ONLY
from sentirule.rules.matcher import Matcher, Matches
from sentirule.rules.one_text import MOST_CHARACTERS, OneTextScorer
from sentirule.rules.table import NO_SOURCE, ORIGINS, RuleTable
from sentirule.scoring.classes import Classes
from sentirule.scoring.explanation import Evidence
from sentirule.scoring.model import ScoringModel
from sentirule.scoring.verdicts import Verdicts, no_reasons, statuses
from sentirule.text.buffers import Column, Texts, share
from sentirule.text.language import Language
from sentirule.text.language_check import LanguageCheck, foreign_rows
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.threads import map_threads

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa


@dataclass(frozen=True)
class Weighting:
    """How a rule's weights become its contribution to one text.

    They are divided by `(matches + smoothing) ** power`, where `matches` counts the text's
    distinct rules, and multiplied by `concession` if the rule occurs only in conceded words,
    or by `closing` if it occurs in the last words of a long text, where writers sum up.
    A rule is strong if its weights for the two poles differ by `strong` or more. A text is mixed
    if its strong rules pull both ways, the weaker side at least half as hard. What that side
    concedes counts twice, since a "but" announces two sides.
    """

    smoothing: float = 0.0
    power: float = 0.0
    concession: float = 1.0
    strong: float = 1.0
    closing: float = 1.0

    @property
    def emphasis(self) -> np.ndarray:
        """The factor for each value of `Matches.settings`."""
        factors = np.ones(2 * CLOSING)
        factors[CONCEDED_ONLY], factors[CLOSING:] = self.concession, self.closing
        return factors

    def strengths(self, matches: Matches, dtype: type = np.float64) -> np.ndarray:
        """What each match's weights are multiplied by."""
        counts = matches.offsets[1:] - matches.offsets[:-1]
        scales = np.maximum(counts + self.smoothing, 1.0) ** -self.power
        strengths: np.ndarray = np.repeat(scales.astype(dtype), counts)
        strengths *= self.emphasis.astype(dtype).take(matches.settings)
        return strengths


@dataclass(eq=False, repr=False)
class RuleModel(ScoringModel):
    """Safe to call from several threads, and in forked workers. To alter one, use `replace`."""

    kind = "rules"

    classes: Classes
    table: RuleTable
    baseline: np.ndarray
    weighting: Weighting
    language: Language
    language_check: LanguageCheck

    def __post_init__(self) -> None:
        self._known_names: dict[int, str] = {}
        self._spare_scorers: list[OneTextScorer] = []
        self._baselines = np.array([self.classes.without_evidence(self.baseline), self.baseline])
        weighting = self.weighting
        self._scaling = weighting.emphasis, float(weighting.smoothing), float(weighting.power)
        self._summing = self._scaling, np.ascontiguousarray(self.table.weights), self._baselines

    # The lookup tables are built on first use, since a model that is only saved needs none.
    @cached_property
    def scanner(self) -> Scanner:
        return Scanner(self.language, [*self.table.patterns.words, *self.language_check.words])

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.table.patterns, self.scanner.vocabulary)

    @cached_property
    def _votes(self) -> np.ndarray:
        return self.language_check.votes(self.scanner.vocabulary)

    @cached_property
    def _strong_gaps(self) -> np.ndarray:
        low, high = self.classes.poles or (0, 0)
        gaps = self.table.weights[:, high] - self.table.weights[:, low]
        return gaps * (np.abs(gaps, dtype=np.float64) >= self.weighting.strong)

    def __repr__(self) -> str:
        return f"<RuleModel: {len(self.table):,} rules for {self.classes_.tolist()}>"

    def scores(self, texts: Texts) -> np.ndarray:
        is_one = type(texts) is list and len(texts) == 1 and type(text := texts[0]) is str
        if is_one and len(text) <= MOST_CHARACTERS:
            try:
                scorer = self._spare_scorers.pop()
            except IndexError:
                scorer = OneTextScorer(self.scanner, self.matcher, self._summing, len(self.classes))
            if scorer.score(text.encode("utf-8", "surrogatepass")):
                scores = scorer.scores.copy()
                self._spare_scorers.append(scorer)
                return scores
        scanner, matcher = self.scanner, self.matcher
        parts = map_threads(lambda p: self._sum(matcher.match(scanner.scan_known(p))), share(texts))
        return np.concatenate(parts)

    def _sum(self, matches: Matches) -> np.ndarray:
        scores = np.empty((len(matches), len(self.classes)))
        kernels.sum_rules(matches.arrays(), *self._summing, scores)
        return scores

    def judge_piece(self, piece: Column, ranked: bool = False) -> Verdicts:
        """With `ranked`, the verdicts have each text's strongest rules."""
        return self.judge_tokens(self.scanner.scan_known(piece), ranked)

    def judge_tokens(self, tokens: Tokens, ranked: bool = False) -> Verdicts:
        """Score texts, sentences or clauses that were scanned with this model's language."""
        tokens = tokens.in_vocabulary(self.scanner.vocabulary)
        return self._judge(tokens, self.matcher.match(tokens), ranked)

    def _judge(self, tokens: Tokens, matches: Matches, ranked: bool = False) -> Verdicts:
        mixed = np.empty(len(tokens), np.bool_)
        kernels.find_mixed(matches.arrays(), self._strong_gaps, mixed)
        informed = matches.offsets[1:] > matches.offsets[:-1]
        status = statuses(tokens.offsets, foreign_rows(tokens, self._votes), informed)
        scores = self._sum(matches)
        strongest = self._strongest(matches, scores) if ranked else None
        return Verdicts(scores, status, mixed, strongest=strongest)

    def find_evidence(self, text: str) -> tuple[np.ndarray, list[Evidence]]:
        return self.judge_with_evidence(text)[1:]

    def judge_with_evidence(self, text: str) -> tuple[Verdicts, np.ndarray, list[Evidence]]:
        tokens, changes = self.scanner.scan_with_notes(text)
        matches, places = self.matcher.locate(tokens)
        spans: dict[int, list[tuple[int, int]]] = {}
        starts, ends = tokens.starts[places[:, 1]].tolist(), tokens.ends[places[:, 2]].tolist()
        for term, start, end in zip(places[:, 0].tolist(), starts, ends, strict=True):
            spans.setdefault(term, []).append((start, end))
        rules, labels = matches.patterns, self.classes_.tolist()
        numbers, notes = rules.tolist(), self._notes(rules)
        if changes:
            changed = {
                term: changes[at]
                for term, first, last in places.tolist()
                for at in range(first, last + 1)
                if at in changes
            }
            notes = list(map(changed.get, numbers, notes))
        for rule in set(numbers) - spans.keys():  # a set of terms
            spans[rule] = sorted(
                span for term in self.matcher.terms_of(rule) for span in spans[term]
            )
        contributions = self.table.weights[rules] * self.weighting.strengths(matches)[:, None]
        evidence = map(
            Evidence,
            self._names(rules),
            map(spans.__getitem__, numbers),
            map(dict, map(zip, repeat(labels), contributions.tolist())),
            map(ORIGINS.__getitem__, self.table.origins[rules].tolist()),
            notes,
        )
        return self._judge(tokens, matches), self._baselines[int(len(rules) > 0)], list(evidence)

    def _names(self, rules: np.ndarray) -> list[str]:
        known, wanted = self._known_names, rules.tolist()
        if new := list({rule for rule in wanted if rule not in known}):
            known.update(zip(new, self.table.patterns.describe(np.array(new)), strict=True))
        return [known[rule] for rule in wanted]

    def _notes(self, rules: np.ndarray) -> list[str]:
        notes = [""] * len(rules)
        extended = np.flatnonzero(self.table.sources[rules] != NO_SOURCE)
        if len(extended):
            sources = self._names(self.table.sources[rules[extended]])
            for at, source in zip(extended.tolist(), sources, strict=True):
                seen = "rarely" if self.table.counts[rules[at]].any() else "never"
                notes[at] = f"{seen} seen in training; close to '{source}'"
        return notes

    def judge_with_reasons(self, column: Column) -> "tuple[Verdicts, pa.Array]":
        parts = map_threads(partial(self.judge_piece, ranked=True), share(column))
        verdicts = Verdicts.concatenate(parts)
        assert verdicts.strongest is not None
        return verdicts, self.spell_reasons(verdicts.strongest)

    def reasons(self, column: Column, scores: np.ndarray) -> "pa.Array":
        def rank(job: tuple[Column, np.ndarray]) -> np.ndarray:
            return self._strongest(self.matcher.match(self.scanner.scan_known(job[0])), job[1])

        pieces = share(column)
        parts = np.split(scores, np.cumsum(list(map(len, pieces)))[:-1])
        return self.spell_reasons(
            np.concatenate(map_threads(rank, zip(pieces, parts, strict=True)))
        )

    def spell_reasons(self, strongest: np.ndarray) -> "pa.Array":
        """Rows of `Verdicts.strongest` as lines."""
        from sentirule.rules.reasons import reason_lines

        return reason_lines(strongest, self._names)

    def _strongest(self, matches: Matches, scores: np.ndarray) -> np.ndarray:
        contest, found = (
            (scores.argmax(axis=1), self.classes.rivals(scores)),
            no_reasons(len(scores)),
        )
        output = found["rule"], found["margin"]
        (scaling, weights, _), scratch = self._summing, np.empty(found.shape[1], np.int64)
        kernels.strongest_rules(matches.arrays(), scaling, weights, contest, scratch, output)
        return found

    def rules_frame(self) -> "pl.DataFrame":
        """Every rule with its class, weights, measures and origin, most influential first."""
        from sentirule.rules.listing import list_rules

        return list_rules(self.table, self.classes)

    def to_parts(self) -> Parts:
        parts = Parts({"weighting": asdict(self.weighting)}, {"baseline": self.baseline})
        parts.add_child("gate", self.language_check.to_parts())
        for name in ("classes", "table", "language"):
            parts.add_child(name, getattr(self, name).to_parts())
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        classes = Classes.from_parts(parts.child("classes"))
        weighting = Weighting(**parts.settings["weighting"])
        require(all(0 <= value < np.inf for value in astuple(weighting)), "bad weighting")
        model = cls(
            classes,
            RuleTable.from_parts(parts.child("table"), len(classes)),
            parts.array("baseline", np.float64, len(classes)),
            weighting,
            Language.from_parts(parts.child("language")),
            LanguageCheck.from_parts(parts.child("gate")),
        )
        _ = model.matcher, model._votes  # building them checks the file
        return model

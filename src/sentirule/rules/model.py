"""The rule model: a text's scores are a baseline plus the rules that it matches."""

from dataclasses import asdict, astuple, dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numba import uint32, uint64

from sentirule.compiled import kernel
from sentirule.model_file import Parts, require
from sentirule.rules.matcher import Matcher, Matches
from sentirule.rules.table import NO_SOURCE, ORIGINS, RuleTable
from sentirule.scoring.classes import Classes
from sentirule.scoring.explanation import Evidence
from sentirule.scoring.model import TOP_REASONS, ScoringModel
from sentirule.scoring.verdicts import EMPTY, NO_EVIDENCE, OK, OTHER_LANGUAGE, Verdicts
from sentirule.text.buffers import Column, share
from sentirule.text.language import Language
from sentirule.text.language_check import LanguageGate, foreign_rows
from sentirule.text.scanner import Scanner
from sentirule.text.tokens import Tokens
from sentirule.threads import map_threads

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Weighting:
    """How a rule's weights become its contribution to one text.

    They are divided by `(matches + smoothing) ** power`, where `matches` counts the text's
    distinct rules, and multiplied by `concession` if the rule occurs only in conceded words.
    A rule is strong if its weights for the two poles differ by `strong` or more. A text is mixed
    if its strong rules pull both ways, the weaker side at least half as hard. What that side
    concedes counts twice, since a "but" announces two sides.
    """

    smoothing: float = 0.0
    power: float = 0.0
    concession: float = 1.0
    strong: float = 1.0

    def strengths(self, matches: Matches, dtype: type = np.float64) -> np.ndarray:
        """What each match's weights are multiplied by."""
        counts = np.diff(matches.offsets)
        scales = np.maximum(counts + self.smoothing, 1.0) ** -self.power
        strengths: np.ndarray = np.repeat(scales.astype(dtype), counts)
        strengths[np.flatnonzero(matches.conceded)] *= self.concession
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
    gate: LanguageGate

    def __post_init__(self) -> None:
        words = [*self.table.patterns.words, *self.gate.words]
        self.scanner = Scanner(self.language, words)
        self.matcher = Matcher(self.table.patterns, self.scanner.vocabulary)
        self._known_names: dict[int, str] = {}
        self._votes = self.gate.votes(self.scanner.vocabulary)
        self._baselines = np.array([self.classes.without_evidence(self.baseline), self.baseline])
        self._settings = *map(float, astuple(self.weighting)), *(self.classes.poles or (0, 0))

    def __repr__(self) -> str:
        return f"<RuleModel: {len(self.table):,} rules for {self.classes_.tolist()}>"

    def judge_piece(self, piece: Column) -> Verdicts:
        return self.judge_tokens(self.scanner.scan_known(piece))

    def judge_tokens(self, tokens: Tokens) -> Verdicts:
        """Score texts, sentences or clauses that were scanned with this model's language."""
        tokens = tokens.in_vocabulary(self.scanner.vocabulary)
        matches, size = self.matcher.match(tokens), len(tokens.offsets) - 1
        scores = np.empty((size, self._baselines.shape[1]))
        status, mixed = np.empty(size, np.uint8), np.empty(size, np.bool_)
        _sum_rules(
            (matches.patterns, matches.conceded, matches.offsets),
            self.table.weights,
            self._baselines,
            self._settings,
            (tokens.offsets, foreign_rows(tokens, self._votes)),
            (scores, status, mixed),
        )
        return Verdicts(scores, status, mixed)

    def find_evidence(self, text: str) -> tuple[np.ndarray, list[Evidence]]:
        tokens, changes = self.scanner.scan_with_notes(text)
        matches, places = self.matcher.locate(tokens)
        spans: dict[int, list[tuple[int, int]]] = {}
        starts, ends = tokens.starts[places[:, 1]].tolist(), tokens.ends[places[:, 2]].tolist()
        for term, start, end in zip(places[:, 0].tolist(), starts, ends, strict=True):
            spans.setdefault(term, []).append((start, end))
        changed = {
            term: changes[at]
            for term, first, last in (places.tolist() if changes else ())
            for at in range(first, last + 1)
            if at in changes
        }
        rules, labels = matches.patterns, self.classes_.tolist()
        contributions = self.table.weights[rules] * self.weighting.strengths(matches)[:, None]
        evidence = [
            Evidence(
                name,
                spans.get(rule)
                or sorted(span for term in self.matcher.terms_of(rule) for span in spans[term]),
                dict(zip(labels, contribution, strict=True)),
                ORIGINS[origin],
                changed.get(rule, note),
            )
            for rule, name, contribution, origin, note in zip(
                rules.tolist(),
                self._names(rules),
                contributions.tolist(),
                self.table.origins[rules].tolist(),
                self._notes(rules),
                strict=True,
            )
        ]
        return self._baselines[int(len(rules) > 0)], evidence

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

    def reasons(self, column: Column, scores: np.ndarray) -> list[str]:
        pieces = share(column)
        edges = np.cumsum([0, *map(len, pieces)])
        jobs = zip(pieces, (scores[a:b] for a, b in pairwise(edges)), strict=True)
        return [line for lines in map_threads(self._piece_reasons, jobs) for line in lines]

    def _piece_reasons(self, job: tuple[Column, np.ndarray]) -> list[str]:
        piece, scores = job
        matches = self.matcher.match(self.scanner.scan_known(piece))
        rules, rows, weights = matches.patterns, matches.rows(), self.table.weights
        best, rivals = scores.argmax(axis=1), self.classes.rivals(scores)
        margins = weights[rules, best[rows]] - weights[rules, rivals[rows]]
        margins = margins * self.weighting.strengths(matches)
        top = np.full((len(scores), TOP_REASONS), -1, np.int64)
        _largest(np.abs(margins), matches.offsets, top)
        chosen = top[top >= 0]
        named = zip(self._names(rules[chosen]), margins[chosen].tolist(), strict=True)
        parts = [f"{name} ({margin:+.2f})" for name, margin in named]
        ends = (top >= 0).sum(axis=1).cumsum().tolist()
        return ["; ".join(parts[a:b]) for a, b in pairwise([0, *ends])]

    def rules_frame(self) -> "pl.DataFrame":
        """Every rule with its class, weights, measures and origin, most influential first."""
        from sentirule.rules.listing import list_rules

        return list_rules(self.table, self.classes)

    def to_parts(self) -> Parts:
        parts = Parts({"weighting": asdict(self.weighting)}, {"baseline": self.baseline})
        for name in ("classes", "table", "language", "gate"):
            parts.add_child(name, getattr(self, name).to_parts())
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        classes = Classes.from_parts(parts.child("classes"))
        weighting = Weighting(**parts.settings["weighting"])
        require(all(0 <= value < np.inf for value in astuple(weighting)), "bad weighting")
        return cls(
            classes,
            RuleTable.from_parts(parts.child("table"), len(classes)),
            parts.array("baseline", np.float64, len(classes)),
            weighting,
            Language.from_parts(parts.child("language")),
            LanguageGate.from_parts(parts.child("gate")),
        )


@kernel
def _sum_rules(
    matches: Any, weights: np.ndarray, baselines: np.ndarray, settings: Any, texts: Any, output: Any
) -> None:
    rules, conceded, offsets = matches
    smoothing, power, concession, strong, low, high = settings
    low, high = uint64(low), uint64(high)
    token_offsets, foreign = texts
    scores, status, mixed = output
    for text in range(len(scores)):
        first, stop = uint64(offsets[text]), uint64(offsets[text + 1])
        # The poles are summed together, in the pass that also weighs the two sides for `mixed`.
        lows = highs = net = gross = conceded_net = conceded_gross = 0.0
        for at in range(first, stop):
            rule, is_conceded = uint32(rules[at]), np.float64(conceded[at])
            strength = 1 + is_conceded * (concession - 1)
            lows += weights[rule, low] * strength
            highs += weights[rule, high] * strength
            lean = np.float64(weights[rule, high] - weights[rule, low])
            if abs(lean) >= strong:
                net, gross = net + lean, gross + abs(lean)
                conceded_net += lean * is_conceded
                conceded_gross += abs(lean) * is_conceded
        weaker = gross - abs(net) + conceded_gross - np.sign(net) * conceded_net
        mixed[text] = 2 * weaker >= gross + abs(net) > 0
        scale = max(stop - first + smoothing, 1.0) ** -power
        for column in range(uint64(scores.shape[1])):
            total = lows if column == low else highs if column == high else 0.0
            if column != low and column != high:
                for at in range(first, stop):
                    strength = 1 + np.float64(conceded[at]) * (concession - 1)
                    total += weights[uint32(rules[at]), column] * strength
            scores[text, column] = baselines[int(stop > first), column] + total * scale
        if token_offsets[text] == token_offsets[text + 1]:
            status[text] = EMPTY
        else:
            status[text] = OTHER_LANGUAGE if foreign[text] else OK if stop > first else NO_EVIDENCE


@kernel
def _largest(values: np.ndarray, offsets: np.ndarray, top: np.ndarray) -> None:
    """Fill each row of `top` with the places of its largest values, in falling order."""
    for row in range(len(top)):
        for at in range(offsets[row], offsets[row + 1]):
            rank = top.shape[1]
            while rank and (top[row, rank - 1] < 0 or values[top[row, rank - 1]] < values[at]):
                if rank < top.shape[1]:
                    top[row, rank] = top[row, rank - 1]
                rank -= 1
            if rank < top.shape[1]:
                top[row, rank] = at

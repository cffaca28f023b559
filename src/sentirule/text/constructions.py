"""Constructions: patterns of words that change the weight of the words in their scope.

"It should have been wonderful" is no praise. docs/built-in-models.md describes how they are
written; this module turns them into the tables of `construction_kernels`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from sentirule.model_file import require
from sentirule.text import construction_kernels as kernels
from sentirule.text import flags

_EFFECTS = {"reverse": kernels.REVERSE, "affirm": kernels.AFFIRM, "soften": kernels.SOFTEN}
_DONE = {"reverse": "reversed", "affirm": "affirmed", "soften": "softened"}
_EDGES = {",": flags.CLAUSE_START, ".": flags.SENTENCE_START, ",?": 0}
_GAPS = {"...": (6, flags.CLAUSE_START), "~": (20, flags.SENTENCE_START)}
_MOST_REPEATS, _MOST_STEPS = 4, 31
_ANY_WORD, _NO_ADVERSATIVE = "-", "-@adversatives"
_GAP = re.compile(r"(\.\.\.|~)(\d{0,2})")
_WORDS = re.compile(r"(\*?)(.+?)(\?|\+\d?|)")
_ITEMS = re.compile(r"[\[\]]|[^\[\]\s]+")
_RARER_BY_LETTER = 0.3  # a guess at how much rarer a word is for each further letter

Classes = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Construction:
    """`effect` falls on the words in a pattern's scope, or on those of the class `only`.

    `leaning` is what its marker is worth, on the scale of the opinion words, when a model is built.
    """

    name: str
    patterns: list[str]
    effect: str = ""
    only: str = ""
    leaning: float = 0.0

    @property
    def marker(self) -> str:
        """The word that stands for it in a text. Its brackets keep it apart from real words."""
        return f"({self.name.replace(' ', '_')})"

    @property
    def note(self) -> str:
        """What an explanation says of a rule in its scope."""
        done = " and ".join(_DONE[name] for name in (self.effect or "affirm").split())
        return f"{done} by {self.name}"


@dataclass
class _Step:
    kind: int
    words: str = _ANY_WORD  # as written: "a|b|@class", or all other words after a "-"
    least: int = 0
    most: int = 0
    barrier: int = flags.CLAUSE_START


@dataclass
class _Pattern:
    steps: list[_Step] = field(default_factory=list)
    scope: list[int] = field(default_factory=list)
    marked: int = 0  # a bit for each step


class _WordSets:
    """Numbers each distinct set of words, and gives ids to the words that it meets."""

    def __init__(self, classes: Classes, ids: dict[str, int]) -> None:
        self._ids = ids
        self._parts = {f"@{name}": [self.id(word) for word in of] for name, of in classes.items()}
        self._openers = {
            word
            for role in ("@adversatives", "@concessives", "@connectives")
            for word in self._parts.setdefault(role, [])
        }
        self._rarity: dict[str, float] = {}
        self._classes = classes
        self.numbers: dict[str, int] = {}

    def id(self, word: str) -> int:
        return self._ids.setdefault(word, len(self._ids))

    def number(self, written: str) -> int:
        return self.numbers.setdefault(written, len(self.numbers))

    def listed(self, written: str) -> list[int]:
        words = []
        for part in filter(None, written.removeprefix("-").split("|")):
            require(part[0] != "@" or part in self._parts, f"there is no class {part}")
            words += self._parts.get(part, []) if part[0] == "@" else [self.id(part)]
        return words

    def may_open_clause(self, written: str) -> bool:
        return written[0] != "-" and not self._openers.isdisjoint(self.listed(written))

    def commonness(self, written: str) -> float:
        """A guess from lengths alone. Marks such as "?" count as words of middling length."""
        for part in written.split("|"):
            if part not in self._rarity:
                words = self._classes.get(part[1:], ()) if part[0] == "@" else [part]
                lengths = (len(word) if word[0].isalnum() else 5 for word in words)
                self._rarity[part] = sum(_RARER_BY_LETTER**length for length in lengths)
        return sum(self._rarity[part] for part in written.split("|"))

    def members(self) -> np.ndarray:
        listed = [self.listed(written) for written in self.numbers]
        held = np.zeros((len(self._ids) + 1, len(listed) + 1), np.bool_)
        for number, words in enumerate(listed):
            held[words, number] = True
        held[:, :-1] ^= np.array([written[0] == "-" for written in self.numbers], np.bool_)
        return np.packbits(held, axis=1, bitorder="little")


def compile_constructions(
    constructions: Sequence[Construction], classes: Classes, ids: dict[str, int]
) -> tuple[np.ndarray, ...]:
    """The patterns in order of their anchor words, those words, the steps and the sets' members.

    Words that `ids` lacks are added to it.
    """
    sets = _WordSets(classes, ids)
    rows, anchors, steps = [], [], []
    for number, construction in enumerate(constructions, 1):
        names = construction.effect.split()
        require(set(names) <= set(_EFFECTS), f"{construction.name} has an unknown effect")
        effect = sum(_EFFECTS[name] for name in set(names))
        changed = sets.number(f"@{construction.only}" if construction.only else _ANY_WORD)
        for written in construction.patterns:
            pattern = _parse(written, sets)
            anchor, offset, neighbour = _choose_anchor(pattern, sets, written)
            marker = sets.id(construction.marker) if pattern.marked else 0
            place = len(steps), len(pattern.steps), anchor, *(pattern.scope or (0, 0))
            change = pattern.marked, marker, effect, changed, number
            rows.append((offset, sets.number(neighbour), *place, *change))
            anchors.append(list(dict.fromkeys(sets.listed(pattern.steps[anchor].words))))
            steps += [
                (s.kind, sets.number(s.words), s.least, s.most, s.barrier) for s in pattern.steps
            ]
    words = np.array([word for listed in anchors for word in listed], np.int64)
    order = np.argsort(words, kind="stable")
    table = np.array(rows, np.int32).reshape(-1, len(kernels.PATTERN_COLUMNS))
    filed = table.repeat([len(listed) for listed in anchors], axis=0)[order]
    step_table = np.array(steps, np.int32).reshape(-1, len(kernels.STEP_COLUMNS))
    return filed, words[order], step_table, sets.members()


def _parse(written: str, sets: _WordSets) -> _Pattern:
    pattern, items = _Pattern(), _ITEMS.findall(written)
    steps, left = pattern.steps, sum(item not in ("[", "]") for item in items)
    for item in items:
        if item in ("[", "]"):
            pattern.scope.append(len(steps))
            continue
        left -= 1
        outermost = not steps or not left
        if item in _EDGES:
            # At the very end, a "!" or an emoji closes the words before it as a full stop does.
            steps.append(_Step(kernels.EDGE, barrier=_EDGES[item] | flags.SYMBOL * (not left)))
        elif gap := _GAP.fullmatch(item):
            most, barrier = _GAPS[gap[1]]
            kind = kernels.MANY if outermost else kernels.FEW
            steps.append(_Step(kind, _NO_ADVERSATIVE, 0, int(gap[2] or most), barrier))
        elif found := _WORDS.fullmatch(item):
            star, words, repeat = found.groups()
            if steps and steps[-1].kind != kernels.EDGE and sets.may_open_clause(words):
                steps.append(_Step(kernels.EDGE, barrier=0))
            if star:
                require(not repeat and words[0] != "-", f"the * in {written!r} needs one word")
                pattern.marked |= 1 << len(steps)
            if words[0] == "-" and outermost and not repeat:
                steps.append(_Step(kernels.ABSENT, words[1:], 0, 1))
            else:
                most = int(repeat[1:] or _MOST_REPEATS) if "+" in repeat else 1
                steps.append(_Step(kernels.MANY, words, int(not repeat), most))
    require(len(pattern.scope) in (0, 2), f"{written!r} needs one [ and one ], or neither")
    require(len(steps) <= _MOST_STEPS, f"{written!r} is too long")
    return pattern


def _choose_anchor(pattern: _Pattern, sets: _WordSets, written: str) -> tuple[int, int, str]:
    """The step with the rarest words, and the offset and set of a neighbour that it must have."""
    required = {
        number: sets.commonness(step.words)
        for number, step in enumerate(pattern.steps)
        if step.least and step.words[0] != "-"
    }
    require(required, f"{written!r} needs a word that is not optional")
    anchor = min(required, key=required.__getitem__)
    beside = [number for number in required if abs(number - anchor) == 1]
    if not beside:
        return anchor, 0, _ANY_WORD
    neighbour = min(beside, key=required.__getitem__)
    return anchor, neighbour - anchor, pattern.steps[neighbour].words

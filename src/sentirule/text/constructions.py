"""Constructions: patterns of words that change the weight of the words in their scope.

"It should have been wonderful" is no praise. docs/constructions.md describes how they are
written; this module reads them into the steps of `construction_kernels`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sentirule.model_file import require
from sentirule.text import construction_kernels as kernels
from sentirule.text import flags

EFFECTS = {"reverse": kernels.REVERSE, "affirm": kernels.AFFIRM, "soften": kernels.SOFTEN}
_DONE = {"reverse": "reversed", "affirm": "affirmed", "soften": "softened"}
_EDGES = {",": flags.CLAUSE_START, ".": flags.SENTENCE_START, ",?": 0}
_GAPS = {"...": (6, flags.CLAUSE_START), "~": (20, flags.SENTENCE_START)}
_MOST_REPEATS, _MOST_STEPS = 4, 31
ANY_WORD, _NO_ADVERSATIVE = "-", "-@adversatives"
_GAP = re.compile(r"(\.\.\.|~)(\d{0,2})")
_WORDS = re.compile(r"(\*?)(.+?)(\?|\+\d?|)")
_ITEMS = re.compile(r"[\[\]]|[^\[\]\s]+")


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
class Step:
    kind: int
    words: str = ANY_WORD  # as written: "a|b|@class", or all other words after a "-"
    least: int = 0
    most: int = 0
    barrier: int = flags.CLAUSE_START


@dataclass
class Pattern:
    steps: list[Step] = field(default_factory=list)
    scope: list[int] = field(default_factory=list)
    marked: int = 0  # a bit for each step


def parse_pattern(written: str, may_open_clause: Callable[[str], bool]) -> Pattern:
    """`may_open_clause` tells whether a set of words, as written, holds one such as "until"."""
    pattern, items = Pattern(), _ITEMS.findall(written)
    steps, left = pattern.steps, sum(item not in ("[", "]") for item in items)
    for item in items:
        if item in ("[", "]"):
            pattern.scope.append(len(steps))
            continue
        left -= 1
        outermost = not steps or not left
        if item in _EDGES:
            # At the very end, a "!" or an emoji closes the words before it as a full stop does.
            steps.append(Step(kernels.EDGE, barrier=_EDGES[item] | flags.SYMBOL * (not left)))
        elif gap := _GAP.fullmatch(item):
            most, barrier = _GAPS[gap[1]]
            kind = kernels.MANY if outermost else kernels.FEW
            steps.append(Step(kind, _NO_ADVERSATIVE, 0, int(gap[2] or most), barrier))
        elif found := _WORDS.fullmatch(item):
            star, words, repeat = found.groups()
            if steps and steps[-1].kind != kernels.EDGE and may_open_clause(words):
                steps.append(Step(kernels.EDGE, barrier=0))
            if star:
                require(not repeat and words[0] != "-", f"the * in {written!r} needs one word")
                pattern.marked |= 1 << len(steps)
            if words[0] == "-" and outermost and not repeat:
                steps.append(Step(kernels.ABSENT, words[1:], 0, 1))
            else:
                most = int(repeat[1:] or _MOST_REPEATS) if "+" in repeat else 1
                steps.append(Step(kernels.MANY, words, int(not repeat), most))
    require(len(pattern.scope) in (0, 2), f"{written!r} needs one [ and one ], or neither")
    require(len(steps) <= _MOST_STEPS, f"{written!r} is too long")
    return pattern

"""A language's constructions as the arrays that the scanner works from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from math import prod
from typing import NamedTuple

import numpy as np

from sentirule.model_file import require
from sentirule.text import construction_kernels as kernels
from sentirule.text.constructions import ANY_WORD, EFFECTS, Construction, Step, parse_pattern

COMMON = "common"  # the class of a language's commonest words, in order
# Guesses at a word's share of all text: by Zipf's law if it is common, and otherwise flat.
# They choose the anchors, and so which of two overlapping matches comes first: see SCANNER_VERSION.
_ZIPF_SHARE, _RARE_SHARE, _MARK_SHARE = 0.1, 0.00003, 0.002
_SIEVE_LEAK = 0.2  # about the share of wrong neighbours that get through shared lanes
_OPEN_LANE = 63  # of the sieve: any neighbours will do
_LANES_OF_A_KIND = _OPEN_LANE // 3

Classes = Mapping[str, Sequence[str]]


class Tables(NamedTuple):
    """In the order that `grammar_kernels.mark_grammar` takes them."""

    sieve: np.ndarray
    candidates: np.ndarray
    patterns: np.ndarray
    steps: np.ndarray
    members: np.ndarray


class _WordSets:
    """Numbers each set of words as it is written, and gives ids to the words that it meets."""

    def __init__(self, classes: Classes, ids: dict[str, int]) -> None:
        self._ids = ids
        self._listed = {f"@{name}": [self.id(word) for word in of] for name, of in classes.items()}
        self._openers = set(self.listed("@adversatives|@concessives|@connectives"))
        ranks = enumerate(self._listed.get(f"@{COMMON}", ()), 2)
        self._word_shares = {word: _ZIPF_SHARE / rank for rank, word in ranks}
        self._shares = dict.fromkeys("?!", _MARK_SHARE)
        self.numbers: dict[str, int] = {}

    def id(self, word: str) -> int:
        return self._ids.setdefault(word, len(self._ids))

    def number(self, written: str) -> int:
        return self.numbers.setdefault(written, len(self.numbers))

    def listed(self, written: str) -> list[int]:
        if written not in self._listed:
            require(written[0] != "@" or "|" in written, f"there is no class {written}")
            parts = list(filter(None, written.removeprefix("-").split("|")))
            is_word = parts == [written]
            self._listed[written] = (
                [self.id(written)] if is_word else list(chain(*map(self.listed, parts)))
            )
        return self._listed[written]

    def may_open_clause(self, written: str) -> bool:
        return written[0] != "-" and not self._openers.isdisjoint(self.listed(written))

    def share(self, written: str) -> float:
        """About how much of a text its words make up."""
        if written[0] == "-":
            return 1.0
        if written not in self._shares:
            if "|" in written:
                self._shares[written] = sum(map(self.share, written.split("|")))
            else:
                shares = (self._word_shares.get(word, _RARE_SHARE) for word in self.listed(written))
                self._shares[written] = sum(shares)
        return self._shares[written]

    def members(self) -> np.ndarray:
        """Sets by words, with a last column for all the words that have no id."""
        listed = [self.listed(written) for written in self.numbers]
        held = np.zeros((len(listed), len(self._ids) + 1), np.bool_)
        for row, written, words in zip(held, self.numbers, listed, strict=True):
            row[words] = True
            if written[0] == "-":
                np.invert(row, out=row)
        return held


def compile_constructions(
    constructions: Sequence[Construction], classes: Classes, ids: dict[str, int]
) -> Tables:
    """Words that `ids` lacks are added to it."""
    sets, kinds = _WordSets(classes, ids), Counter[int]()
    steps: list[tuple[int, ...]] = []
    rows = []
    # Words that start a scope pass the sieve wherever they stand.
    lanes = [(_OPEN_LANE, ANY_WORD, "@negators|@adversatives|@concessives|@connectives", ANY_WORD)]
    for number, construction in enumerate(constructions, 1):
        names = set(construction.effect.split())
        require(names <= set(EFFECTS), f"{construction.name} has an unknown effect")
        changed = sets.number(f"@{construction.only}" if construction.only else ANY_WORD)
        change = sum(EFFECTS[name] for name in names), changed, number
        for written in construction.patterns:
            pattern = parse_pattern(written, sets.may_open_clause)
            anchor, before, after = _choose_anchor(pattern.steps, sets, written)
            # Patterns share a lane only with those that test the same sides of their anchor.
            kind = (before != ANY_WORD) + 2 * (after != ANY_WORD)
            kinds[kind] += 1
            lane = (
                kind * _LANES_OF_A_KIND - 1 - kinds[kind] % _LANES_OF_A_KIND if kind else _OPEN_LANE
            )
            marker = sets.id(construction.marker) if pattern.marked else 0
            place = len(steps), len(pattern.steps), anchor, *(pattern.scope or (0, 0))
            rows.append((*place, pattern.marked, marker, *change))
            lanes.append((lane, before, pattern.steps[anchor].words, after))
            steps += [
                (s.kind, sets.number(s.words), s.least, s.most, s.barrier) for s in pattern.steps
            ]
    n_sets = len(sets.numbers)  # the steps use no others
    around = np.array([list(map(sets.number, words)) for _, *words in lanes])
    members = sets.members()
    sieve = np.zeros((3, _OPEN_LANE + 1, members.shape[1]), np.bool_)
    for (lane, *_), numbers in zip(lanes, around, strict=True):
        sieve[:, lane] |= members[numbers]
    return Tables(
        _bits_by_word(sieve).view(np.int64),
        _bits_by_word(members[around[1:].T]).view(np.uint64),
        np.array(rows, np.int32).reshape(-1, len(kernels.PATTERN_COLUMNS)),
        np.array(steps, np.int32).reshape(-1, len(kernels.STEP_COLUMNS)),
        _bits_by_word(members[:n_sets]),
    )


def _bits_by_word(held: np.ndarray) -> np.ndarray:
    """From (..., sets, words) to (words, ..., bytes), in whole numbers of 64 bits."""
    bits = np.zeros((*held.shape[:-2], -(-held.shape[-2] // 64) * 8, held.shape[-1]), np.uint8)
    for bit in range(8):  # far quicker than `np.packbits` across rows
        rows = held[..., bit::8, :].view(np.uint8)
        bits[..., : rows.shape[-2], :] |= rows * np.uint8(1 << bit)
    return np.ascontiguousarray(np.moveaxis(bits, -1, 0))


def _choose_anchor(steps: list[Step], sets: _WordSets, written: str) -> tuple[int, str, str]:
    """The step that will be tried least often, and the words that may stand on each side of it."""
    choices = [
        (number, _first_words(steps[:number][::-1]), _first_words(steps[number + 1 :]))
        for number, step in enumerate(steps)
        if step.least and _can_be_sieved(step)
    ]
    require(choices, f"{written!r} needs a word that is not optional")

    def tries(choice: tuple[int, str, str]) -> float:
        number, *sides = choice
        return sets.share(steps[number].words) * prod(sets.share(s) + _SIEVE_LEAK for s in sides)

    return min(choices, key=tries)


def _can_be_sieved(step: Step) -> bool:
    """Not if it takes nearly any word, or a marker, which is placed after the sieve has run."""
    return step.kind != kernels.ABSENT and step.words[0] != "-" and "(" not in step.words


def _first_words(steps: list[Step]) -> str:
    """The set that the first word taken by these steps is in."""
    possible = []
    for step in steps:
        if step.kind != kernels.EDGE:
            if not _can_be_sieved(step):
                break
            possible.append(step.words)
            if step.least:
                return "|".join(possible)
    return ANY_WORD

"""The Scoring Algorithm's word lists, read from data files that users can copy and edit."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from sentirule.errors import InputError
from sentirule.languages import FOLDER, language_file
from sentirule.lexicon import kernels
from sentirule.model_file import Parts, require
from sentirule.text.entries import entries
from sentirule.text.language import Language
from sentirule.text.scanner import Scanner

MAX_STRENGTH = 100

_LISTS = {
    "amplifiers": kernels.AMPLIFIER,
    "mitigators": kernels.MITIGATOR,
    "suggestions": kernels.SUGGESTION,
    "verbs": kernels.VERB,
    "denials": kernels.DENIAL,
    "neutral": 0,
}
_SIGNS = {"positive": 1, "negative": -1}


@dataclass(frozen=True)
class WordLists:
    """Entries are spelled as the scanner spells them, with a space between a phrase's words.

    `polarities` says how positive (above 0) or negative each entry is, and `lists` the bits of
    `kernels` for entries of the other lists. An entry may be in both.
    """

    polarities: dict[str, float] = field(default_factory=dict)
    lists: dict[str, int] = field(default_factory=dict)

    def plus(self, polarities: Mapping[str, float]) -> "WordLists":
        """These lists with more polar entries."""
        return replace(self, polarities={**self.polarities, **polarities})

    def with_polarities(self, polarities: Mapping[str, float], language: Language) -> "WordLists":
        """These lists with other polar entries. Modifiers, negators and the like stay as such."""
        taken = {entry for entry, bits in self.lists.items() if bits != kernels.VERB}
        taken.update(word for words in language.roles.values() for word in words)
        return replace(
            self,
            polarities={
                e: polarity for e, polarity in polarities.items() if polarity and e not in taken
            },
        )

    def to_parts(self) -> Parts:
        polarities = np.array(list(self.polarities.values()), np.float64)
        parts = Parts(
            {}, {"sizes": polarities, "lists": np.array(list(self.lists.values()), np.uint8)}
        )
        parts.add_strings("sized", self.polarities)
        parts.add_strings("listed", self.lists)
        return parts

    @classmethod
    def from_parts(cls, parts: Parts) -> "WordLists":
        polar, listed = parts.strings("sized"), parts.strings("listed")
        polarities = parts.array("sizes", np.float64, len(polar))
        lists = parts.array("lists", np.uint8, len(listed))
        require(np.all(np.abs(polarities) <= MAX_STRENGTH), "a word's strength is too large")
        return cls(
            dict(zip(polar, polarities.tolist(), strict=True)),
            dict(zip(listed, lists.tolist(), strict=True)),
        )


def spell(written: Iterable[str], language: str | Language) -> list[str]:
    """Each entry as the scanner reads it, which is empty for mere punctuation."""
    return [" ".join(words) for words in Scanner(language).scan(list(written)).word_lists()]


@cache
def shipped_word_lists(code: str) -> WordLists | None:
    """The lists for a language code, if the package has them. Callers must not change them."""
    path = language_file(code, "opinions.toml")
    return read_word_lists(path, code) if path.is_file() else None


def read_word_lists(path: str | os.PathLike[str], language: str | Language) -> WordLists:
    """Read a file in the format of `languages/en/opinions.toml`."""
    rows = written_entries(path)
    polarities: dict[str, float] = {}
    lists: dict[str, int] = {}
    spellings = spell((entry for entry, _, _ in rows), language)
    for spelling, (_, polarity, bit) in zip(spellings, rows, strict=True):
        if spelling and polarity:
            polarities.setdefault(spelling, polarity)
        elif spelling:
            lists[spelling] = lists.get(spelling, 0) | bit
    return WordLists(polarities, lists)


def written_entries(path: str | os.PathLike[str]) -> list[tuple[str, float, int]]:
    """Each entry of a file with its polarity and list bit; inflected forms come last."""
    try:
        data = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        inflections = data.pop("inflections", {})
        groups = [(data.pop(name, ""), 0.0, bit) for name, bit in _LISTS.items()]
        for name, sign in _SIGNS.items():
            groups += [(text, sign * _strength(key), 0) for key, text in data.pop(name, {}).items()]
        if data:
            raise ValueError(f"there is no list called {next(iter(data))}")
        ranked = [
            (inflected, form, polarity, bit)
            for text, polarity, bit in groups
            for form, inflected in entries(text, inflections)
        ]
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"Cannot read the word lists in {path}: {error}. "
            f"Follow the format of the files opinions.toml in {FOLDER}."
        ) from error
    return [row[1:] for row in sorted(ranked, key=lambda row: row[0])]


def _strength(key: str) -> float:
    if not 0 < (strength := float(key)) <= MAX_STRENGTH:
        raise ValueError(f"the strength {key} is not above 0 and at most {MAX_STRENGTH}")
    return strength

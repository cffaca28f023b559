"""One folder for each language, named by its code, with all that is known of it.

A language exists because its folder does. docs/languages.md lists the files that it may hold.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
_SHORTEST_NOUN = 2


def language_file(code: str, name: str) -> Path:
    """Where a language keeps one of its files. Few languages have every file."""
    return FOLDER / code / name


def languages_with(name: str) -> list[str]:
    """The codes of the languages that have this file, in alphabetical order."""
    return sorted(path.parents[name.count("/")].name for path in FOLDER.glob(f"*/{name}"))


def read_toml(code: str, name: str) -> dict[str, Any]:
    """One of a language's TOML files. It is empty if the language has none."""
    path = language_file(code, name)
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def read_words(code: str, name: str) -> list[str]:
    """One of a language's plain lists of words. It is empty if the language has none."""
    path = language_file(code, name)
    lines = path.read_text(encoding="utf-8").splitlines() if path.is_file() else []
    return [word for line in lines if not line.startswith("#") for word in line.split()]


@dataclass(frozen=True)
class Profile:
    """A language's `language.toml`. The English one describes the fields."""

    name: str
    other_names: Sequence[str] = ()
    is_default: bool = False
    plurals: Sequence[Sequence[str]] = (("", "s"),)
    shows_accents: bool = True
    labels: dict[str, list[str]] = field(default_factory=dict)
    stemmer_endings: dict[str, str] = field(default_factory=dict)

    def plurals_of(self, noun: str) -> list[str]:
        """Every spelling that the noun's plural could have. Some are no words."""
        return [
            noun.removesuffix(singular) + plural
            for singular, plural in self.plurals
            if noun.endswith(singular) and len(noun) >= _SHORTEST_NOUN
        ]

    def singulars_of(self, noun: str) -> list[str]:
        """Every spelling that could have this noun as its plural. Some are no words."""
        forms = (noun.removesuffix(end) + old for old, end in self.plurals if noun.endswith(end))
        return [form for form in forms if len(form) >= _SHORTEST_NOUN]


@cache
def profile(code: str) -> Profile:
    """A language without a folder is named by its code, and has the defaults."""
    return Profile(**settings) if (settings := read_toml(code, "language.toml")) else Profile(code)


@cache
def codes_by_name() -> dict[str, str]:
    """The code for each name of each language, in lower case."""
    return {
        name.lower(): code
        for code in languages_with("language.toml")
        for name in (profile(code).name, *profile(code).other_names)
    }


@cache
def default_language() -> str:
    """The code for texts that give no sign of any language."""
    return next(code for code in languages_with("language.toml") if profile(code).is_default)

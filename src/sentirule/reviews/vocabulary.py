"""The words of headers, ratings and dates, from every language's `columns.toml`."""

import re
from collections import defaultdict
from functools import cache

from sentirule.io.names import without_accents
from sentirule.languages import languages_with, read_toml

_FILE = "columns.toml"


def plain(text: str) -> str:
    """A text as the lists spell it: without case, accents or punctuation, unless that is all."""
    return " ".join(re.findall(r"[^\W_]+", without_accents(text).casefold())) or text.strip()


@cache
def _lists() -> dict[tuple[str, str], list[str]]:
    lists: dict[tuple[str, str], list[str]] = defaultdict(list)
    for code in languages_with(_FILE):
        for section, entries in read_toml(code, _FILE).items():
            for name, written in entries.items():
                lists[section, name] += written.split(",")
    return lists


@cache
def words(section: str, names: str) -> frozenset[str]:
    """The entries of some lists of one section. Spaces part their `names`."""
    return frozenset(plain(entry) for name in names.split() for entry in _lists()[section, name])


@cache
def any_of(section: str, names: str) -> str:
    """The same as a pattern that tries the longest entry first."""
    return f"(?:{'|'.join(sorted(words(section, names), key=lambda word: (-len(word), word)))})"


@cache
def numbered(section: str, count: int) -> dict[str, int]:
    """The number of each entry, in a section whose lists are called 1, 2 and so on."""
    return {word: n for n in range(1, count + 1) for word in words(section, str(n))}

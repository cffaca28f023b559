"""Column names, compared without their case, accents or punctuation."""

import re
import unicodedata
from collections.abc import Sequence

from sentirule.errors import InputError
from sentirule.terminal import excerpt


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def name_words(name: str) -> list[str]:
    """The words of a header: createdAt gives two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", without_accents(name))
    return re.findall(r"[^\W_]+", spaced.casefold())


def name_key(name: str) -> str:
    return "".join(name_words(name))


def unique_names(headers: Sequence[str]) -> list[str]:
    """Headers told apart: a repeat is `review_2`, and an unnamed third column is `column_3`."""
    taken, names = set(headers), {}
    repeats: dict[str, int] = {}
    for position, header in enumerate(headers, 1):
        stem = name = header if header.strip() else f"column_{position}"
        while name in names or (name != header and name in taken):
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        names[name] = position
    return list(names)


def find_column(names: Sequence[str], *wanted: str) -> str | None:
    """The column called the first of `wanted` that exists, whatever its case, accents or spaces."""
    for name in wanted:
        if name in names:
            return name
        matches = [other for other in names if name_key(other) == name_key(name) != ""]
        if len(matches) > 1:
            raise InputError(f"{excerpt(name)} could be {listing(matches)}. Spell it exactly.")
        if matches:
            return matches[0]
    return None


def listing(names: Sequence[str], most: int = 30) -> str:
    """Names for a message."""
    shown = ", ".join(excerpt(name, 120) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"

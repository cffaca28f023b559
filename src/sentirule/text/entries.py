"""The entries of a word list as they are written: "love/v, top notch"."""

import re
from collections.abc import Iterator, Mapping
from itertools import product

Inflections = Mapping[str, Mapping[str, str]]

_INFLECTED = re.compile(r"(\w+)((?:/[a-z])+)")


def entries(text: str, inflections: Inflections) -> Iterator[tuple[str, bool]]:
    """Each entry in each of its forms, and whether that form is an inflected one."""
    for entry in re.split("[,\n]", text):
        forms = product(*(_inflect(word, inflections) for word in entry.split()))
        yield from ((" ".join(words), rank > 0) for rank, words in enumerate(forms) if words)


def _inflect(written: str, inflections: Inflections) -> list[str]:
    if not (marked := _INFLECTED.fullmatch(written)):
        return [written]
    forms = [word := marked[1]]
    for name in marked[2].split("/")[1:]:
        endings = [ending for ending in inflections.get(name, {}) if word.endswith(ending)]
        if not endings:
            raise ValueError(f"[inflections.{name}] has no ending that fits {word}")
        ending = max(endings, key=len)
        forms += [word.removesuffix(ending) + new for new in inflections[name][ending].split()]
    return forms

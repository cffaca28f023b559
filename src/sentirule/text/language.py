"""What the scanner knows of a language. It comes from a data file, and travels with each model."""

import json
import re
import unicodedata
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from sentirule.compiled import Arrays
from sentirule.errors import InputError
from sentirule.languages import codes_by_name, language_file, read_toml
from sentirule.model_file import NewerModelError, Parts
from sentirule.text import flags
from sentirule.text.construction_tables import COMMON, compile_constructions
from sentirule.text.constructions import Construction
from sentirule.text.entries import entries
from sentirule.text.rewrites import AFTER_ANY_WORD, compile_rewrites
from sentirule.text.vocabulary import Vocabulary

SCANNER_VERSION = 2

_ROLES = {
    "negators": flags.NEGATOR,
    "adversatives": flags.ADVERSATIVE,
    "concessives": flags.CONCESSIVE,
    "connectives": flags.CONNECTIVE,
    "scope_ends": flags.SCOPE_END,
    "abbreviations": flags.ABBREVIATION,
}
_SIDES = {"praise": ("positive", flags.PRAISE), "faults": ("negative", flags.FAULT)}
_CLEAR_OPINION = 0.5  # the least size, in opinions.toml, of a word of praise or a fault
_COMMON_WORDS = 300  # they steer where patterns are tried, and are words that tags may hold
_LINES = re.compile(r"\S.*")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Compiled(NamedTuple):
    """A language's own words, and its tables for `scan_kernels.scan` and for `mark_grammar`.

    Both begin with the words' roles. Tables by word end with a row for all unlisted words.
    """

    words: Vocabulary
    spelling: Arrays
    grammar: Arrays


@dataclass(frozen=True)
class Language:
    """The defaults give plain terms. `languages/en/grammar.toml` describes the fields."""

    code: str = "plain"
    strip_accents: bool = False
    negation_scope: int = 0
    roles: dict[str, list[str]] = field(default_factory=dict)
    rewrites: dict[str, str] = field(default_factory=dict)
    split_tags: bool = False
    classes: dict[str, str] = field(default_factory=dict, repr=False)
    constructions: list[Construction] = field(default_factory=list, repr=False)

    def to_parts(self) -> Parts:
        settings = {part.name: getattr(self, part.name) for part in fields(self)}
        constructions = [vars(construction) for construction in self.constructions]
        return Parts({"scanner": SCANNER_VERSION, **settings, "constructions": constructions})

    @classmethod
    def from_parts(cls, parts: Parts) -> "Language":
        settings = dict(parts.settings)
        if settings.pop("scanner") > SCANNER_VERSION:
            raise NewerModelError("its terms come from a later scanner")
        constructions = [Construction(**saved) for saved in settings.pop("constructions", [])]
        return cls(**settings, constructions=constructions)

    def without_constructions(self) -> "Language":
        """The same language, with every word left as it is written."""
        return replace(self, constructions=[])

    @cached_property
    def word_classes(self) -> dict[str, list[str]]:
        """The words that a pattern means by each `@name`."""
        known: dict[str, list[str]] = {name: [] for name in (*_ROLES, *_SIDES)} | self.roles
        known |= {name: self.classes[name].split() for name in _SIDES if name in self.classes}
        known["opinion"] = [word for name in _SIDES for word in known[name]]
        for name, text in self.classes.items():
            words = text.split()
            if "@" in text:
                words = [
                    w for word in words for w in (known[word[1:]] if word[0] == "@" else [word])
                ]
            known[name] = words
        return known

    @cached_property
    def compiled(self) -> Compiled:
        """Models of one language each hold an equal copy of it, so they share the work."""
        return _compiled(json.dumps(self.to_parts().settings))

    def _compile(self) -> Compiled:
        listed = [word for words in self.roles.values() for word in words]
        rewritten = " ".join([*self.rewrites, *self.rewrites.values()]).split()
        ids = {word: n for n, word in enumerate(dict.fromkeys(["", *listed, *rewritten]))}
        rewrites, last_words, follows = compile_rewrites(self.rewrites, ids)
        follows[[ids[word] for word in self.roles.get("abbreviations", ())]] = AFTER_ANY_WORD
        tables = compile_constructions(self.constructions, self.word_classes, ids)
        first_rewrites = np.searchsorted(last_words, np.arange(len(follows)))
        roles = np.zeros(len(ids) + 1, np.int32)
        for name, role in (_ROLES | {name: bit for name, (_, bit) in _SIDES.items()}).items():
            roles[[ids[word] for word in self.word_classes[name] if word]] |= role
        return Compiled(
            Vocabulary(ids), (roles, follows, first_rewrites, rewrites), (roles, *tables)
        )


@lru_cache(maxsize=16)
def _compiled(settings: str) -> Compiled:
    return Language.from_parts(Parts(json.loads(settings)))._compile()


def get_language(name: str | Language) -> Language:
    """The language with this code or name. One with no data file gives plain terms."""
    if isinstance(name, Language):
        return name
    code = str(name).strip().lower().replace("_", "-").split("-")[0]
    code = codes_by_name().get(code, code)
    if not (isinstance(name, str) and code.isalpha()):
        raise InputError(f"{name!r} is not a language. Give a code such as en, es or fr.")
    return read_grammar(code, "grammar.toml")


@cache
def read_grammar(code: str, file_name: str) -> Language:
    if not (data := read_toml(code, file_name)):
        return Language(code)

    def fold(text: str) -> str:
        text = unicodedata.normalize("NFD", text.casefold())
        return _ACCENTS.sub("", text) if data.get("strip_accents") else text

    roles = {name: fold(words).split() for name, words in data.pop("roles").items()}
    joined = [
        *fold(data.pop("expressions")).split(),
        *(word for words in roles.values() for word in words if "_" in word),
    ]
    rewrites = {word.replace("_", " "): word for word in joined}
    rewrites |= {fold(old): fold(new) for old, new in data.pop("rewrites").items()}
    constructions = [
        Construction(**written | {"patterns": _LINES.findall(fold(written["patterns"]))})
        for written in data.pop("constructions", [])
    ]
    classes = data.pop("classes", {})
    if constructions:
        common = read_toml(code, "common-words.toml").get("common", "").split()
        classes.setdefault(COMMON, " ".join(common[:_COMMON_WORDS]))
    for name, words in _clear_opinions(code).items():
        classes[name] = f"{words} {classes.get(name, '')}"
    classes = {name: " ".join(dict.fromkeys(fold(text).split())) for name, text in classes.items()}
    language = Language(
        code, roles=roles, rewrites=rewrites, classes=classes, constructions=constructions, **data
    )
    try:
        _ = language.compiled
    except (KeyError, ValueError) as error:
        path = language_file(code, "grammar.toml")
        raise InputError(f"Cannot read the grammar in {path}: {error}") from error
    return language


def _clear_opinions(code: str) -> dict[str, str]:
    """The single words of opinions.toml that are plainly praise or faults."""
    lists, sides = read_toml(code, "opinions.toml"), {}
    for name, (heading, _) in _SIDES.items():
        graded = lists.get(heading, {}).items()
        clear = ",".join(text for size, text in graded if float(size) >= _CLEAR_OPINION)
        forms = (form for form, _ in entries(clear, lists.get("inflections", {})))
        sides[name] = " ".join(filter(str.isalpha, forms))
    return sides

"""What the scanner knows of a language. It comes from a data file, and travels with each model."""

from dataclasses import asdict, dataclass, field
from functools import cache, cached_property

import numpy as np

from sentirule.errors import InputError
from sentirule.languages import codes_by_name, read_toml
from sentirule.model_file import NewerModelError, Parts, require
from sentirule.text import flags, scan_kernels
from sentirule.text.vocabulary import Vocabulary

SCANNER_VERSION = 1
GAP = "..."

_ROLES = {
    "negators": flags.NEGATOR,
    "adversatives": flags.ADVERSATIVE,
    "concessives": flags.CONCESSIVE,
    "connectives": flags.CONNECTIVE,
    "scope_ends": flags.SCOPE_END,
    "abbreviations": flags.ABBREVIATION,
}


@dataclass(frozen=True)
class Language:
    """The defaults give plain terms. `languages/en/grammar.toml` describes the fields."""

    code: str = "plain"
    strip_accents: bool = False
    negation_scope: int = 0
    roles: dict[str, list[str]] = field(default_factory=dict)
    rewrites: dict[str, str] = field(default_factory=dict)

    def to_parts(self) -> Parts:
        return Parts({"scanner": SCANNER_VERSION, **asdict(self)})

    @classmethod
    def from_parts(cls, parts: Parts) -> "Language":
        settings = dict(parts.settings)
        if settings.pop("scanner") > SCANNER_VERSION:
            raise NewerModelError("its terms come from a later scanner")
        return cls(**settings)

    @cached_property
    def compiled(self) -> tuple[Vocabulary, np.ndarray, np.ndarray, np.ndarray]:
        """The language's own words, the grammar and `follows` bits of each, and the rewrites."""
        listed = [word for words in self.roles.values() for word in words]
        rewritten = " ".join([*self.rewrites, *self.rewrites.values()]).split()
        vocabulary = Vocabulary(listed + rewritten)
        ids = {word: number for number, word in enumerate(vocabulary.words)}
        grammar = np.zeros((len(scan_kernels.GRAMMAR_ROWS), len(ids) + 1), np.int32)
        for name, words in self.roles.items():
            grammar[scan_kernels.ROLES, [ids[word] for word in words if word]] |= _ROLES[name]
        # Grouped by the word that completes them, longest first.
        patterns = sorted(
            (ids[before.split()[-1]], -len(before.split()), before) for before in self.rewrites
        )
        rows = [_rewrite_row(before, self.rewrites[before], ids) for _, _, before in patterns]
        edges = np.searchsorted([last for last, _, _ in patterns], np.arange(len(ids) + 2))
        grammar[scan_kernels.FIRST_REWRITE] = edges[:-1]
        grammar[scan_kernels.LAST_REWRITE] = edges[1:]
        # For each word, a bit for each id (modulo 64) after which it needs a closer look.
        follows, always = np.zeros(len(ids) + 1, np.uint64), 2**64 - 1
        follows[grammar[scan_kernels.ROLES] & flags.ABBREVIATION > 0] = always
        for (last, _, _), row in zip(patterns, rows, strict=True):
            before_last = row[scan_kernels.BEFORE_LAST]
            follows[last] |= np.uint64(1 << before_last % 64 if before_last else always)
        width = scan_kernels.BODY + scan_kernels.REWRITE_WIDTH
        return vocabulary, grammar, follows, np.array(rows, np.int32).reshape(-1, width)


def _rewrite_row(before: str, after: str, ids: dict[str, int]) -> list[int]:
    head, body = before.split(), after.split()
    has_gap = len(head) > 2 and head[-2] == GAP
    if has_gap:
        head = head[:-2]
    before_last = 0 if has_gap or len(head) < 2 else ids[head[-2]]
    width = scan_kernels.REWRITE_WIDTH
    fits = len(head) <= width and 0 < len(body) <= (len(head) if has_gap else width)
    require(fits, f"the rewrite of {before!r} has too many or too few words")
    padded = [[ids[word] for word in part] + [0] * (width - len(part)) for part in (head, body)]
    return [len(head), len(body), has_gap, before_last, *padded[0], *padded[1]]


def get_language(name: str | Language) -> Language:
    """The language with this code or name. One with no data file gives plain terms."""
    if isinstance(name, Language):
        return name
    code = str(name).strip().lower().replace("_", "-").split("-")[0]
    code = codes_by_name().get(code, code)
    if not (isinstance(name, str) and code.isalpha()):
        raise InputError(f"{name!r} is not a language. Give a code such as en, es or fr.")
    return _load(code)


@cache
def _load(code: str) -> Language:
    if not (data := read_toml(code, "grammar.toml")):
        return Language(code)
    roles = {name: words.split() for name, words in data.pop("roles").items()}
    joined = [
        *data.pop("expressions").split(),
        *(w for ws in roles.values() for w in ws if "_" in w),
    ]
    rewrites = {word.replace("_", " "): word for word in joined} | data.pop("rewrites")
    return Language(code, roles=roles, rewrites=rewrites, **data)

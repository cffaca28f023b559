"""Which column holds the text, the label, the rating, the date and the group."""

import logging
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np

from sentirule.errors import InputError
from sentirule.io.arrays import from_numpy, is_blank, string_array
from sentirule.io.cells import is_missing, is_polarity
from sentirule.io.names import (
    EXACT,
    PARTIAL,
    UNRELATED,
    find_column,
    listing,
    name_fit,
    name_words,
)
from sentirule.io.pieces import Rows
from sentirule.reviews.ratings import parse_rating
from sentirule.terminal import excerpt

_SAMPLE_CELLS = 200
_GROUP_TAILS = {"name", "title", "id", "nombre"}
_OTHER_MOMENTS = {
    *("start", "started", "update", "updated", "modified", "edited", "purchase", "order"),
    *("stay", "visit", "experience", "inicio", "actualizacion", "compra", "pedido", "visita"),
}


class ColumnFinder:
    """Chooses columns by their names first and their values second, and refuses a tie."""

    def __init__(self, sample: Rows) -> None:
        self._sample, self.origin, self.names = sample, sample.origin, sample.names
        self.taken: set[str] = set()
        self._cells = cache(self._read_cells)

    def choose(
        self, texts: list[str], given: dict[str, str | None], want: set[str], need: Collection[str]
    ) -> tuple[list[str], dict[str, str]]:
        """The text's columns and each wanted role's. Stars can stand in for a label."""
        usable = want | {"rating"} if "label" in want and not given["label"] else want
        named = {r: self._named(r, name) for r, name in given.items() if name and r in usable}
        texts = [self._named("text", name) for name in texts] or self._text()
        found: dict[str, str | None] = dict(named)
        if "label" in want and not {"label", "rating"} & named.keys():
            found["label"] = self._label()
        if "rating" not in named and ("rating" in want or found.get("label", "") is None):
            found["rating"] = self._rating(labelled=bool(found.get("label")))
        if "label" in need and not (found.get("label") or found.get("rating")):
            found["label"] = self._last_resort_label()
        for role, find in (("date", self._date), ("group", self._group)):
            if role in want and role not in named:
                found[role] = find()
        columns = {role: name for role, name in found.items() if name}
        for role in {"rating", "date"} & found.keys() - columns.keys():
            for name in filter(self._cells, self._free(role, EXACT)):
                logging.getLogger("sentirule").info(
                    "%s is not used as the %s: it holds values such as %s.",
                    *(excerpt(name), role, excerpt(self._cells(name)[0])),
                )
        for role in need:
            if role not in columns and not (role == "label" and "rating" in columns):
                raise self._missing(role)
        if (label := columns.get("label")) in texts:
            raise InputError(f"{excerpt(label)} cannot be both --text and --label. Change one.")
        return texts, columns

    def _named(self, option: str, name: str) -> str:
        """The column that the user named."""
        found = find_column(self.names, name)
        if found is None:
            raise InputError(
                f"{self.origin}: there is no column {excerpt(name)}. "
                f"Give --{option} one of {listing(self.names)}."
            )
        self.taken.add(found)
        return found

    def _missing(self, role: str) -> InputError:
        options = "--label, or one of stars with --rating" if role == "label" else f"--{role}"
        return InputError(
            f"{self.origin}: no {role} column was found among {listing(self.names)}. "
            f"Name one with {options}."
        )

    def _text(self) -> list[str]:
        """The body, after its title if it has one."""
        unclaimed = [
            name
            for name in self._free("text", UNRELATED, PARTIAL)
            if all(name_fit(name, role) < EXACT for role in ("label", "rating", "date"))
            and not (name_fit(name, "text") == UNRELATED and _names_a_product(name))
            and name_words(name) not in (["question"], ["pregunta"])
        ]
        # Beside a review this is the company's reply. With none, it is the answer to a survey.
        answers = [name for name in self.names if name_words(name) in (["response"], ["respuesta"])]
        prose = [name for name in unclaimed if self._is_prose(name)]
        exact = self._free("text", EXACT)
        body = self._choose(
            "text",
            [name for name in exact if self._is_prose(name)],
            [name for name in exact if self._share(name, _has_words) > 0.5],
            [name for name in prose if name_fit(name, "text") == PARTIAL],
            [name for name in exact if not self._cells(name)],
            [name for name in prose if self._variety(name) > 0.5],
            prose,
            exact,
            [name for name in self._free("title", EXACT) if self._is_prose(name)],
            [name for name in answers if self._is_prose(name)],
            [name for name in unclaimed if self._share(name, _has_words) > 0.5],
            self.names if len(self.names) == 1 else [],
        )
        if body is None:
            raise self._missing("text")
        titles = [name for name in self._free("title", EXACT) if self._is_own_title(name, body)]
        specific = [name for name in titles if len(name_words(name)) > 1]
        plain = [name for name in titles if name_words(name) in (["title"], ["titulo"])]
        title = self._choose("text", specific, plain, titles)
        return [title, body] if title else [body]

    def _label(self) -> str | None:
        polar = [
            name
            for name in self._free("label", UNRELATED, PARTIAL)
            if self._share(name, is_polarity) > 0.9
        ]
        exact = [name for name in self._free("label", EXACT) if self._cells(name)]
        plain = [name for name in exact if name_words(name) not in (["class"], ["clase"])]
        return self._choose("label", plain, polar, exact if not self._rated(EXACT) else [])

    def _last_resort_label(self) -> str | None:
        """The one column left that could hold classes, for a command that cannot do without."""
        classes = [
            name
            for name in self._free("label", UNRELATED, PARTIAL)
            if all(name_fit(name, role) < PARTIAL for role in ("date", "group"))
            and 0 < self._variety(name) <= 0.5
        ]
        named = [
            n for n in classes if name_fit(n, "label") == PARTIAL or name_fit(n, "rating") == EXACT
        ]
        return self._choose("label", named, classes if len(self.names) == 2 else [])

    def _rating(self, *, labelled: bool) -> str | None:
        def is_marked(cell: str) -> bool:
            return bool(re.search(r"[★⭐]|star|estrella|/ ?(5|10)$", cell) and parse_rating(cell))

        def is_other_score(name: str) -> bool:
            """Beside a label, a score on no scale of stars is a model's, or a count of votes."""
            top = max(rating[0] for cell in self._cells(name) if (rating := parse_rating(cell)))
            return labelled and name_words(name) == ["score"] and not 1 < top <= 10

        exact = [name for name in self._rated(EXACT) if not is_other_score(name)]
        others = [] if exact else self._rated(UNRELATED)
        return self._choose(
            "rating",
            [name for name in exact if name_words(name) == ["review", "rating"]],
            [name for name in exact if name_words(name) != ["score"]],
            exact,
            [name for name in self._rated(PARTIAL) if {"overall", "general"} & {*name_words(name)}],
            self._rated(PARTIAL),
            [name for name in others if self._share(name, is_marked) > 0.5],
            [name for name in others if _asks_for_a_rating(name)],
        )

    def _date(self) -> str | None:
        from sentirule.reviews.dates import share_of_dates

        def dated(fit: int) -> list[str]:
            return [
                name
                for name in self._free("date", fit)
                if self._share(name, lambda cell: _may_be_date(cell, named=fit > UNRELATED)) > 0.5
                and share_of_dates(string_array(self._cells(name))) > 0.5
            ]

        named = dated(EXACT) + dated(PARTIAL)
        if not named:
            return self._choose("date", dated(UNRELATED))
        exact = [name for name in named if name_fit(name, "date") == EXACT]
        # Exports often give one moment twice, in words and as a number.
        numbers = [name for name in exact if self._share(name, str.isdecimal) == 1]
        written = [n for n in named if {"submit", "submitted", "recorded"} & {*name_words(n)}]
        likely = [name for name in named if _OTHER_MOMENTS.isdisjoint(name_words(name))]
        return self._choose("date", numbers[:1], exact, written, likely, named)

    def _group(self) -> str | None:
        """The first column that names products or places. Any of them is a sound way to group."""
        for name in self._free("group", EXACT):
            if self._cells(name):
                return self._choose("group", [name])
        for name in self._free("group", PARTIAL):
            if _names_a_product(name) and _GROUP_TAILS & {*name_words(name)}:
                return self._choose("group", [name])
        return None

    def _choose(self, option: str, *ranks: Sequence[str]) -> str | None:
        """The one column in the first rank that has any. Copies of a column count as one."""
        for rank in filter(None, ranks):
            first = rank[0]
            strings = self._sample.strings
            if not all(strings(name).equals(strings(first)) for name in rank[1:]):
                repeat = ", or repeat it to join several" if option == "text" else ""
                raise InputError(
                    f"{self.origin}: the {option} could be in {listing(rank)}. "
                    f"Choose with --{option}{repeat}."
                )
            self.taken.add(first)
            return first
        return None

    def _free(self, role: str, *fits: int) -> list[str]:
        return [
            name for name in self.names if name not in self.taken and name_fit(name, role) in fits
        ]

    def _rated(self, fit: int) -> list[str]:
        return [
            name
            for name in self._free("rating", fit)
            if self._share(name, lambda cell: bool(parse_rating(cell)))
            > (0 if fit == EXACT else 0.8)
        ]

    def _read_cells(self, name: str) -> list[str]:
        """Filled cells from all over the sample, cut short."""
        pieces, cells = self._sample.pieces, []
        pieces = pieces[:: len(pieces) // 4 + 1]
        for column in (piece.strings(name) for piece in pieces):
            rows = np.flatnonzero(~is_blank(column))
            rows = rows[:: len(rows) * len(pieces) // _SAMPLE_CELLS + 1]
            cells += [cell.strip()[:300] for cell in column.take(from_numpy(rows)).to_pylist()]
        return [cell for cell in cells if not is_missing(cell)]

    def _share(self, name: str, test: Callable[[str], bool]) -> float:
        cells = self._cells(name)
        return sum(map(test, cells)) / max(len(cells), 1)

    def _variety(self, name: str) -> float:
        return len(set(self._cells(name))) / max(len(self._cells(name)), 1)

    def _is_prose(self, name: str) -> bool:
        return self._share(name, _is_phrase) > 0.3

    def _is_own_title(self, name: str, body: str) -> bool:
        """Whether each review has its own title. A film's title repeats, and is no opinion."""
        if len(name_words(name)) > 1 or not self._cells(name):
            return True
        if products := [other for other in self.names if name_fit(other, "group") >= PARTIAL]:
            return not any(self._is_fixed_by(name, product) for product in products)
        return self._variety(name) >= self._variety(body) / 10

    def _is_fixed_by(self, name: str, key: str) -> bool:
        """Whether `name` has one value for each value of `key`, and both repeat."""
        columns = (self._sample.strings(n)[:_SAMPLE_CELLS].to_pylist() for n in (key, name))
        pairs = [pair for pair in zip(*columns, strict=True) if all(pair)]
        return 0 < len(set(pairs)) == len(dict(pairs)) <= len(pairs) / 2


def _names_a_product(name: str) -> bool:
    return name_fit(name, "group") >= PARTIAL and len(name_words(name)) < 4


def _has_words(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not parse_rating(cell) and cell[0] not in "[{"


def _is_phrase(cell: str) -> bool:
    """Three words or more, or as many characters in a script that is written without spaces."""
    words = re.findall(r"(?<!\S)\W?[^\W\d]{2}|[\u0e00-\u0eff\u3040-\u9fff]{2}", cell[:80])
    return len(words) > 2 and _has_words(cell)


def _may_be_date(cell: str, *, named: bool) -> bool:
    """Bare numbers are dates only under a header that says so."""
    if named:
        return len(cell) < 80 and any(map(str.isdecimal, cell))
    return len(cell) < 40 and bool(re.search(r"\d[-/.]\d+[-/.]\d|\D\d{4}$", cell))


def _asks_for_a_rating(name: str) -> bool:
    return bool(
        re.search(r"satisf|recom[mi]end|scale|escala|calific|valora", " ".join(name_words(name)))
    )

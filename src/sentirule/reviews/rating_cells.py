"""One rating as people write it: a number, stars, a word, or yes or no."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from sentirule.io.cells import is_missing
from sentirule.io.names import without_accents
from sentirule.reviews.headers import mentions
from sentirule.reviews.vocabulary import any_of, numbered, plain, words

YES_OR_NO = 1.0  # the top of a scale on which 0 is no
_LONGEST_RATING = 80


class Rating(NamedTuple):
    value: float
    top: float | None  # of its scale, if the cell says


Parser = Callable[[str], Rating | None]


def is_unrated(cell: str) -> bool:
    return len(cell) < _LONGEST_RATING and (
        is_missing(cell) or plain(cell) in words("cells", "unrated")
    )


def rating_parser(name: str, cells: Sequence[str]) -> Parser:
    """The parser that reads most of a column's cells, since "good" is both a yes and a grade."""
    short = [cell for cell in set(cells) if len(cell) <= _LONGEST_RATING]
    numbers = {parse_rating(cell) for cell in short if not is_unrated(cell)}
    if mentions(name, "recommend") and numbers <= {Rating(0, None), Rating(1, None)}:
        return lambda cell: (rating := parse_rating(cell)) and Rating(rating.value, YES_OR_NO)
    parsers: tuple[Parser, ...] = (parse_rating, _parse_yes_or_no, _parse_grade)
    return max(parsers, key=lambda parse: sum(parse(cell) is not None for cell in short))


@lru_cache(4096)
def parse_rating(cell: str) -> Rating | None:
    if len(cell) > _LONGEST_RATING:
        return None
    # A scraper may catch a score twice, or with a word: "7.0", "7.0" and "Good" on three lines.
    lines = set(map(_parse_line, cell.splitlines() if "\n" in cell else ())) - {None}
    return _parse_line(cell) or (lines.pop() if len(lines) == 1 else None)


@cache
def _number_pattern() -> re.Pattern[str]:
    number = r"([-+]?\d{1,4}(?:[.,]\d{1,20})?(?:e[-+]?0?\d)?)"
    stars = rf" ?(?:{any_of('cells', 'points')}|[★⭐*])?"
    return re.compile(
        rf"(?:{any_of('cells', 'rated')}:? )?{number}{stars}"
        rf"(?: ?(?:/|{any_of('cells', 'out_of')}) ?{number}{stars})?"
        r"(?: ?[-–:(=] ?[^\W\d][^\d]*)?"  # a survey's gloss, as in "5 - Excellent"
    )


def _parse_line(line: str) -> Rating | None:
    line = without_accents(line.replace("½", "⯪").replace("\ufe0f", "").replace("−", "-"))
    line = " ".join(line.casefold().split()).lstrip("'")
    if match := _number_pattern().fullmatch(line):
        value, top = (number and float(number.replace(",", ".")) for number in match.groups())
        return Rating(float(value), float(top) if top else None)
    if re.fullmatch(r"[★⭐*]*⯪?[☆✩]*", marks := line.replace(" ", "")) and marks:
        empty = marks.count("☆") + marks.count("✩")
        return Rating(len(marks) - empty - marks.count("⯪") / 2, len(marks) if empty else None)
    count, _, unit = line.partition(" ")
    counted = numbered("numbers", 5).get(count)
    return (
        Rating(counted, 5) if counted and (not unit or unit in words("cells", "points")) else None
    )


def _parse_yes_or_no(cell: str) -> Rating | None:
    answer = plain(cell[:_LONGEST_RATING])
    for name, value in (("yes", 1), ("maybe", 0.5), ("no", 0)):
        if answer in words("cells", name):
            return Rating(value, YES_OR_NO)
    return None


def _parse_grade(cell: str) -> Rating | None:
    grade = numbered("grades", 5).get(plain(cell[:_LONGEST_RATING]))
    return Rating(grade, 5) if grade else None

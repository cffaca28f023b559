"""Ratings as people write them, their scale, and the classes that stars stand for."""

import logging
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io.arrays import from_numpy, string_array, to_mask
from sentirule.io.cells import Distinct, is_missing
from sentirule.io.pieces import Rows
from sentirule.terminal import excerpt

CLASS_ORDERS: dict[int, list[str] | list[int]] = {
    2: ["negative", "positive"],
    3: ["negative", "neutral", "positive"],
    5: [1, 2, 3, 4, 5],
}
Rating = tuple[float, float | None]
_NUMBER = r"[-+]?\d{1,4}(?:[.,]\d{1,20})?(?:e[-+]?0?\d)?"
_STARS = r"(?:stars?|estrellas?|points?|puntos?|[★⭐*])"
_RATING = re.compile(
    rf"(?:rated |rating:? )?({_NUMBER}) ?{_STARS}?"
    rf"(?: ?(?:/|out of|of|de|sobre) ?({_NUMBER}) ?{_STARS}?)?"
    r"(?: ?[-–:(=] ?[^\W\d][^\d]*)?"  # a survey's gloss, as in "5 - Excellent"
)
_STAR_WORDS = {
    word: float(at) for at, word in enumerate(("one", "two", "three", "four", "five"), 1)
}


def parse_rating(cell: str) -> Rating | None:
    """The number in a cell and the top of its scale, if that is stated. None if it is no rating."""
    if len(cell) > 80:
        return None
    cell = " ".join(cell.replace("\ufe0f", "").replace("−", "-").casefold().split()).lstrip("'")
    if match := _RATING.fullmatch(cell):
        value, top = (number and float(number.replace(",", ".")) for number in match.groups())
        return float(value), float(top) if top else None
    if re.fullmatch(r"[★⭐*]*½?[☆✩]*", marks := cell.replace(" ", "")) and marks:
        empty = marks.count("☆") + marks.count("✩")
        return len(marks) - empty - marks.count("½") / 2, float(len(marks)) if empty else None
    word = re.sub(r" stars?$", "", cell)
    return (_STAR_WORDS[word], 5.0) if word in _STAR_WORDS else None


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g}-{self.high:g}" if self.low >= 0 else f"{self.low:g}..{self.high:g}"

    @classmethod
    def parse(cls, scale: str | tuple[float, float]) -> "Scale":
        text = scale if isinstance(scale, str) else "..".join(map(str, scale))
        ends = re.fullmatch(
            r"(-?\d+(?:\.\d+)?) ?(?:-|–|\.\.|:|to) ?(-?\d+(?:\.\d+)?)", text.strip()
        )
        if not ends or float(ends[1]) >= float(ends[2]):
            raise InputError(
                f"--scale takes the lowest and highest rating, as in 1-10: not {text!r}."
            )
        return cls(float(ends[1]), float(ends[2]))


class RatingReader:
    """Reads one column of ratings, on a scale that is given or else settled by the first rows."""

    def __init__(self, name: str, scale: Scale | None) -> None:
        self.name, self.scale, self.given = name, scale, scale is not None

    def read(self, rows: Rows) -> tuple[pa.Array, pa.Array]:
        """The ratings as written, and as stars from 1 to 5."""
        cells = Distinct(rows, self.name)
        ratings = self._parse(cells)
        if self.scale is None:
            self.scale = self._infer_scale(ratings, cells.counts, rows.origin)
            logging.getLogger("sentirule").info("Scale: %s (set it with --scale).", self.scale)
        low, high = self.scale.low, self.scale.high
        values = np.full(len(cells.values), np.nan)
        for at, (value, top) in ratings.items():
            if value == 0 < low and self.given:
                continue  # exports write 0 for "not rated"
            if not low <= value <= high or top not in (None, high):
                raise InputError(
                    f"{cells.place(at)}: the rating {excerpt(cells.values[at])} is not on the "
                    f"scale {self.scale}. Mend it, or set the scale, as in --scale 0-10."
                )
            values[at] = value
        rated, stars = ~np.isnan(values), 1 + 4 * (values - low) / (high - low)
        return cells.spread(from_numpy(values, rated)), cells.spread(from_numpy(stars, rated))

    def _parse(self, cells: Distinct) -> dict[int, Rating]:
        ratings = {}
        for at, cell in enumerate(cells.values):
            if rating := parse_rating(cell):
                ratings[at] = rating
            elif not is_missing(cell):
                raise InputError(
                    f"{cells.place(at)}: {excerpt(cell)} in {excerpt(self.name)} is not a rating. "
                    "If the text spilled into this column, put it in quotes. Otherwise mend the "
                    "cell, or name another column with --rating or --label."
                )
        return ratings

    def _infer_scale(self, ratings: dict[int, Rating], counts: list[int], origin: str) -> Scale:
        values = [value for value, _ in ratings.values()]
        low, high = min(values, default=1), max(values, default=5)
        stated = max((top for _, top in ratings.values() if top), default=None)
        top = stated or (5 if high <= 5 else 10)
        # A few ratings above 5 are as likely to be typing slips as signs of a longer scale.
        above = sum(counts[at] for at, (value, _) in ratings.items() if value > 5)
        few = above < sum(counts[at] for at in ratings) / 10
        if (not stated and (high > 10 or (high > 5 and few))) or low < (1 if top <= 5 else 0):
            raise InputError(
                f"{origin}: the ratings in {excerpt(self.name)} run from {low:g} to "
                f"{high:g}, which leaves their scale in doubt. Set it, as in --scale 1-5 (where 0 "
                "is not rated), 0-5 or 1-10, or take the values as classes with --label."
            )
        return Scale(1 if low >= 1 and top <= 10 else 0, top)


def stars_to_classes(stars: pa.Array, classes: int) -> pa.Array:
    """Labels for stars from 1 to 5. Halves round away from 3, and two classes leave 3 null."""
    values = np.from_dlpack(stars.fill_null(from_numpy(np.array([3.0]))[0])) - 3
    steps = (np.sign(values) * np.floor(np.abs(values) + 0.5 + 1e-9)).astype(np.int64)
    if classes == 5:
        labels, codes = from_numpy(np.arange(1, 6)), steps + 2
    else:
        labels = string_array(["negative", "neutral" if classes == 3 else None, "positive"])
        codes = np.sign(steps) + 1
    return labels.take(from_numpy(codes, to_mask(stars.is_valid())))

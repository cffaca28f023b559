"""The scale of ratings, and how it becomes stars and classes."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io.arrays import from_numpy, string_array, to_mask
from sentirule.reviews.headers import mentions

CLASS_ORDERS: dict[int, list[str] | list[int]] = {
    2: ["negative", "positive"],
    3: ["negative", "neutral", "positive"],
    5: [1, 2, 3, 4, 5],
}
# Detractors (0 to 6) are negative, passives neutral, and promoters (9 and 10) positive.
_NPS_STARS = {0: 1, 6: 2, 7: 3, 8: 3, 9: 4, 10: 5}
_ENOUGH = 12  # ratings, among which the top of their scale would be expected
_ONE_SLIP_IN, _FEW = 50, 0.1


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    nps: bool = False  # "How likely are you to recommend us?", from 0 to 10

    def __str__(self) -> str:
        ends = f"{self.low:g}{'-' if self.low >= 0 else '..'}{self.high:g}"
        return f"{ends}, as NPS" if self.nps else ends

    @property
    def yes_no(self) -> bool:
        return (self.low, self.high) == (0, 1)

    @classmethod
    def parse(cls, scale: str | tuple[float, float]) -> "Scale":
        text = (scale if isinstance(scale, str) else "..".join(map(str, scale))).strip()
        if text.casefold() == "nps":
            return NPS
        ends = re.fullmatch(r"(-?\d+(?:\.\d+)?) ?(?:-|–|\.\.|:|to) ?(-?\d+(?:\.\d+)?)", text)
        if not ends or float(ends[1]) >= float(ends[2]):
            raise InputError(
                f"--scale takes the lowest and highest rating, as in 1-10, or nps: not {text!r}."
            )
        return cls(float(ends[1]), float(ends[2]))

    def to_stars(self, ratings: np.ndarray) -> np.ndarray:
        if self.nps:
            return np.interp(ratings, list(_NPS_STARS), list(_NPS_STARS.values()))
        return 1 + 4 * (ratings - self.low) / (self.high - self.low)


NPS, FIVE_STARS = Scale(0, 10, nps=True), Scale(1, 5)


def slips_allowed(ratings: int) -> int:
    """How many ratings off their scale are slips, rather than signs of another scale."""
    return max(ratings // _ONE_SLIP_IN, int(ratings >= 5))


def infer_scale(name: str, values: np.ndarray, stated_top: float, decimals: bool) -> Scale | None:
    """The scale that the header, the cells or the values show. None if they leave it in doubt."""
    values = _without_slips(values)
    low, high = values.min(initial=1), values.max(initial=1)
    if low == -high and high in (1, 2, 3) and np.all(values % 1 == 0):  # both ends of -2 to 2
        return Scale(float(low), float(high))
    header = re.search(r"\b([01])(?: ?[-–] ?|\b[^\d]{1,40}?)\b([3-9]|10|100)\b", name)
    if header and not stated_top and int(header[1]) <= low and high <= int(header[2]):
        scale = Scale(int(header[1]), int(header[2]))
    elif top := stated_top or _likely_top(name, values, decimals):
        if top == 5 and low < 1:  # exports write 0 for "not rated"
            return None
        scale = Scale(1 if low >= 1 and 1 < top <= 10 else 0, top)
    else:
        return None
    return NPS if scale.high == 10 and mentions(name, "recommend") else scale


def _without_slips(values: np.ndarray) -> np.ndarray:
    five, ten = values[(values >= 1) & (values <= 5)], values[(values >= 0) & (values <= 10)]
    if len(values) - len(five) <= len(values) // _ONE_SLIP_IN:
        return five
    return ten if len(values) - len(ten) <= slips_allowed(len(values)) else values


def _likely_top(name: str, values: np.ndarray, decimals: bool) -> int | None:
    high, many = values.max(initial=0), len(values) >= _ENOUGH
    if values.min(initial=0) < 0 or high > 10:
        return None
    if high <= 5:
        # Nothing above 3 may be a short scale, or a file of nothing but complaints.
        short = (
            high < 5
            and values.min(initial=5) < high
            and (many or (high == 3 and _fills(values, 3)))
        )
        return None if short and not mentions(name, "stars") else 5
    if mentions(name, "recommend") and (high > 7 or values.min() == 0 or not many):
        return 10
    if (values > 5).mean() < _FEW:  # as likely to be slips as signs of a longer scale
        return None
    whole = np.all(values % 1 == 0)
    if whole and high == 7 and values.min() > 0 and (many or _fills(values, 7)):
        return 7
    if whole and high < 10 and (_fills(values, high) or (many and high < 9)):
        return None
    return 10 if high >= 8 or decimals else None  # sites write 7.0, where a survey has 7


def _fills(values: np.ndarray, high: float) -> bool:
    return np.array_equal(np.unique(values), np.arange(1, high + 1))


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

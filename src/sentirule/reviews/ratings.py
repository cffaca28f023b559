"""A column of ratings, with each file on its own scale."""

import logging
import re
from itertools import groupby

import numpy as np
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.io.arrays import from_numpy
from sentirule.io.cells import Distinct
from sentirule.io.pieces import Pieces
from sentirule.reviews.headers import mentions
from sentirule.reviews.labels import refuse_spills
from sentirule.reviews.rating_cells import Parser, is_unrated, rating_parser
from sentirule.reviews.scales import NPS, Scale, infer_scale, slips_allowed
from sentirule.terminal import excerpt

_MOST_STRAYS = 0.2  # of the filled cells; with more, the column is not what it was taken for
_PROOF_OF_FIVE = 5  # ratings that show one file to be on five stars, among files that go higher
_log = logging.getLogger("sentirule")


class _FileRatings:
    """The distinct ratings in some rows of one file. NaN stands for a cell that holds none."""

    def __init__(self, rows: Pieces, name: str, parse: Parser) -> None:
        self.rows, self.cells = rows, Distinct(rows, name)
        ratings = list(map(parse, self.cells.values))
        self.values = np.array([rating.value if rating else np.nan for rating in ratings], float)
        self.tops = np.array([rating.top or 0 if rating else 0 for rating in ratings], float)
        self.filled = ~np.array(list(map(is_unrated, self.cells.values)), bool)
        rated = ~np.isnan(self.values)
        self.given = self.values[rated].repeat(self.cells.counts[rated])  # one for each rated row
        stated = float(self.tops.max(initial=0))
        seven = np.array_equal(np.unique(self.values[rated]), np.arange(1, 8))
        # The top that its cells state, or else the one that its values suggest.
        self.family = stated, stated or (7 if seven else 10 if np.any(self.values > 5) else 5)


class RatingReader:
    """Reads one column of ratings. Files whose ratings look alike share one scale."""

    def __init__(self, name: str, scale: Scale | None, sample: list[str]) -> None:
        self.name, self._parse = name, rating_parser(name, sample)
        self._given = NPS if scale == Scale(0, 10) and mentions(name, "recommend") else scale
        self._by_family: dict[tuple[float, float], Scale] = {}
        self.scales: dict[str, Scale] = {}  # by file
        self._filled = self._strays = self._slips = 0

    def read(self, rows: Pieces) -> dict[str, pa.Array]:
        """The ratings as written, and as stars from 1 to 5."""
        files = [
            _FileRatings(Pieces(list(parts)), self.name, self._parse)
            for _, parts in groupby(rows.parts, lambda piece: piece.origin)
        ]
        self._filled += sum(file.cells.counts[file.filled].sum() for file in files)
        for file in files:
            if file.rows.origin not in self.scales:
                self.scales[file.rows.origin] = self._given or self._scale(file, files)
        ratings, stars = zip(*map(self._convert, files), strict=True)
        return {"rating": pa.concat_arrays(ratings), "stars": pa.concat_arrays(stars)}

    def _scale(self, file: _FileRatings, files: list[_FileRatings]) -> Scale:
        families = {*self._by_family, *(other.family for other in files)}
        unproved = 0 < len(file.given) < _PROOF_OF_FIVE or 0 < file.given.max(initial=0) < 5
        if file.family == (0, 5) and families & {(0, 7), (0, 10)} and unproved:
            raise self._doubt(file, file.given, "Other files go higher. ")
        if file.family not in self._by_family:
            values = np.concatenate([other.given for other in files if other.family == file.family])
            decimals = any(re.search(r"\d[.,]\d", cell) for cell in file.cells.values)
            if not (scale := infer_scale(self.name, values, file.family[0], decimals)):
                raise self._doubt(file, values)
            self._by_family[file.family] = scale
            where = f" in {file.rows.origin}" if len(families) > 1 else ""
            _log.info("Scale: %s%s (set it with --scale).", scale, where)
        return self._by_family[file.family]

    def _doubt(self, file: _FileRatings, values: np.ndarray, more: str = "") -> InputError:
        return InputError(
            f"{file.rows.origin}: the ratings in {excerpt(self.name)} run from {values.min():g} to "
            f"{values.max():g}, which leaves their scale in doubt. {more}Set it, as in --scale 1-5 "
            "(where 0 is not rated), 0-5, 1-3 or 1-10. Or give another --rating, or none."
        )

    def _convert(self, file: _FileRatings) -> tuple[pa.Array, pa.Array]:
        scale, cells, values = self.scales[file.rows.origin], file.cells, file.values
        rated = (values >= scale.low) & (values <= scale.high) & np.isin(file.tops, (0, scale.high))
        unrated = (values == 0) & (scale.low > 0) & bool(self._given)  # as some exports write it
        stray = file.filled & ~rated & ~unrated
        slips = stray & ~np.isnan(values)
        self._slips += cells.counts[slips].sum()
        self._strays += cells.counts[stray].sum()
        if self._slips > slips_allowed(self._filled):
            raise InputError(
                f"{self._example(cells, slips)} is not on the scale {scale}. "
                "Mend it, or set the scale, as in --scale 0-10."
            )
        if stray.any():
            refuse_spills(file.rows, self.name, cells, stray, self._parse, least_words=1)
            if self._strays > max(1, _MOST_STRAYS * self._filled) or self._strays == self._filled:
                raise InputError(
                    f"{self._example(cells, stray)} is not a rating, and too many others are not. "
                    "Name another column with --rating, or give --rating none."
                )
            count = cells.counts[stray].sum()
            _log.warning(
                "%s is not a rating. Rows left unrated: %d.", self._example(cells, stray), count
            )
        stars = scale.to_stars(values)
        return cells.spread(from_numpy(values, rated)), cells.spread(from_numpy(stars, rated))

    def _example(self, cells: Distinct, chosen: np.ndarray) -> str:
        first = int(chosen.argmax())
        return f"{cells.place(first)}: {excerpt(cells.values[first])} in {excerpt(self.name)}"

"""The one reader behind every command: a file in, batches of reviews out."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentirule.errors import InputError
from sentirule.io import limits
from sentirule.io.arrays import from_numpy, is_blank, join_strings, string_scalar, to_mask
from sentirule.io.folders import Location
from sentirule.io.ledger import Ledger
from sentirule.io.names import find_column
from sentirule.io.pieces import Piece, Pieces
from sentirule.io.tables import Options, open_pieces
from sentirule.reviews.column_roles import choose_columns
from sentirule.reviews.headers import Fit, ReviewHeadings, id_column, name_fit
from sentirule.reviews.labels import GroupReader, LabelReader
from sentirule.reviews.ratings import RatingReader
from sentirule.reviews.sample import Sample
from sentirule.reviews.scales import CLASS_ORDERS, FIVE_STARS, Scale, stars_to_classes
from sentirule.terminal import excerpt
from sentirule.threads import map_threads

if TYPE_CHECKING:
    import polars as pl

    from sentirule.reviews.dates import DateReader

ROLES = ("label", "rating", "date", "group")
_STANDARD_COLUMNS = ("text", "label", "rating", "stars", "date", "group", "id")
_log = logging.getLogger("sentirule")


@dataclass
class Batch:
    """Consecutive rows. A role that was not wanted or not found is None; a missing cell is null."""

    table: pa.RecordBatch  # the input's columns, unchanged
    text: pa.Array  # strings, never null
    label: pa.Array | None = None  # strings or int64, from the label column or else the stars
    rating: pa.Array | None = None  # float64, as written
    stars: pa.Array | None = None  # float64, from 1 to 5
    date: pa.Array | None = None  # date32
    group: pa.Array | None = None  # strings
    id: pa.Array | None = None  # strings
    row: pa.Array | None = None  # int64, the input's data row from 0
    filler: pa.Array | None = None  # why a row is no record; iterating leaves such rows out

    def __len__(self) -> int:
        return len(self.text)

    def filter(self, keep: np.ndarray) -> "Batch":
        mask = from_numpy(keep)
        return Batch(**{k: v.filter(mask) for k, v in vars(self).items() if v is not None})


class ReviewSource:
    """The batches of one input, in order. It can be iterated once; open it again for another pass.

    Attributes:
        files: The files being read; none for standard input.
        column_names: The input's columns, as written.
        questions: The texts that each row has. Only a survey has more than one.
        text_columns: Their columns, which are joined into the text.
        columns: The column used for each other role that was found.
        order: The labels from low to high if they come from ratings, or else None.
        ledger: The account of the rows so far.
        first_pieces, first_batches: The rows that were read on opening, filler and all.
    """

    def __init__(
        self,
        path: Location | object,
        *,
        text: str | Sequence[str] | None = None,
        label: str | None = None,
        rating: str | None = None,
        classes: int = 3,
        scale: str | tuple[float, float] | None = None,
        date: str | None = None,
        group: str | None = None,
        encoding: str | None = None,
        sheet: str | int | None = None,
        date_order: str | None = None,
        want: Collection[str] = (),
        need: Collection[str] = (),
        whole: bool = False,
    ) -> None:
        if classes not in CLASS_ORDERS:
            raise InputError(f"--classes must be 2, 3 or 5, not {classes}.")
        if date_order not in (None, "dmy", "mdy", "ymd"):
            raise InputError(f"--date-order must be dmy, mdy or ymd, not {date_order!r}.")
        given_scale = None if scale is None else Scale.parse(scale)
        texts = [text] if isinstance(text, str) else list(text or ())
        roles = zip(ROLES, (label, rating, date, group), strict=True)
        given = {role: name for role, name in roles if name}
        options = Options(
            encoding,
            None if sheet is None else str(sheet),
            ReviewHeadings([*texts, *given.values()]),
            headed=bool(texts or need),
            copying=not (want or need),
        )
        self.ledger = Ledger()
        self.files, self._pieces = open_pieces(path, self.ledger, options)
        pieces = list(islice(self._pieces, None if whole else 1))
        if not pieces:
            where = f"{path}: there" if self.files else "There"
            raise InputError(f"{where} are no rows. Check that the export finished.")
        self.column_names: list[str] = pieces[0].table.column_names
        self.first_pieces = Pieces([_respelled(piece, pieces[0].names) for piece in pieces])
        sample, wanted = Sample(self.first_pieces), {*want, *need} - {"id", "row"}
        self.questions, self.columns = choose_columns(sample, texts, given, wanted, need)
        self.text_columns = [name for question in self.questions for name in question.columns]
        self._seen = sample.names.copy()
        self._inferred = [*(() if texts else ("text", "title")), *(wanted - given.keys())]
        self._announce(given)

        self._classes = classes
        self._readers = {
            role: _reader(role, name, sample, given_scale, date_order)
            for role, name in self.columns.items()
        }
        self._id = id_column(sample.names) if "id" in want else None
        self._next_row = 0 if "row" in want else None
        from_stars = "label" in wanted and self.columns.keys() & {"label", "rating"} == {"rating"}
        self.order = CLASS_ORDERS[classes].copy() if from_stars else None
        self.first_batches = self._batches(self.first_pieces)  # so a refusal comes before any work

    @property
    def scale(self) -> Scale | None:
        """That of the ratings so far. It is five stars if the files differ."""
        if not isinstance(reader := self._readers.get("rating"), RatingReader):
            return None
        first, *others = set(reader.scales.values())
        return FIVE_STARS if others else first

    def __iter__(self) -> Iterator[Batch]:
        later = (self._batches(Pieces([_respelled(piece, self._seen)])) for piece in self._pieces)
        for batches in chain([self.first_batches], later):
            while batches:
                batch = batches.pop(0)
                filler = batch.filler
                yield batch if filler is None else batch.filter(to_mask(filler.is_null()))

    def labelled(self, *, keep_empty: bool = False) -> Iterator[Batch]:
        """Only the rows with a label and, unless `keep_empty`, a text. The ledger gets the rest."""
        for batch in self:
            assert batch.label is not None, "open the source with need=('label',)"
            keep = to_mask(batch.label.is_valid())
            middle = 0
            if self.order and batch.stars is not None:
                middle = batch.label.null_count - batch.stars.null_count
            self.ledger.set_aside("with a middle rating", middle)
            self.ledger.set_aside(
                "with no rating" if self.order else "with no label", batch.label.null_count - middle
            )
            if not keep_empty:
                empty = keep & is_blank(batch.text)
                self.ledger.set_aside("with no text", int(empty.sum()))
                keep = keep & ~empty
            yield batch if keep.all() else batch.filter(keep)

    def _announce(self, given: Collection[str]) -> None:
        inferred = {role: [name] for role, name in self.columns.items() if role not in given}
        if "text" in self._inferred and self._seen != ["text"]:
            inferred = {"text": self.text_columns} | inferred
        for role, names in inferred.items():
            shown = " + ".join(excerpt(name, 120) for name in names)
            _log.info("%s: %s (set it with --%s).", role.capitalize(), shown, role)

    def _check_columns(self, piece: Piece) -> None:
        """Refuse a later file, or late keys, that the columns chosen at the start do not fit."""
        if piece.first_row == 0 and piece.origin != self.first_pieces.origin:
            for name in (self.text_columns[-1], *self.columns.values()):
                if name not in piece.names:
                    raise InputError(
                        f"{piece.origin}: there is no column {excerpt(name)}, as there is in "
                        f"{self.first_pieces.origin}. Give the files the same columns."
                    )
        for name in [name for name in piece.names if name not in self._seen]:
            for role in self._inferred:
                if name_fit(name, role) == Fit.EXACT:
                    raise InputError(
                        f"{piece.origin}: the column {excerpt(name)} first appears after "
                        f"{self.ledger.read - len(piece.table):,} rows, and may hold the {role}. "
                        f"Say which to read with --{'text' if role == 'title' else role}."
                    )
            self._seen.append(name)

    def _batches(self, rows: Pieces) -> list[Batch]:
        for piece in rows.parts:
            self._check_columns(piece)
        jobs = [partial(reader.read, rows) for reader in self._readers.values()]
        joins = [partial(_joined_text, piece, self.text_columns) for piece in rows.parts]
        results = map_threads(lambda job: job(), [*jobs, *joins])
        fields = {name: column for found in results[: len(jobs)] for name, column in found.items()}
        if self.order:
            fields["label"] = stars_to_classes(fields["stars"], self._classes)
        batches, start = [], 0
        for piece, text in zip(rows.parts, results[len(jobs) :], strict=True):
            parts = {name: column.slice(start, len(text)) for name, column in fields.items()}
            ids = piece.strings(self._id) if self._id else None
            if self._next_row is not None:
                parts["row"] = from_numpy(self._next_row + np.arange(len(text)))
                self._next_row += len(text)
            batches.append(Batch(piece.table, text, id=ids, filler=piece.filler, **parts))
            start += len(text)
        return batches


open_reviews = ReviewSource


def _reader(
    role: str, name: str, sample: Sample, scale: Scale | None, date_order: str | None
) -> "DateReader | RatingReader | LabelReader | GroupReader":
    if role == "date":
        from sentirule.reviews.dates import DateReader  # only dates need Polars

        return DateReader(name, date_order)
    if role == "rating":
        return RatingReader(name, scale, sample.cells(name))
    return LabelReader(name) if role == "label" else GroupReader(name)


def _respelled(piece: Piece, known: list[str]) -> Piece:
    """A piece with its columns spelled as in the first file: `Review` there, `review` here."""
    absent = [name for name in known if name not in piece.names]
    if not absent or set(piece.names) <= set(known):
        return piece
    spelling = {find_column(piece.names, name): name for name in absent}

    def renamed(batch: pa.RecordBatch) -> pa.RecordBatch:
        names = [n if n in known else spelling.get(n, n) for n in batch.column_names]
        return batch.rename_columns(names)

    return replace(piece, table=renamed(piece.table), flat=renamed(piece.flat))


def _joined_text(piece: Piece, names: list[str]) -> pa.Array:
    parts = [piece.strings(name) for name in names]
    text = parts[0] if len(parts) == 1 else join_strings(parts, "\n")
    if len(parts) > 1 or text.null_count:
        empty = is_blank(parts[-1])
        for part in parts[:-1] if empty.any() else ():
            empty &= is_blank(part)
        if empty.any():
            text = pc.if_else(from_numpy(empty), string_scalar(""), text)
    sizes = np.from_dlpack(pc.binary_length(text))
    if sizes.max(initial=0) > limits.MAX_TEXT_BYTES:
        raise InputError(
            f"{piece.place(int(sizes.argmax()))}: the text is longer than the limit of "
            f"{limits.MAX_TEXT_BYTES:,} bytes. Save one review in each row."
        )
    return text


def read_reviews(path: Location | object, **options: Any) -> "pl.DataFrame":
    """Read a file of reviews, with one row for each of its data rows.

    Args:
        path: A CSV, TSV, workbook, JSON, JSON Lines, Parquet or text file, gzipped or not; a
            glob; a folder of text files or tables; "-" for standard input; or a table in memory.
        **options: `text`, `label`, `rating`, `date` and `group` name columns, or turn one off with
            "none"; the rest are inferred. `classes` (2, 3 or 5), `scale` ("1-10"), `date_order`
            ("dmy", "mdy" or "ymd"), `encoding` and `sheet` are as on the command line.

    Returns:
        The column `text` and, where found, `label`, `rating` (as written), `stars` (from 1 to 5),
        `date`, `group` and `id`. Without a column of labels, `label` comes from the stars.

    Raises:
        InputError: The file is damaged or ambiguous. The message says what settles it.
    """
    source = open_reviews(path, **{"want": (*ROLES, "id"), "whole": True, **options})
    frame = to_frame(source)
    _log.info("%s", source.ledger)
    return frame


def to_frame(batches: Iterable[Batch]) -> "pl.DataFrame":
    """The standard columns of some batches, as one frame."""
    import polars as pl

    columns: dict[str, list[pa.Array]] = {}
    for batch in batches:
        for name in _STANDARD_COLUMNS:
            if (column := getattr(batch, name)) is not None:
                columns.setdefault(name, []).append(column)
    table = pa.Table.from_arrays(list(map(pa.chunked_array, columns.values())), list(columns))
    return cast(pl.DataFrame, pl.from_arrow(table, rechunk=False))

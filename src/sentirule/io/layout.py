"""The delimiter, quoting and header of a delimited file, from its start."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from sentirule.errors import InputError
from sentirule.io import header, limits

_SAMPLE_BYTES = 1 << 17
_DECLARED = re.compile(r'"?sep=([,;\t|])"?\s*\n')  # Excel's own hint
_NO_DELIMITER = "\x1f"


def read_rows(text: str, delimiter: str, quoting: str) -> Iterator[tuple[list[str], int, int]]:
    """Each row, with the number of lines read before it and by its end."""
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
        escapechar="\\" if quoting == "backslash" else None,
        strict=True,
    )
    above = 0
    for row in reader:
        yield row, above, (above := reader.line_num)


class Layout:
    """One way to read the start of a file, and the rows that it gives.

    `quoting` is how a quote is written in a quoted cell: "doubled", "backslash" or "none".
    """

    def __init__(
        self, sample: str, more: bool, delimiter: str, quoting: str, headings: header.Headings
    ) -> None:
        self.sample, self.delimiter, self.quoting = sample, delimiter, quoting
        self.headings = headings
        self.rows: list[list[str]] = []
        self.line_ends: list[int] = []
        self.clean = True  # whether the quotes made sense
        try:
            for row, _, end in read_rows(sample, delimiter, quoting):
                if len(self.rows) < header.SAMPLE_ROWS:
                    self.rows.append(row[: limits.MAX_COLUMNS + 1])
                    self.line_ends.append(end)
        except csv.Error as error:
            self.clean = more and "end of data" in str(error)  # the sample may stop inside a cell
        if quoting == "none":  # cells in quotes throughout mean a damaged quoted file instead
            wrapped = [any(cell[:1] == '"' == cell[1:][-1:] for cell in row) for row in self.rows]
            self.clean = sum(wrapped) < len(self.rows) / 3
        if _DECLARED.match(sample) and self.rows:
            self.rows[0] = []
        self.start = header.find_header(self.rows, headings)
        self.names = self.rows[self.start] if self.rows else []
        self.named = sum(map(headings.is_known, self.names))
        self.body = [row for row in self.rows[self.start + 1 :] if header.filled(row)]
        self.regular = all(len(row) == len(self.names) for row in self.body)

    @cached_property
    def escapes(self) -> bytes:
        """What a backslash escapes, as a set in a pattern. Some writers escape only quotes."""
        if self.quoting != "backslash":
            return b""
        marks = rf'"\\\r\n{self.delimiter}'
        has_bare = "\\" in re.sub(rf"\\[N{marks}]", "", self.sample)  # \N is a database's null
        return b'"' if has_bare else marks.encode()

    def merit(self) -> tuple[bool, ...]:
        wide, named = len(self.names) > 1, self.named > 0
        return (named and wide, wide, self.clean and self.regular, self.clean, named)

    def splits_prose(self) -> bool:
        """Whether the delimiter is only punctuation: before a space, and unevenly."""
        rows = [row for row in self.rows if header.filled(row)]
        spaced = [all(cell[:1] == " " for cell in row[1:]) for row in rows]
        return (
            not (self.named and len(self.names) > 1)
            and len(set(map(len, rows))) > 1
            and spaced[0]
            and sum(spaced) >= 0.9 * len(rows)
        )

    def merged_line(self, text: str) -> int | None:
        """The lines above the first quoted cell whose own lines are each a whole row."""
        width = len(self.names)
        body = [row for row in self.body if len(row) == width and "\n" not in "".join(row)]
        numeric = [at for at in range(width) if body and all(header.is_number(r[at]) for r in body)]
        if width < 2 or not (numeric or self.delimiter == "\t"):  # prose has commas, but no tabs
            return None
        lines = re.split(r"\r\n?|\n", text)
        with suppress(csv.Error):
            for _, above, end in read_rows(text, self.delimiter, self.quoting):
                rows = [line.split(self.delimiter) for line in lines[above:end] if line]
                if len(rows) > 1 and all(
                    len(row) == width and all(header.is_number(row[at]) for at in numeric)
                    for row in rows
                ):
                    return above
        return None


def merged_rows(line: int) -> InputError:
    return InputError(
        f"A quote in line {line:,} closes in a later line that is a row of its own. Quote each "
        'of the two cells whole and double the quotes inside (""), or export the file again.'
    )


def find_layout(start: bytes, more: bool, headings: header.Headings) -> Layout:
    """The delimiter and quoting that make the best table of `start`, after which is `more`."""
    # Tab-separated files often use no quoting, which only a stray quote far down gives away.
    size = len(start) if b"\t" in start[:1000].partition(b"\n")[0] else _SAMPLE_BYTES
    if more := more or len(start) > size:
        start = start[: start.find(b"\n", size) + 1 or start.rfind(b"\n") + 1 or None]
    sample = start.decode(errors="ignore")
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_TEXT_BYTES))

    def attempt(delimiter: str, quoting: str) -> Layout:
        return Layout(sample, more, delimiter, quoting, headings)

    declared = _DECLARED.match(sample)
    delimiters = declared[1] if declared else [mark for mark in ",\t;|" if mark in sample]
    layouts = []
    for delimiter in delimiters or ",":
        layouts.append(usual := attempt(delimiter, "doubled"))
        if all(usual.merit()) and usual.named > 1:
            break  # nothing could do better
        if not usual.clean:
            others = (attempt(delimiter, quoting) for quoting in ("backslash", "none"))
            layouts += [other for other in others if other.clean and other.regular]
    best = max(layouts, key=lambda layout: (layout.merit(), len(layout.names)))
    if len(best.names) == 1 or best.splits_prose():  # commas are part of the text
        lone = (attempt(_NO_DELIMITER, quoting) for quoting in ("doubled", "backslash", "none"))
        return max(lone, key=lambda layout: layout.clean)
    if best.quoting != "none" and '"' in sample and (line := best.merged_line(sample)) is not None:
        best = attempt(best.delimiter, "none")
        if not (best.clean and best.regular):
            raise merged_rows(line + 1)
    return best

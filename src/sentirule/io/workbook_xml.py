"""What the workbook library does not tell: how much memory a sheet needs, and its merged cells."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np

from sentirule.errors import InputError
from sentirule.io import limits

_FIRST_BYTES, _BLOCK_BYTES = 100, 1 << 22
# A tag that closes itself is an empty cell with a format, which takes no memory.
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})(\d{1,10})["'](?!(?: \w+="\w*"){0,3} ?/>)""")
# A row or a cell may leave out its place, and then comes after the one before it.
_UNPLACED = re.compile(rb"<(?:\w+:)?(?:(c)|row)(?=[\s/>])(?![^<>]{0,200}\sr=)")
_ANY_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})\d""")
_ROW = re.compile(rb"""<(?:\w+:)?row\b(?:[^<>]{0,200}\sr=["'](\d{1,10}))?""")
_SHARED_USE = re.compile(rb"""t=["']s["'][^<>]{0,99}>\s*<(?:\w+:)?v>(\d{1,10})""")
_DECLARED_STRINGS, _BYTES_A_STRING = re.compile(rb"""uniqueCount\s*=\s*["'](\d{1,30})"""), 24
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})""")


@dataclass
class SheetShape:
    first_column: int = limits.MAX_COLUMNS  # the leftmost that is filled, from 1
    merges: list[tuple[int, int, int]] = field(default_factory=list)  # column, top and bottom row


def sheet_shapes(archive: zipfile.ZipFile) -> dict[str, SheetShape]:
    """Each sheet by name. A small file that would fill memory is refused before it is loaded."""
    _check_bytes(sum(member.file_size for member in archive.infolist()))
    shared_sizes: np.ndarray = np.zeros(1, np.int64)
    for name in archive.namelist():
        if name.lower().endswith("sharedstrings.xml"):
            strings = archive.read(name)
            for count in _DECLARED_STRINGS.findall(strings):  # the library makes room for them all
                _check_bytes(int(count) * _BYTES_A_STRING)
            starts = re.finditer(rb"<(?:\w+:)?si\b|\Z", strings)
            shared_sizes = np.diff(np.fromiter((m.start() for m in starts), np.int64), append=0)
    shapes = {name: _measure(_blocks(archive, name), shared_sizes) for name in archive.namelist()}
    try:
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        targets = {link.attrib["Id"]: link.attrib["Target"].split("xl/")[-1] for link in links}
        return {
            sheet.attrib["name"]: shapes["xl/" + targets[link]]
            for sheet in sheets
            for key, link in sheet.items()
            if key.endswith("}id")
        }
    except (KeyError, ElementTree.ParseError):  # another kind of workbook, or none
        return {}


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """The whole tags of a member that is XML, once their depth is known to be within the limit."""
    rest, depth = b"", 0
    with archive.open(name) as stream:
        if not re.match(rb"(\xef\xbb\xbf)?\s*(<|\Z)", stream.read(_FIRST_BYTES)):
            return
        stream.seek(0)
        while block := stream.read(_BLOCK_BYTES):
            block = rest + block
            end = block.rfind(b">") + 1 or len(block)
            block, rest = block[:end], block[end:]
            codes = np.frombuffer(block, np.uint8)
            marks = np.flatnonzero(codes[:-1] == ord("<"))
            closes = np.flatnonzero(codes == ord(">"))
            steps = np.zeros(end, np.int8)
            steps[marks] = ~np.isin(codes[marks + 1], list(b"/?!"))
            steps[marks[codes[marks + 1] == ord("/")]] = -1
            steps[closes[codes[closes - 1] == ord("/")]] = -1
            depths = depth + np.append(0, steps[steps != 0]).cumsum()
            if depths.max() > limits.MAX_NESTING:
                raise InputError(
                    f"The workbook is nested more than {limits.MAX_NESTING} deep. Save it as CSV."
                )
            depth = max(depths[-1], 0)
            yield block


def _measure(blocks: Iterator[bytes], shared_sizes: np.ndarray) -> SheetShape:
    shape = SheetShape()
    width = height = text_bytes = unplaced_rows = widest_run = run = 0
    for block in blocks:
        if places := _FILLED_CELL.findall(block):
            letters, numbers = zip(*places, strict=True)
            columns = list(map(_column_number, set(letters)))
            shape.first_column = min(shape.first_column, *columns)
            width, height = max(width, *columns), max(height, *map(int, set(numbers)))
        if _UNPLACED.search(block):
            shape.first_column = 1
            parts = _ROW.split(block)
            runs = [_UNPLACED.findall(part).count(b"c") for part in parts[::2]]
            runs[0] += run
            run, widest_run = runs[-1], max(widest_run, *runs)
            width = max([width, *map(_column_number, set(_ANY_CELL.findall(block)))])
            unplaced_rows += parts[1::2].count(None)
            height = max([height, *map(int, filter(None, parts[1::2]))])
        rows, cells = height + unplaced_rows, width + widest_run
        if rows * cells > limits.MAX_CELLS:
            raise InputError(
                f"A sheet spans {rows:,} rows and {cells:,} columns, past the limit of "
                f"{limits.MAX_CELLS:,} cells. Delete stray cells far from the table."
            )
        # A shared string is copied into each cell that uses it.
        uses = list(map(int, _SHARED_USE.findall(block)))
        _check_bytes(text_bytes := text_bytes + shared_sizes.take(uses, mode="clip").clip(0).sum())
        shape.merges += [(_column_number(c), int(a), int(b)) for c, a, b in _MERGE.findall(block)]
    return shape


def _check_bytes(size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes. "
            "Save the sheet as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))

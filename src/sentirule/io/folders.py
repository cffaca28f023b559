"""The files that a path, a glob or a folder stands for."""

import glob
import os
import re
from pathlib import Path
from urllib.parse import unquote

from sentirule.errors import InputError
from sentirule.io.names import listing

Location = str | os.PathLike[str]
_TABLES = (".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx")
_ABOUT_THE_FOLDER = re.compile(r"(readme|licen[cs]e|urls)(?![a-z])", re.IGNORECASE)
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def find_files(location: Location) -> list[Path]:
    """The files in order, or a folder of text files itself. Standard input, `-`, has none."""
    name = os.fspath(location)
    if name == "-":
        return []
    if (path := Path(name).expanduser()).is_dir():
        tables = [path / file for file in _files_in(path) if suffix_of(file) in _TABLES]
        return tables if tables and len(tables) >= len(text_files(path)) else [path]
    if path.exists():
        return [path]
    if matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207
        return [Path(match) for match in matches if Path(match).is_file()] or [Path(matches[0])]
    raise InputError(f"{name}: there is no such file. Check the path.")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def text_files(folder: Path) -> list[Path]:
    """A folder's text files, relative to it."""
    return [
        path
        for path in _files_in(folder)
        if path.suffix.lower() in (".txt", "") and not _ABOUT_THE_FOLDER.match(str(path))
    ]


def subfolder_names(files: list[Path]) -> list[str | None]:
    """The subfolder of each file, if the files are sorted into subfolders."""
    names = [path.parts[0] if len(path.parts) > 1 else None for path in files]
    if None in names and len(set(names)) <= 2:  # one subfolder beside loose files is no class
        return []
    if deep := sorted({path.parts[0] for path in files if len(path.parts) > 2}):
        raise InputError(
            f"The folders {listing(deep)} have folders of their own. "
            "Give the folder whose subfolders are the classes."
        )
    return names


def partition_values(path: Path, given: Path) -> dict[str, str | None]:
    """The columns that Spark and Hive write as folders, as in year=2024/part-0.parquet."""
    found = (part for part in path.parent.parts if "=" in part and part not in given.parts)
    pairs = (map(unquote, part.split("=", 1)) for part in found)
    return {name: None if value == _NULL_PARTITION else value for name, value in pairs}


def _files_in(folder: Path) -> list[Path]:
    """Hidden files are left out, and so are markers such as _SUCCESS and Excel's ~$ locks."""
    files = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    hidden = re.compile(r"\.|~\$|_(?!.*(=|\.txt$))")
    return [path for path in files if not any(map(hidden.match, path.parts))]

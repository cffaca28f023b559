"""The report's tables, and its topics as a file to edit."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from sentirule.errors import InputError
from sentirule.insights.analysis import Analysis
from sentirule.insights.topics import OVERALL, is_edited, topics_to_toml
from sentirule.io.atomic import atomic_output
from sentirule.io.writing import check_output, write_table

_COLUMNS = {
    "topics": "topic kind terms reviews negative positive stars_lost low high",
    "mentions": "row topic start end polarity",
    "trends": "topic direction q_value flagged",
}


def check_export(folder: Path, inputs: Sequence[Path], topics: Path | None) -> None:
    """Refuse, before any work, an export that would replace an input or someone's edits."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --export a folder.")
    if not folder.exists():
        return
    for name in (*_COLUMNS, "new-topics"):
        check_output(folder / f"{name}.csv", inputs)
    for path in _definition_files(folder, topics).values():
        check_output(path, [*inputs, *([topics] if topics else [])])
        if path.exists() and is_edited(path):
            raise InputError(
                f"{path} has been edited, and would be replaced. Apply it with --topics, move it, "
                "or export to another folder."
            )


def write_export(analysis: Analysis, folder: Path, topics: Path | None) -> None:
    """If `topics` were applied, those found besides go to files of their own."""
    folder.mkdir(parents=True, exist_ok=True)
    new = analysis.topics.filter("new")["topic"].to_list()
    listed = analysis.topics.with_columns(pl.col("terms").list.join("; "))
    own = ~pl.col("topic").is_in([*new, OVERALL])
    tables = {
        name: frame.filter(own).select(columns.split())
        for (name, columns), frame in zip(
            _COLUMNS.items(), (listed, analysis.mentions, analysis.trends), strict=True
        )
    }
    if topics:
        tables["new-topics"] = listed.filter("new").select(_COLUMNS["topics"].split())
    for name, table in tables.items():
        table = table.with_columns(pl.col(pl.Enum).cast(pl.String))
        write_table(table, folder / f"{name}.csv")
    for is_new, path in _definition_files(folder, topics).items():
        chosen = [topic for topic in analysis.definitions if (topic.name in new) == is_new]
        with atomic_output(path) as stream:
            stream.write(topics_to_toml(chosen, analysis.health["language"]).encode())


def _definition_files(folder: Path, topics: Path | None) -> dict[bool, Path]:
    """Where the kept topics go (False) and the new ones (True). An applied file stays as it is."""
    files = {False: folder / "topics.toml"}
    if topics:
        if files[False].resolve() == topics.resolve():
            files.clear()
        files[True] = folder / "new-topics.toml"
    return files

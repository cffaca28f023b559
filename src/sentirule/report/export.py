"""The report's tables, as a folder with its topics file or as one workbook."""

import logging
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa

from sentirule.errors import InputError
from sentirule.insights.analysis import Analysis
from sentirule.insights.tagging import mention_matrix
from sentirule.insights.topics import OVERALL, is_edited, topics_to_toml
from sentirule.io.arrays import from_numpy
from sentirule.io.atomic import atomic_output
from sentirule.io.writing import check_output, new_column_prefix, write_table, write_workbook

TABLES = (
    *("tagged-reviews", "topics", "new-topics", "mentions", "trends", "changes", "comparison"),
    *("groups", "periods", "topics-by-group", "topics-by-period", "topics-by-question"),
    "answers",
)
_OPTIONAL_HEADERS = {
    "new-topics": b"topic,kind,terms,reviews,negative,",
    "comparison": b"topic,kind,parent,reviews_before,",
    "topics-by-question": b"question,topic,kind,parent,",
    "answers": b"row,question,slant,sentiment,",
}
_HEADER_BYTES = 100
_TOPIC_COLUMNS = (
    "topic kind terms reviews negative positive stars_lost low high parent share share_now cost"
)
_MOST_MENTIONS_IN_SHEET = 1_000_000
_log = logging.getLogger("sentirule")


def is_workbook(target: Path) -> bool:
    return target.suffix.lower() == ".xlsx"


def check_export(target: Path, inputs: Sequence[Path], topics: Path | None) -> None:
    """Refuse, before any work, an export that would replace an input or someone's edits."""
    if is_workbook(target):
        check_output(target, inputs)
        return
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file. Give --export a folder, or a name ending in .xlsx.")
    if not target.exists():
        return
    for name in TABLES:
        check_output(target / f"{name}.csv", inputs)
    for path in _definition_files(target, topics).values():
        check_output(path, [*inputs, *([topics] if topics else [])])
        if path.exists() and is_edited(path):
            raise InputError(
                f"{path} has been edited, and would be replaced. Apply it with --topics, move it, "
                "or export to another folder."
            )


def write_export(analysis: Analysis, target: Path, topics: Path | None) -> None:
    """If `topics` were applied, those found besides are defined and listed apart."""
    new = analysis.topics.filter("new")["topic"].to_list()
    tables = _tables(analysis, new, applied=topics is not None)
    if is_workbook(target):
        if len(tables["mentions"]) > _MOST_MENTIONS_IN_SHEET:
            del tables["mentions"]
            _log.info("The mentions are too many for a sheet. Export to a folder to have them.")
        write_workbook({name: table for name, table in tables.items() if len(table)}, target)
        return
    target.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_table(table, target / f"{name}.csv")
    for name in _OPTIONAL_HEADERS.keys() - tables.keys():
        _remove_outdated(target / f"{name}.csv", _OPTIONAL_HEADERS[name])
    for is_new, path in _definition_files(target, topics).items():
        chosen = [topic for topic in analysis.definitions if (topic.name in new) == is_new]
        with atomic_output(path) as stream:
            stream.write(topics_to_toml(chosen, analysis.health["language"]).encode())


def _remove_outdated(path: Path, header: bytes) -> None:
    """An earlier export's table would pass for this one's. Someone else's file stays."""
    if path.is_file():
        with path.open("rb") as stream:
            is_ours = stream.read(_HEADER_BYTES).removeprefix(BOM_UTF8).startswith(header)
        if is_ours:
            path.unlink()


def _tables(analysis: Analysis, new: list[str], applied: bool) -> dict[str, pa.Table]:
    listed = analysis.topics.with_columns(pl.col("terms").list.join("; "))
    listed = listed.select(*_TOPIC_COLUMNS.split(), "^nps_cost$")
    own = ~pl.col("topic").is_in([*new, OVERALL])
    in_survey = () if analysis.answers.is_empty() else ("question",)
    by_group = analysis.topics_by("group")
    tables = {
        "topics": listed.filter(own),
        "new-topics": listed.filter(~own) if applied else None,
        "comparison": analysis.comparison,
        "changes": analysis.changes,
        "trends": analysis.trends.filter(own),
        "groups": analysis.groups,
        "periods": analysis.periods,
        "topics-by-group": by_group if len(analysis.groups) else by_group.clear(),
        "topics-by-period": analysis.topics_by("period").drop_nulls("period"),
        "topics-by-question": analysis.topics_by("question") if in_survey else None,
        "answers": analysis.answers.drop("text") if in_survey else None,
        "mentions": analysis.mentions.filter(own).select(
            "row", "topic", "start", "end", "polarity", *in_survey
        ),
    }
    return {"tagged-reviews": _tagged_reviews(analysis)} | {
        name: table.with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String)).to_arrow()
        for name, table in tables.items()
        if table is not None
    }


def _tagged_reviews(analysis: Analysis) -> pa.Table:
    """The input's columns, what the report made of each row, and 1 or 0 for each topic."""
    rows, own = analysis.rows, analysis.dataset.table
    added = rows.select(
        "row",
        pl.col("sentiment", "polarity").cast(pl.String),
        *("set_aside", "date_problem", "period"),
        *(["language"] if len(analysis.health["languages"]) > 1 else []),
        counted_stars="stars",
    )
    prefix = new_column_prefix(own.column_names, added.columns)
    # A name is prefixed only if it is taken, so that formulas can count on the others.
    taken = {name.strip().casefold() for name in own.column_names}
    names = [prefix + name if name in taken else name for name in added.columns]
    taken.update(names)
    columns = [column.to_arrow() for column in added]
    topics = analysis.topics.with_row_index("number")
    mentions = analysis.tags.join(topics.select("topic", "number"), on="topic")
    mentioned = mention_matrix(mentions, rows["row"], len(topics)).astype("int8")
    is_read = rows["read"].to_numpy()
    for number, name, kind in topics.select("number", "topic", "kind").iter_rows():
        while name.strip().casefold() in taken:
            name = f"{name} ({kind})"
        taken.add(name.strip().casefold())
        names.append(name)
        columns.append(from_numpy(mentioned[:, [number]].toarray()[:, 0], is_read))
    return pa.Table.from_arrays([*own.columns, *columns], [*own.column_names, *names])


def _definition_files(folder: Path, topics: Path | None) -> dict[bool, Path]:
    """Where the kept topics go (False) and the new ones (True). An applied file stays as it is."""
    files = {False: folder / "topics.toml"}
    if topics:
        if files[False].resolve() == topics.resolve():
            files.clear()
        files[True] = folder / "new-topics.toml"
    return files

"""Topics, and the file in which people keep and edit them."""

import hashlib
import json
import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sentirule.errors import InputError
from sentirule.terminal import excerpt

VERSION = 1
PROBLEM, PRAISE, ASPECT = KINDS = ("problem", "praise", "aspect")
REQUEST = "request"
OVERALL = "(negative reviews)"  # the row of `trends` that is about no one topic
MAX_TOPICS = 500
MAX_FILE_BYTES = 1 << 20

_HEADER = """\
# Topics for `sentirule report --topics`. Rename, merge, add and delete them freely.
#
# kind          "problem", "praise", or "aspect" for a subject that people may like or dislike.
# terms         Words and phrases that count as a mention. Endings and fillers do not matter, so
#               "lid leaks" finds "the lid is leaking". "lid + leaks" finds both in one clause.
# judged_terms  The same, but only where the mention is negative (problem) or positive (praise).
# drop = true   Hides the topic and keeps it from being found again.
"""


@dataclass
class Topic:
    name: str
    kind: str
    terms: list[str]
    judged_terms: list[str] = field(default_factory=list)
    drop: bool = False
    parent: str | None = None  # the name of the broad topic, for a narrower one


def topics_to_toml(topics: Iterable[Topic], language: str) -> str:
    lines = [_HEADER, f"version = {VERSION}", f"language = {_quoted(language)}"]
    for topic in topics:
        lines += ["", "[[topic]]", f"name = {_quoted(topic.name)}", f'kind = "{topic.kind}"']
        lines.append(f"terms = {_quoted(topic.terms)}")
        if topic.judged_terms:
            lines.append(f"judged_terms = {_quoted(topic.judged_terms)}")
        if topic.drop:
            lines.append("drop = true")
    body = "\n".join(lines) + "\n"
    return _stamp(body.encode()) + body


def is_edited(path: Path) -> bool:
    """Whether a file holds anything but what `topics_to_toml` wrote."""
    stamp, newline, body = path.read_bytes().partition(b"\n")
    return stamp + newline != _stamp(body).encode()


def _stamp(body: bytes) -> str:
    return f"# Written by sentirule ({hashlib.sha256(body).hexdigest()[:12]}).\n"


def _quoted(value: str | list[str]) -> str:
    """TOML reads JSON's strings and lists, except that it wants DEL escaped too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def read_topics(path: str | os.PathLike[str]) -> tuple[list[Topic], str | None]:
    """A file's topics, and the language that it states. Topics with one name are merged."""
    with Path(path).open("rb") as stream:
        raw = stream.read(MAX_FILE_BYTES + 1)
    try:
        if len(raw) > MAX_FILE_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return _parse(tomllib.loads(raw.decode("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError, InputError) as error:
        raise InputError(
            f"{path} cannot be used as a topics file: {error}. "
            "`sentirule report --export DIR` writes one to start from; save it as UTF-8."
        ) from None


def _parse(data: dict[str, Any]) -> tuple[list[Topic], str | None]:
    version, tables = data.get("version"), data.get("topic", [])
    if type(version) is not int or version < 1:
        raise InputError(f"it must begin with `version = {VERSION}`")
    if version > VERSION:
        raise InputError(f"it has version {version}, which needs a newer sentirule")
    _check_keys(data, {"version": int, "language": str, "topic": list}, "it")
    if len(tables) > MAX_TOPICS:
        raise InputError(f"it has more than the limit of {MAX_TOPICS} topics")
    topics: dict[str, Topic] = {}
    for number, table in enumerate(tables, 1):
        topic = _parse_topic(table, f"topic {number}")
        first = topics.setdefault(topic.name, topic)
        if (first.kind, first.drop) != (topic.kind, topic.drop):
            raise InputError(f"two topics named {excerpt(topic.name)} differ in kind or drop")
        first.terms = list(dict.fromkeys(first.terms + topic.terms))
        first.judged_terms = list(dict.fromkeys(first.judged_terms + topic.judged_terms))
    return list(topics.values()), data.get("language")


def _parse_topic(table: Any, place: str) -> Topic:
    if not isinstance(table, dict):
        raise InputError(f"{place} must begin with [[topic]]")
    types = {"name": str, "kind": str, "terms": list, "judged_terms": list, "drop": bool}
    _check_keys(table, types, place)
    topic = Topic(**{"name": "", "kind": ASPECT, "terms": [], **table})
    terms = topic.terms + topic.judged_terms
    if not topic.name.strip():
        raise InputError(f"{place} has no name")
    if topic.name == OVERALL:
        raise InputError(f"the name {OVERALL} is taken by a row of the trends; choose another")
    if topic.kind not in KINDS:
        raise InputError(f"the kind of {excerpt(topic.name)} must be one of {', '.join(KINDS)}")
    if not all(isinstance(term, str) for term in terms) or not (terms or topic.drop):
        raise InputError(f'{excerpt(topic.name)} needs terms, as in terms = ["lid leaks"]')
    return topic


def _check_keys(table: dict[str, Any], types: dict[str, type], place: str) -> None:
    for key, value in table.items():
        if key not in types:
            raise InputError(f"{place} has the key {excerpt(key)}; use {', '.join(types)}")
        if not isinstance(value, types[key]):
            raise InputError(f"in {place}, {key} must be a {types[key].__name__}")

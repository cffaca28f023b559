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

VERSION = 2
PROBLEM, PRAISE, REQUEST, ASPECT = KINDS = ("problem", "praise", "request", "aspect")
OVERALL = "(negative reviews)"  # the row of `trends` that is about no one topic
MAX_TOPICS = 500
MAX_FILE_BYTES = 1 << 20

_LISTS = ("examples", "exclude", "terms", "judged_terms")
_NARROWER_KEYS = {"name": str, "drop": bool} | dict.fromkeys(_LISTS, list)
_TOPIC_KEYS = _NARROWER_KEYS | {"kind": str, "narrower": list}
_HEADER = """\
# Topics for `sentirule report --topics`. Rename, add and drop them freely. To merge some, give
# them one name.
#
# kind          "problem", "praise", "request", or "aspect" for what people may like or dislike.
# examples      A few sentences. A clause that means about the same is a mention.
# exclude       Sentences that were counted wrongly. Clauses like them are left out.
# terms         Words and phrases that count as a mention. Endings and fillers do not matter, so
#               "lid leaks" finds "the lid is leaking". "lid + leaks" finds both in one clause.
# judged_terms  The same, but only where the mention is negative (problem) or positive (praise).
# drop = true   Hides the topic and keeps it from being found again.
#
# A [[topic.narrower]] picks out some of the mentions of the [[topic]] above it.
"""


@dataclass
class Topic:
    name: str
    kind: str
    terms: list[str] = field(default_factory=list)
    judged_terms: list[str] = field(default_factory=list)
    drop: bool = False
    examples: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    parent: str | None = None  # the name of the broad topic, for a narrower one


def topics_to_toml(topics: Iterable[Topic], language: str) -> str:
    lines = [_HEADER, f"version = {VERSION}", f"language = {_quoted(language)}"]
    topics = list(topics)
    for topic in topics:
        if topic.parent is None:
            lines += ["", "[[topic]]", *_table(topic)]
            for narrow in topics:
                if narrow.parent == topic.name:
                    lines += [
                        "",
                        *(f"  {line}" for line in ("[[topic.narrower]]", *_table(narrow))),
                    ]
    body = "\n".join(lines) + "\n"
    return _stamp(body.encode()) + body


def _table(topic: Topic) -> list[str]:
    lines = [f"name = {_quoted(topic.name)}"]
    lines += [f'kind = "{topic.kind}"'] if topic.parent is None else []
    lines += ["drop = true"] if topic.drop else []
    for key, values in ((key, getattr(topic, key)) for key in _LISTS):
        if values and key.endswith("terms"):
            lines.append(f"{key} = {_quoted(values)}")
        elif values:
            lines += [f"{key} = [", *(f"  {_quoted(sentence)}," for sentence in values), "]"]
    return lines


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
    version = data.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"it must begin with `version = {VERSION}`")
    if version > VERSION:
        raise InputError(f"it has version {version}, which needs a newer sentirule")
    _check_keys(data, {"version": int, "language": str, "topic": list}, "it")
    listed = []
    for number, table in enumerate(data.get("topic", []), 1):
        listed.append(broad := _parse_topic(table, f"topic {number}", None))
        place = f"a narrower topic of {excerpt(broad.name)}"
        listed += [_parse_topic(narrow, place, broad) for narrow in table.get("narrower", [])]
    if len(listed) > MAX_TOPICS:
        raise InputError(f"it has more than the limit of {MAX_TOPICS} topics")
    topics: dict[str, Topic] = {}
    for topic in listed:
        first = topics.setdefault(topic.name, topic)
        if (first.kind, first.drop) != (topic.kind, topic.drop):
            raise InputError(f"two topics named {excerpt(topic.name)} differ in kind or drop")
        for key in _LISTS:
            setattr(first, key, list(dict.fromkeys(getattr(first, key) + getattr(topic, key))))
        if first.parent != topic.parent:  # merged from different places, it is inside neither
            first.parent = None
    return list(topics.values()), data.get("language")


def _parse_topic(table: object, place: str, broad: Topic | None) -> Topic:
    if not isinstance(table, dict):
        raise InputError(f"{place} must begin with [[topic{'.narrower' if broad else ''}]]")
    _check_keys(table, _NARROWER_KEYS if broad else _TOPIC_KEYS, place)
    # Sentences nearly always describe a complaint, and bare terms a subject.
    kind = broad.kind if broad else PROBLEM if table.get("examples") else ASPECT
    written = {key: value for key, value in table.items() if key != "narrower"}
    topic = Topic(**{"name": "", "kind": kind, **written}, parent=broad.name if broad else None)
    if not topic.name.strip():
        raise InputError(f"{place} has no name")
    if topic.name == OVERALL:
        raise InputError(f"the name {OVERALL} is taken by a row of the trends; choose another")
    if topic.kind not in KINDS:
        raise InputError(f"the kind of {excerpt(topic.name)} must be one of {', '.join(KINDS)}")
    for key in _LISTS:
        if not all(isinstance(value, str) for value in getattr(topic, key)):
            raise InputError(f"the {key} of {excerpt(topic.name)} must each be in quotes")
    if not (topic.examples or topic.terms or topic.judged_terms or topic.drop):
        raise InputError(
            f'{excerpt(topic.name)} needs terms or examples, as in terms = ["lid leaks"] or '
            'examples = ["The lid leaks"]'
        )
    return topic


def _check_keys(table: dict[str, Any], types: dict[str, type], place: str) -> None:
    for key, value in table.items():
        if key not in types:
            raise InputError(f"{place} has the key {excerpt(key)}; use {', '.join(types)}")
        if not isinstance(value, types[key]):
            raise InputError(f"in {place}, {key} must be a {types[key].__name__}")

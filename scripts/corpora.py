"""The texts that shipped models and word lists may learn from.

Published figures stay honest only if no build sees a test text, so every build reads its data
through `training_corpus`, or filters it with `is_held_out`. SENTIRULE_DATA names the data folder.
"""

import html
import os
import re
import unicodedata
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

from sentirule.languages import languages_with, read_toml

DEVELOPMENT_DOMAINS = (
    "books",
    "dvd",
    "electronics",
    "health_personal_care",
    "kitchen_housewares",
    "music",
    "video",
)
HELD_OUT_DOMAINS = ("apparel", "camera_photo", "magazines", "toys_games")
_UNSEEN_FILES = (
    "banking77",
    "reviews/de-germeval17",
    "reviews/en-urr-apps",
    "reviews/es-restaurants",
    "reviews/fr-semeval16",
    "reviews/nl-semeval16",
    "reviews/pt-nubank",
    "themes/airline",
    "themes/hotels",
    "themes/phone",
)

SOURCES = {
    code: read_toml(code, "recipe.toml")["sources"] for code in languages_with("recipe.toml")
}
_FILES = {name: file for sources in SOURCES.values() for name, file in sources.items()}
_PRETOKENISED = ("amazon-domains/", "sst5/")
_SCHEMA = {
    "text": pl.String,
    "label": pl.String,
    "rating": pl.Float64,
    "title": pl.String,
    "category": pl.String,
}

# Copies of a long review often differ at the end, so its opening identifies it.
_KEY_LENGTH = 200
_MARKUP = re.compile(r"<br\s*/?>|-[lr]rb-")
_DETOKENISE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"-lrb-", "("),
        (r"-rrb-", ")"),
        (r"\\([/*])", r"\1"),
        (r"`` ?| ?''", '"'),
        (r"` ", "'"),
        (r" (n't|'(?:s|m|d|re|ve|ll))\b", r"\1"),
        (r"\b(gon|wan) na\b", r"\1na"),
        (r" ([.,;:!?%)\]])", r"\1"),
        (r"([(\[$#]) ", r"\1"),
    ]
]


def data_folder() -> Path:
    if not (folder := os.environ.get("SENTIRULE_DATA")):
        raise SystemExit("Set SENTIRULE_DATA to the folder that holds the data sets.")
    return Path(folder)


def detokenise(text: str) -> str:
    """Undo Penn Treebank spacing: "do n't go ." becomes "don't go."."""
    for pattern, replacement in _DETOKENISE:
        text = pattern.sub(replacement, text)
    return text


def text_key(text: str) -> str:
    """What copies of a text share, whatever their case, accents, markup and tokenisation."""
    opening = html.unescape(text[: 10 * _KEY_LENGTH]).replace("& quot ;", "")
    plain = _MARKUP.sub("", unicodedata.normalize("NFKD", opening).casefold())
    return re.sub(r"[^a-z0-9]+", "", plain)[:_KEY_LENGTH]


def _sentences(path: Path) -> pl.DataFrame:
    texts, labels = [], []
    for sentence in ElementTree.parse(path).iter("sentence"):
        found = {node.attrib["polarity"] for node in sentence.iterfind(".//*[@polarity]")}
        texts.append(sentence.findtext("text"))
        labels.append(found.pop() if len(found) == 1 and "conflict" not in found else None)
    return pl.DataFrame({"text": texts, "label": labels})


def read_split(file: str, test: bool = False) -> pl.DataFrame:
    """Any file of the data folder, unfiltered, with the columns of `training_corpus`.

    If the file holds its own splits, `test` chooses between the test split and the others.
    """
    path = data_folder() / file
    readers = {".xml": _sentences, ".parquet": pl.read_parquet, ".csv": pl.read_csv}
    frame = readers[path.suffix](path).rename(
        {"review": "text", "stars": "rating", "summary": "title"}, strict=False
    )
    if "split" in frame:
        frame = frame.filter((pl.col("split") == "test") == test)
    if "label" not in frame:
        frame = frame.with_columns(
            label=(pl.col("rating") - 3)
            .sign()
            .replace_strict({-1: "negative", 0: "neutral", 1: "positive"})
        )
    elif "rating" in frame:  # IMDB rates from 1 to 10
        frame = frame.with_columns(rating=(pl.col("rating") / 2).ceil())
    frame = frame.select(
        (pl.col(name) if name in frame else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in _SCHEMA.items()
    ).drop_nulls("text")
    if file.startswith(_PRETOKENISED):
        frame = frame.with_columns(text=pl.Series(map(detokenise, frame["text"])))
    return frame


@cache
def _held_out_keys(folder: Path) -> frozenset[str]:
    tests = [path for path in folder.glob("*/*") if "test" in path.name.lower()]
    files = [path.relative_to(folder).as_posix() for path in tests]
    files += [f"amazon-domains/{domain}.train.csv" for domain in HELD_OUT_DOMAINS]
    texts = [text for file in files for text in read_split(file)["text"]]
    for path in folder.glob("**/*.parquet"):
        if path.relative_to(folder).as_posix().removesuffix(".parquet") in _UNSEEN_FILES:
            texts.extend(pl.read_parquet(path)["text"])
        elif "split" in pl.read_parquet_schema(path):
            texts.extend(pl.read_parquet(path).filter(pl.col("split") == "test")["text"])
    # A text with no Latin letter has an empty key, which says nothing of what it is a copy of.
    return frozenset(map(text_key, filter(None, texts))) - {""}


def held_out_keys() -> frozenset[str]:
    """The keys of all texts of the test splits, the held-out domains and the unseen files."""
    return _held_out_keys(data_folder())


def is_held_out(text: str) -> bool:
    return text_key(text) in held_out_keys()


def training_corpus(name: str) -> pl.DataFrame:
    """One of `SOURCES`, without held-out texts. Sources overlap each other: see `text_key`.

    Columns: `text`; `label` (negative, neutral or positive; null for a sentence whose opinions
    are absent or disagree); `rating` (1 to 5), `title` and `category`, which may be null.
    """
    frame = read_split(_FILES[name])
    return frame.filter(~pl.Series(map(is_held_out, frame["text"]), dtype=pl.Boolean))

"""Every mention of every topic, with its polarity, found block by block in flat memory."""

from typing import Any

import numpy as np
import polars as pl

from sentirule.errors import InputError
from sentirule.insights.candidates import SIGNS
from sentirule.insights.polarity import POLARITIES, sides
from sentirule.insights.terms import find_opinions, find_terms, spell_terms
from sentirule.insights.topics import ASPECT, KINDS, Topic
from sentirule.insights.wording import Reader
from sentirule.progress import track
from sentirule.terminal import excerpt
from sentirule.text.buffers import Column, split
from sentirule.text.flags import SENTENCE_START
from sentirule.text.tokens import Tokens

_BLOCK_SIZE = 1 << 23
_QUOTE_REACH = 22  # tokens on either side of a mention


class Terms:
    """The distinct terms of one kind of topic. `table` ties each to its topics."""

    def __init__(self, reader: Reader, topics: list[Topic], kind: str) -> None:
        listed = [
            (number, term, term not in topic.terms)
            for number, topic in enumerate(topics)
            if topic.kind == kind
            for term in topic.terms + topic.judged_terms
        ]
        spelled = spell_terms(reader, [term for _, term, _ in listed], kind == ASPECT)
        for (number, term, _), codes in zip(listed, spelled, strict=True):
            if not codes:
                raise InputError(
                    f"The term {excerpt(term)} of the topic {excerpt(topics[number].name)} has no "
                    "word to look for, as articles and the like are skipped. Change or delete it."
                )
        numbers = {codes: n for n, codes in enumerate(dict.fromkeys(spelled))}
        self.spelled, self.sign = list(numbers), SIGNS.get(kind, 0)
        rows = [(numbers[codes], *entry) for codes, entry in zip(spelled, listed, strict=True)]
        terms = pl.Enum(sorted({t for topic in topics for t in topic.terms + topic.judged_terms}))
        schema: Any = {"number": pl.Int64, "topic": pl.Int32, "term": terms, "judged": pl.Boolean}
        self.table = (
            pl.DataFrame(rows, schema, orient="row")
            .unique(["number", "topic"], keep="first", maintain_order=True)
            .with_columns(sign=pl.lit(self.sign, pl.Int8))
        )


def find_mentions(
    reader: Reader, texts: Column, topics: list[Topic], aspect_model: Any
) -> pl.DataFrame:
    """`review` indexes `texts`, and `topic` indexes `topics`.

    `agreement` is the aspect model's probability for the polarity, and `quote_start` and
    `quote_end` bound the sentence, or a part of it if it is long.
    """
    terms = [Terms(reader, topics, kind) for kind in KINDS]
    blocks, frames, first_row = split(texts, _BLOCK_SIZE), [], 0
    for block in track(blocks, "Reading mentions", len(blocks)):
        tokens = reader.scan(block, spans=True)
        judged = _judge(_locate(reader, tokens, terms), tokens, block, aspect_model)
        frames.append(_place(judged, tokens, first_row))
        first_row += len(block)
    return pl.concat(frames)


def _locate(reader: Reader, tokens: Tokens, terms: list[Terms]) -> pl.DataFrame:
    by_stem, frames = reader.by_stem(tokens), []
    for kind in terms:
        if kind.sign:
            view, hits = by_stem, find_opinions(reader, by_stem, kind.spelled).longest()
        else:
            view = reader.by_noun(tokens)
            hits = find_terms(view, kind.spelled).longest()
        firsts, lasts = (view.places[at].astype(np.int64) for at in (hits.firsts, hits.lasts))
        found = pl.DataFrame({"number": hits.terms, "first": firsts, "last": lasts})
        frames.append(found.join(kind.table, on="number"))
    return pl.concat(frames).sort("first", "last", "topic")


def _judge(found: pl.DataFrame, tokens: Tokens, texts: Column, model: Any) -> pl.DataFrame:
    chances = np.zeros((len(found), 3))
    if len(found):
        spans = found["first"].to_numpy(writable=True), found["last"].to_numpy() + 1
        for column, side in zip(
            model.judge_spans(tokens, *spans, texts).T, sides(model), strict=True
        ):
            chances[:, side + 1] += column
    verdicts, signs = chances.argmax(axis=1) - 1, found["sign"].to_numpy()
    polarities = np.where(signs == 0, verdicts, signs) + 1
    return found.with_columns(
        polarity=pl.Series(POLARITIES.categories, dtype=POLARITIES).gather(polarities),
        agreement=chances[np.arange(len(found)), polarities].astype(np.float32),
    ).filter(~found["judged"].to_numpy() | (signs == 0) | (verdicts == signs))


def _place(found: pl.DataFrame, tokens: Tokens, first_row: int) -> pl.DataFrame:
    firsts, lasts = found["first"].to_numpy(), found["last"].to_numpy()
    sentences = np.append(np.flatnonzero(tokens.flags & SENTENCE_START), len(tokens.flags))
    following = np.searchsorted(sentences, firsts, side="right")
    opening = np.maximum(sentences[following - 1], firsts - _QUOTE_REACH)
    closing = np.minimum(sentences[following] - 1, lasts + _QUOTE_REACH)
    return found.select("topic", "term", "polarity", "agreement").with_columns(
        review=np.searchsorted(tokens.offsets, firsts, side="right") - 1 + first_row,
        start=tokens.starts[firsts],
        end=tokens.ends[lasts],
        quote_start=tokens.starts[opening],
        quote_end=tokens.ends[closing],
    )

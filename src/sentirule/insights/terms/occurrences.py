"""Every occurrence of topics' terms, found block by block in flat memory."""

import polars as pl

from sentirule.errors import InputError
from sentirule.insights.terms.matching import find_opinions, find_terms, spell_terms
from sentirule.insights.terms.wording import Reader
from sentirule.insights.topics import ASPECT, KINDS, Topic
from sentirule.progress import track
from sentirule.terminal import excerpt
from sentirule.text.tokens import Tokens

_BLOCK_SIZE = 1 << 22


class Terms:
    """The distinct terms of some topics of one kind. `table` ties each to its topics."""

    def __init__(self, reader: Reader, topics: dict[int, Topic], kind: str) -> None:
        listed = [
            (number, term, term not in topic.terms)
            for number, topic in topics.items()
            if topic.kind == kind
            for term in topic.terms + topic.judged_terms
        ]
        spelled = spell_terms(reader, [term for _, term, _ in listed], kind == ASPECT)
        for (number, term, _), codes in zip(listed, spelled, strict=True):
            if not codes and not topics[number].drop:
                raise InputError(
                    f"The term {excerpt(term)} of the topic {excerpt(topics[number].name)} has no "
                    "word to look for, as articles and the like are skipped. Change or delete it."
                )
        numbers = {codes: n for n, codes in enumerate(dict.fromkeys(filter(None, spelled)))}
        self.spelled, self.kind = list(numbers), kind
        rows = [(numbers[c], *entry) for c, entry in zip(spelled, listed, strict=True) if c]
        schema = pl.Schema({"number": pl.Int64, "topic": pl.Int32})
        schema.update({"term": pl.Categorical(), "judged": pl.Boolean()})
        self.table = pl.DataFrame(rows, schema, orient="row").unique(
            ["number", "topic"], keep="first", maintain_order=True
        )


def find_occurrences(
    reader: Reader, texts: pl.Series, rivals: list[dict[int, Topic]]
) -> pl.DataFrame:
    """Each one's `review`, `topic`, `term`, `start`, `end` and whether it is `judged`, by review.

    Where terms overlap within one set of `rivals`, the longer wins.
    """
    terms = [Terms(reader, topics, kind) for topics in rivals for kind in KINDS]
    terms = [each for each in terms if each.spelled] or terms[:1]
    # Cut in Polars, since the scanner's form of the whole column would be a copy of it.
    numbers = texts.str.len_bytes().cast(pl.Int64).cum_sum() // _BLOCK_SIZE
    blocks, frames, first_row = numbers.rle().struct.field("len").to_list(), [], 0
    for size in track(blocks, "Finding terms", len(blocks)):
        block = texts.slice(first_row, size)
        found = _locate(reader, reader.scan(block, spans=True), terms)
        frames.append(found.with_columns(pl.col("review") + first_row).sort("review"))
        first_row += size
    return pl.concat(frames)


def _locate(reader: Reader, tokens: Tokens, terms: list[Terms]) -> pl.DataFrame:
    frames = []
    for each in terms:
        if each.kind == ASPECT:
            view = reader.by_noun(tokens)
            hits = find_terms(view, each.spelled).longest()
        else:
            view = reader.by_stem(tokens)
            hits = find_opinions(reader, view, each.spelled).longest()
        firsts, lasts = view.places[hits.firsts], view.places[hits.lasts]
        found = {
            "number": hits.terms,
            "review": tokens.offsets.searchsorted(firsts, side="right") - 1,
            "start": tokens.starts[firsts],
            "end": tokens.ends[lasts],
        }
        frames.append(pl.DataFrame(found).join(each.table, on="number").drop("number"))
    return pl.concat(frames)

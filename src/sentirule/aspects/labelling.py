"""Running a model on a corpus, whose sentences and reviews are given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sentirule.aspects.background import Passage
from sentirule.aspects.categories import anchored
from sentirule.aspects.listed import AspectList, Aspects
from sentirule.aspects.mentions import Mentions, review_runs
from sentirule.aspects.model import PIECE_SIZE, AspectModel, pieces_at
from sentirule.aspects.result_table import Columns, join_columns, mention_columns
from sentirule.io.arrays import from_numpy, string_array
from sentirule.reviews.semeval import Corpus, Opinion


def label_corpus(
    model: AspectModel, corpus: Corpus, given: Sequence[bool], aspects: Aspects | None = None
) -> list[Columns]:
    """The columns of `predict_frame` for each of `given`, from one reading of the sentences.

    `row` is a sentence's position. Where `given` is true, there is a row for each of the corpus's
    opinions, whose polarities are never read. Otherwise the opinions are not read at all, and
    out-of-scope sentences get no mention.
    """
    listed = None if aspects is None else AspectList(aspects, model.language)
    reviews = review_runs(corpus)
    before = np.cumsum([0, *(len(sentence.text) + 1 for sentence in corpus.sentences)])
    pieces = pieces_at(before[reviews.searchsorted(reviews)] // PIECE_SIZE)

    def work(piece: slice) -> list[Columns]:
        part = Corpus(corpus.sentences[piece])
        texts = [sentence.text for sentence in part.sentences]
        tokens = model.scanner.scan_known(texts, spans=True)
        passage = model.read(tokens, reviews[piece], texts, np.arange(len(texts)))

        def columns_of(mentions: Mentions, finder: AspectList | None = None) -> Columns:
            judged = model.judge(passage, mentions, finder)
            return mention_columns(texts, mentions.sentences, piece.start, judged)

        def as_given() -> Columns:
            opinions = list(part.opinions())
            mentions = Mentions.of_opinions(tokens, opinions, model.category_names)
            if model.categories:
                mentions = anchored(mentions, tokens, model.categories.linear)
            _place_by_name(
                mentions, [opinion.category for _, opinion in opinions], texts, passage, model
            )
            return columns_of(mentions) | _as_written([opinion for _, opinion in opinions])

        def as_found() -> Columns:
            mentions = listed.find(texts, passage) if listed else model.find(passage)
            ignored = np.array([sentence.out_of_scope for sentence in part.sentences], bool)
            return columns_of(mentions.take(~ignored[mentions.sentences]), listed)

        return [as_given() if is_given else as_found() for is_given in given]

    return [join_columns(parts) for parts in zip(*model.map(work, list(pieces)), strict=True)]


def _place_by_name(
    mentions: Mentions,
    categories: list[str | None],
    texts: list[str],
    passage: Passage,
    model: AspectModel,
) -> None:
    """Put each category that the model does not know where its sentence names it, if it does."""
    lost = {
        at: name
        for at in np.flatnonzero(mentions.first == mentions.stop).tolist()
        if (name := (categories[at] or "").partition("#")[0]).replace(" ", "").isalpha()
    }
    if not lost:
        return
    listed = AspectList(lost.values(), model.language)
    named = zip(*(column[::-1].tolist() for column in listed.find(texts, passage)), strict=True)
    places = {(sentence, listed.names[n]): (first, stop) for sentence, first, stop, n, _ in named}
    for at, name in lost.items():
        if place := places.get((mentions.sentences[at], name)):
            (mentions.first[at], mentions.stop[at]), mentions.explicit[at] = place, 1


def _as_written(opinions: list[Opinion]) -> Columns:
    start, end = np.array([o.span or (0, 0) for o in opinions], np.int32).reshape(-1, 2).T
    return {
        "target": string_array([opinion.target for opinion in opinions]),
        "start": from_numpy(start, end > 0),
        "end": from_numpy(end, end > 0),
        "category": string_array([opinion.category for opinion in opinions]),
    }


def with_opinions(corpus: Corpus, columns: Columns) -> Corpus:
    """The corpus with the opinions of `label_corpus` in place of its own."""
    sentences = [replace(sentence, opinions=[]) for sentence in corpus.sentences]
    names = "row", "target", "start", "end", "category", "polarity"
    rows = zip(*(columns[name].to_pylist() for name in names), strict=True)
    for row, target, start, end, category, polarity in rows:
        sentences[row].opinions.append(Opinion(target, end and (start, end), category, polarity))
    return Corpus(sentences, corpus.dialect)

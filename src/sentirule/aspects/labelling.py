"""Running a model on a corpus, whose sentences and reviews are given."""

from dataclasses import replace

import numpy as np

from sentirule.aspects.categories import anchored
from sentirule.aspects.columns import Columns, join_columns, mention_columns
from sentirule.aspects.listed import AspectList, Aspects
from sentirule.aspects.mentions import Mentions, review_runs
from sentirule.aspects.model import PIECE_SIZE, AspectModel, pieces_at
from sentirule.io.arrays import from_numpy, string_array
from sentirule.io.semeval import Corpus, Opinion


def corpus_columns(
    model: AspectModel, corpus: Corpus, given: bool, aspects: Aspects | None = None
) -> Columns:
    """The columns of `predict_frame`, where `row` is a sentence's position in the corpus.

    If `given`, there is a row for each of the corpus's opinions, whose polarities are never read.
    Otherwise the opinions are not read at all, and out-of-scope sentences get no mention.
    """
    listed = None if aspects is None else AspectList(aspects, model.language)
    names = listed.names if listed else model.category_names
    reviews = review_runs(corpus)
    before = np.cumsum([0, *(len(sentence.text) + 1 for sentence in corpus.sentences)])
    pieces = pieces_at(before[reviews.searchsorted(reviews)] // PIECE_SIZE)

    def work(piece: slice) -> Columns:
        part = Corpus(corpus.sentences[piece])
        texts = [sentence.text for sentence in part.sentences]
        tokens = model.scanner.scan_known(texts, spans=True)
        passage = model.read(tokens, reviews[piece], texts, np.arange(len(texts)))
        if given:
            mentions = Mentions.of_opinions(tokens, list(part.opinions()), model.category_names)
            if model.categories:
                mentions = anchored(mentions, tokens, model.categories.linear)
        else:
            mentions = listed.find(texts, passage) if listed else model.find(passage)
            ignored = np.array([sentence.out_of_scope for sentence in part.sentences], bool)
            mentions = mentions.take(~ignored[mentions.sentences])
        judged = model.judge(passage, mentions)
        return mention_columns(texts, mentions.sentences, piece.start, judged, names)

    columns = join_columns(model.map(work, list(pieces)))
    if given:
        opinions = [opinion for _, opinion in corpus.opinions()]
        start, end = np.array([o.span or (0, 0) for o in opinions], np.int32).reshape(-1, 2).T
        columns["target"] = string_array([opinion.target for opinion in opinions])
        columns["start"], columns["end"] = from_numpy(start, end > 0), from_numpy(end, end > 0)
        columns["category"] = string_array([opinion.category for opinion in opinions])
    return columns


def annotate(
    model: AspectModel, corpus: Corpus, given: bool = False, aspects: Aspects | None = None
) -> Corpus:
    """The corpus with the model's opinions in place of its own. See `corpus_columns`."""
    sentences = [replace(sentence, opinions=[]) for sentence in corpus.sentences]
    columns = corpus_columns(model, corpus, given, aspects)
    names = "row", "target", "start", "end", "category", "polarity"
    for row, target, start, end, *labels in zip(
        *(columns[n].to_pylist() for n in names), strict=True
    ):
        sentences[row].opinions.append(Opinion(target, end and (start, end), *labels))
    return Corpus(sentences, corpus.dialect)

"""Features from a frozen sentence encoder. Each sentence is encoded once, for all three tasks."""

from dataclasses import dataclass

import numpy as np

from sentirule.aspects.background import Passage, Vectors
from sentirule.aspects.mentions import Mentions
from sentirule.kernel.encoder import SentenceEncoder
from sentirule.kernel.weights import Features, KernelWeights
from sentirule.model_file import Parts, require
from sentirule.text.tokens import Tokens
from sentirule.vectors.sentences import unit_rows

_REACH = 12  # tokens on each side of a mention


def encode(encoder: SentenceEncoder, texts: list[str], tokens: Tokens, rows: np.ndarray) -> Vectors:
    """The tokens' texts are sentences, and sentence `s` is part of `texts[rows[s]]`."""
    lows, highs = tokens.offsets[:-1].tolist(), tokens.offsets[1:].tolist()
    is_first = np.diff(rows, prepend=-1) > 0
    starts = [0 if is_first[s] else int(tokens.starts[low]) for s, low in enumerate(lows)]
    ends = [start or None for start in [*starts[1:], 0]]
    strings = [texts[row][a:b].rstrip() for row, a, b in zip(rows, starts, ends, strict=False)]
    sizes = len(strings), len(tokens.words)
    vectors = Vectors(*(np.empty((size, encoder.dimensions), np.float32) for size in sizes))
    for at, encoded in enumerate(encoder.encode_tokens(strings)):
        own = slice(lows[at], highs[at])
        vectors.sentences[at] = encoded.vector
        spans = tokens.starts[own] - starts[at], tokens.ends[own] - starts[at]
        vectors.tokens[own] = encoded.span_vectors(*spans)
    return vectors


def _review_means(sentences: np.ndarray, reviews: np.ndarray) -> np.ndarray:
    _, firsts, members = np.unique(reviews, return_index=True, return_inverse=True)
    return unit_rows(np.add.reduceat(sentences, firsts))[members]


def token_inputs(passage: Passage) -> np.ndarray:
    """Each token's vector, less its sentence's, beside its sentence's."""
    assert passage.vectors
    sentences = passage.vectors.sentences[passage.tokens.rows()]
    return np.hstack([passage.vectors.tokens - sentences, sentences])


def mention_inputs(passage: Passage, mentions: Mentions) -> np.ndarray:
    """The vectors of a mention's sentence, its own tokens, those near it, and its review."""
    vectors, tokens, reviews = passage.vectors, passage.tokens, passage.reviews
    assert vectors
    sentences, first, stop = mentions[:3]
    low, high = tokens.offsets[sentences], tokens.offsets[sentences + 1]
    whole = vectors.sentences[sentences]
    own, near = np.zeros_like(whole), np.zeros_like(whole)
    for gap in range(_REACH):
        weight = np.float32(np.exp(-gap / 4))
        for sums, place, share in (
            (own, np.where(first + gap < stop, first + gap, -1), 1),
            (near, first - 1 - gap, weight),
            (near, stop + gap, weight),
        ):
            rows = np.flatnonzero((low <= place) & (place < high) & (first < stop))
            sums[rows] += share * vectors.tokens[place[rows]]
    own, near = (unit_rows(sums + 1e-3 * whole) for sums in (own, near + own))
    review = _review_means(vectors.sentences, reviews)[sentences]
    return np.hstack([whole, 0.5 * own, near, review])


@dataclass(frozen=True)
class EncoderHeads:
    """What the encoder's vectors add to the linear scores of targets, categories and polarity."""

    encoder: SentenceEncoder
    heads: dict[str, KernelWeights]

    def score(self, head: str, inputs: np.ndarray) -> np.ndarray:
        weights = self.heads[head]
        return weights.decision(Features(inputs) if weights.fourier else Features(dense=inputs))

    def to_parts(self) -> Parts:
        parts = Parts()
        for name, child in {"encoder": self.encoder, **self.heads}.items():
            parts.add_child(name, child.to_parts())  # type: ignore[attr-defined]
        return parts

    @classmethod
    def from_parts(cls, parts: Parts, outputs: dict[str, int]) -> "EncoderHeads":
        heads = {name: KernelWeights.from_parts(parts.child(name)) for name in outputs}
        require(
            all(len(heads[n].intercept) == outputs[n] for n in heads), "a head is the wrong size"
        )
        return cls(SentenceEncoder.from_parts(parts.child("encoder")), heads)

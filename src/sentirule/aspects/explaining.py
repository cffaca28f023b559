"""From a mention's features back to words: its opinion words, and its exact explanation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import int64

from sentirule.aspects import polarity
from sentirule.aspects.background import LEXICON, RULES, Passage
from sentirule.aspects.linear import FeatureRows, Linear
from sentirule.aspects.mentions import Mentions
from sentirule.aspects.polarity import ASPECT, REVIEW
from sentirule.compiled import Arrays, kernel
from sentirule.scoring.classes import Classes, Label
from sentirule.scoring.explanation import Evidence, Explanation
from sentirule.text.flags import CLAUSE_START, NEGATED

N_OPINIONS = 2
_LEAST_MARGIN = 0.08
_GROWTH = 4  # an opinion reaches fewer tokens than this from its strongest


@dataclass(frozen=True)
class Mention:
    """One aspect in a text. `target` and `span` are None for a category that is only implied."""

    target: str | None
    span: tuple[int, int] | None
    category: str | None
    why: Explanation


@dataclass
class Judged:
    """Mentions with their class `scores`. `opinions` (mentions, N_OPINIONS, 2) holds the first
    token and the stop of each one's strongest opinions, or zeros. Categories index `names`, and
    `known` has the model's own number for each name, and then that of no category.
    """

    passage: Passage
    mentions: Mentions
    names: list[str]
    known: np.ndarray
    classes: Classes
    linear: Linear

    def __post_init__(self) -> None:
        size, self._context = len(self.mentions.first), polarity.review_context(self.passage)
        self.scores = np.empty((size, len(self.classes)))
        self.opinions = np.zeros((size, N_OPINIONS, 2), np.int64)

    def features(self, part: slice) -> tuple[FeatureRows, np.ndarray]:
        """See `polarity.mention_rows`."""
        mentions = self.mentions.take(part)
        mentions = mentions._replace(category=self.known[mentions.category])
        return polarity.mention_rows(self.passage, self._context, mentions)

    def locate_opinions(self, part: slice, rows: FeatureRows, sources: np.ndarray) -> None:
        """Find the words that most favour each mention's class. A neutral one has none."""
        labels, rivals = self.scores[part].argmax(axis=1), self.classes.rivals(self.scores[part])
        rivals = np.where(labels == self.classes.neutral, labels, rivals)
        signs = np.array([sign or 0 for sign in self.classes.polarities], np.int64)
        text = self.passage.tokens.flags, self.passage.signals
        margins = np.zeros(len(self.passage.signals), np.float32)
        _, first, stop, _, explicit = self.mentions.take(part)
        contest = self.linear.weights, signs, labels, rivals, first * explicit, stop * explicit
        _strongest((*rows, sources), contest, text, margins, self.opinions[part])


def explain_mentions(text: str, judged: Judged) -> Iterator[Mention]:
    """The mentions of one text. The baseline and the evidence add up to the scores."""
    tokens, linear, labels = judged.passage.tokens, judged.linear, judged.classes.labels.tolist()

    def by_class(values: np.ndarray) -> dict[Label, float]:
        return dict(zip(labels, values.tolist(), strict=True))

    for at, (_, first, stop, category, explicit) in enumerate(zip(*judged.mentions, strict=True)):
        rows, sources = judged.features(slice(at, at + 1))
        parts = linear.weights[rows.ids].astype(float) * rows.amounts[:, None]
        span = (int(tokens.starts[first]), int(tokens.ends[stop - 1])) if explicit else None
        evidence = [
            Evidence(name, spans, by_class(parts[sources == source].sum(axis=0)), "")
            for name, spans, source in (
                ("(the aspect and its place)", [span] if span else [], ASPECT),
                ("(the rest of the review)", [], REVIEW),
            )
            if parts[sources == source].any()
        ]
        # The tokens of "didn't" share one span, so they are one piece of evidence.
        words: dict[tuple[int, int], list[int]] = {}
        for token in np.unique(sources[sources >= 0]).tolist():
            words.setdefault((int(tokens.starts[token]), int(tokens.ends[token])), []).append(token)
        for (start, end), own in words.items():
            name = "NOT " * bool(tokens.flags[own[0]] & NEGATED) + text[start:end]
            total = parts[np.isin(sources, own)].sum(axis=0)
            evidence.append(Evidence(name, [(start, end)], by_class(total), ""))
        scores = linear.intercept + parts.sum(axis=0)
        if judged.passage.vectors:
            rest, scores = judged.scores[at] - scores, judged.scores[at]
            evidence.append(
                Evidence("(the encoder)", [], by_class(rest), "", "not traceable to words")
            )
        label = labels[judged.scores[at].argmax()]
        rival = labels[judged.classes.rivals(judged.scores[at, None])[0]]
        baseline = by_class(linear.intercept)
        why = Explanation(text, label, by_class(scores), baseline, evidence, rival)
        target = span and text[span[0] : span[1]]
        yield Mention(target, span, judged.names[category] if category >= 0 else None, why)


@kernel
def _strongest(
    features: Arrays, contest: Arrays, text: Arrays, margins: np.ndarray, opinions: np.ndarray
) -> None:
    offsets, ids, amounts, sources = features
    weights, signs, labels, rivals, firsts, stops = contest
    flags, signals = text
    for mention in range(len(labels)):
        label, rival = labels[mention], rivals[mention]
        low, high = len(margins), 0
        for at in range(offsets[mention], offsets[mention + 1] if label != rival else 0):
            token = int64(sources[at])
            if token >= 0:
                # Words that hold an opinion anywhere outrank those that only hint at one,
                # and a target is not the opinion about itself. Praise before a "but" does count
                # against what follows, yet it is not the opinion about it.
                trust = (
                    1.0 if signals[token, LEXICON] else 0.2 + min(abs(signals[token, RULES]), 0.4)
                )
                trust *= (
                    signals[token, LEXICON] != 0 or not firsts[mention] <= token < stops[mention]
                )
                trust *= signals[token, LEXICON] * signs[label] >= 0
                margins[token] += (
                    trust * amounts[at] * (weights[ids[at], label] - weights[ids[at], rival])
                )
                low, high = min(low, token), max(high, token + 1)
        least, taken_first, taken_stop = _LEAST_MARGIN, 0, 0
        for rank in range(N_OPINIONS):
            best = low
            for token in range(low, high):
                best = token if margins[token] > margins[best] else best
            if low >= high or margins[best] < least:
                break
            least, first, stop = margins[best] / 2, best, best + 1
            while stop < min(high, best + _GROWTH) and not flags[stop] & CLAUSE_START:
                unfinished = flags[stop] & NEGATED and not signals[stop - 1, LEXICON]  # "not very"
                if not (unfinished or margins[stop] > least * 0.6):
                    break
                stop += 1
            while first > low and not flags[first] & CLAUSE_START and first != taken_stop:
                joins = first > best - _GROWTH and margins[first - 1] > least * 0.6
                if not (joins or flags[first] & NEGATED):  # a negated opinion starts at its negator
                    break
                first -= 1
            for token in range(first, stop):
                margins[token] = 0
            if rank and first == taken_stop and not flags[first] & CLAUSE_START:
                opinions[mention, 0, 1] = stop
            elif rank and stop == taken_first and not flags[stop] & CLAUSE_START:
                opinions[mention, 0, 0] = first
            else:
                opinions[mention, rank, 0], opinions[mention, rank, 1] = first, stop
            taken_first, taken_stop = first, stop
        for token in range(low, high):
            margins[token] = 0

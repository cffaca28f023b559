"""Which categories a sentence speaks of, and which of its words and targets they belong to."""

import numpy as np
from numba import int64

from sentirule.aspects.background import SIGNALS, Passage
from sentirule.aspects.linear import FeatureRows, Layout, Linear
from sentirule.aspects.mentions import Mentions
from sentirule.compiled import kernel
from sentirule.text.ragged import gather_ranges
from sentirule.text.tokens import Tokens

_HASH_BITS = 13
_N_SIGNALS = len(SIGNALS)
_FIRST_WORD = _N_SIGNALS + (1 << _HASH_BITS)
LAYOUT = Layout(_FIRST_WORD, 1)
_NEIGHBOURS = {-3: 0.15, -2: 0.25, -1: 0.3, 0: 0.3, 1: 0.3, 2: 0.25, 3: 0.15}


def sentence_rows(passage: Passage) -> FeatureRows:
    """Each sentence's words, pairs of words and strength of opinion."""
    tokens = passage.tokens
    ids = np.empty((len(tokens.words), _N_SIGNALS + 2), np.int32)
    amounts = np.empty(ids.shape, np.float32)
    _describe(tokens.words, tokens.offsets, passage.signals, ids, amounts)
    return FeatureRows(tokens.offsets * ids.shape[1], ids.reshape(-1), amounts.reshape(-1))


def anchored(mentions: Mentions, tokens: Tokens, linear: Linear) -> Mentions:
    """Place each category that has no target at the word that most suggests it."""
    sizes = np.diff(tokens.offsets)[mentions.sentences]
    rows = np.flatnonzero((mentions.explicit == 0) & (mentions.category >= 0) & (sizes > 0))
    if not len(rows):
        return mentions
    picked, offsets = gather_ranges(tokens.offsets, mentions.sentences[rows])
    weights = linear.levels[
        tokens.words[picked], 0, np.repeat(mentions.category[rows], sizes[rows])
    ]
    ranked = (weights.astype(np.int64) << 32) - picked  # the earliest wins a tie
    first, stop = mentions.first.copy(), mentions.stop.copy()
    first[rows] = -np.maximum.reduceat(ranked, offsets[:-1]) & 0xFFFFFFFF
    stop[rows] = first[rows] + 1
    return mentions._replace(first=first, stop=stop)


def with_categories(
    targets: Mentions, tokens: Tokens, linear: Linear, margins: np.ndarray, paired: bool
) -> Mentions:
    """Give the targets their categories, and add a mention for each category that has no target.

    A sentence has the categories whose `margins` are positive. If the training data `paired` each
    target with a category, each gets the one that suits it best. Otherwise a category goes to a
    target only if the target's own words suggest it.
    """
    present = (margins > 0) & (np.diff(tokens.offsets) > 0)[:, None]
    category = targets.category.copy()
    if paired and len(category):
        suited = margins[targets.sentences] + 0.5 * _affinity(targets, tokens, linear)
        category = (suited + 10 * present[targets.sentences]).argmax(axis=1)
        present[targets.sentences, category] = False
    sentences, found = np.nonzero(present)
    if not len(found):
        return targets._replace(category=category)
    nowhere = np.zeros(len(found), np.int64)
    implicit = anchored(Mentions(sentences, nowhere, nowhere, found, nowhere), tokens, linear)
    if not paired and len(category):
        holder, held = _holders(implicit, targets, tokens, linear)
        held = held[np.unique(holder[held], return_index=True)[1]]
        category[holder[held]] = implicit.category[held]
        implicit = implicit.take(np.delete(np.arange(len(found)), held))
    return targets._replace(category=category).merge(implicit)


def _affinity(targets: Mentions, tokens: Tokens, linear: Linear) -> np.ndarray:
    """The weights of each target's last word and of the words around it, for each category."""
    weights, last = linear.weights[LAYOUT.shared :], targets.stop - 1
    low, high = tokens.offsets[targets.sentences], tokens.offsets[targets.sentences + 1]
    total = 2 * weights[tokens.words[last]]
    for gap, share in _NEIGHBOURS.items():
        place = (last + gap).clip(low, high - 1)
        total += (share * (place == last + gap))[:, None] * weights[tokens.words[place]]
    return total


def _holders(
    implicit: Mentions, targets: Mentions, tokens: Tokens, linear: Linear
) -> tuple[np.ndarray, np.ndarray]:
    """For each anchor, the likelier of the targets on either side; and which anchors it suits."""
    after = np.searchsorted(targets.first, implicit.first, side="right")
    sides = np.stack([after - 1, after]).clip(0, len(targets.first) - 1)
    places = targets.first[sides], targets.stop[sides] - 1, implicit.first
    first, last, anchor = (linear.levels[tokens.words[p], 0, implicit.category] for p in places)
    levels = np.where(targets.sentences[sides] == implicit.sentences, np.maximum(first, last), -127)
    holder = np.where(levels[0] >= levels[1], *sides)
    return holder, np.flatnonzero(levels.max(axis=0) > np.maximum(anchor, 0) / 2)


@kernel
def _describe(
    words: np.ndarray,
    offsets: np.ndarray,
    signals: np.ndarray,
    ids: np.ndarray,
    amounts: np.ndarray,
) -> None:
    for sentence in range(len(offsets) - 1):
        low, high = offsets[sentence], offsets[sentence + 1]
        share = np.float32((high - low + 2.0) ** -0.5)
        for at in range(low, high):
            word = int64(words[at])
            pair = np.uint64((word << 24) + words[at - 1] if at > low else word)
            # Saved models depend on every bit of this hash.
            slot = pair * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _HASH_BITS)
            for signal in range(_N_SIGNALS):
                ids[at, signal], amounts[at, signal] = signal, share * abs(signals[at, signal])
            ids[at, _N_SIGNALS], ids[at, _N_SIGNALS + 1] = _N_SIGNALS + slot, _FIRST_WORD + word
            amounts[at, _N_SIGNALS] = amounts[at, _N_SIGNALS + 1] = share

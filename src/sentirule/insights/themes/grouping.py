"""From clauses of one stance to clusters of them that say the same thing.

Clusters grow from the file's frequent words and word pairs, not from random clauses, so that a
slightly different file gives nearly the same ones and a small, dense one is always found.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sentirule.vectors.sentences import unit_rows

NONE = -1
_WORD_SEEDS, _PAIR_SEEDS = 400, 300
_REFINEMENTS = 2
# A clause pulls a centre by its cosine above this, to this power. With a softer pull, a large
# cluster would draw in a small neighbour.
_PULL, _SHARPNESS = 0.3, 3
_SAME_PEAK = 0.93
_MEMBER = 0.5  # a clause belongs to its nearest centre from this cosine
_LEAST_GAIN = 0.12  # in cosine, for each clause of the smallest cluster
_MOST_CLUSTERS = 130


@dataclass
class Sample:
    """Some clauses: their unit `directions`, `counts` of words, and the `weights` of their say."""

    clauses: np.ndarray
    reviews: np.ndarray
    directions: np.ndarray
    counts: sparse.csr_array
    weights: np.ndarray

    def membership(self, clusters: np.ndarray, size: int) -> sparse.csr_array:
        """Clusters by clauses, with the weight of each member."""
        members = np.flatnonzero(clusters != NONE)
        places = clusters[members], members
        return sparse.csr_array((self.weights[members], places), (size, len(clusters)))


def find_clusters(sample: Sample, is_content: np.ndarray, fewest: int) -> np.ndarray:
    """Each clause's cluster, or NONE. `is_content` marks the words that may seed one."""
    pulls = _cosines_above(_seeds(sample, is_content, fewest), sample.directions, _PULL)
    pulls.data = pulls.data**_SHARPNESS * sample.weights[pulls.indices]
    centres = unit_rows(pulls @ sample.directions)
    centres = centres[~np.tril(centres @ centres.T > _SAME_PEAK, -1).any(axis=1)]
    centres = _most_useful(centres, sample, _LEAST_GAIN * fewest)
    for _ in range(_REFINEMENTS):
        members = sample.membership(_nearest(centres, sample), len(centres))
        centres = unit_rows(members @ sample.directions)
    return _nearest(centres, sample)


def _seeds(sample: Sample, is_content: np.ndarray, fewest: int) -> np.ndarray:
    """The mean direction of the clauses that hold each frequent word, and each frequent pair."""
    holds = sparse.csc_array(sample.counts).sign()
    frequency = holds.sum(axis=0) * is_content
    words = np.argsort(-frequency, kind="stable")[:_WORD_SEEDS]
    holds = holds[:, words[frequency[words] >= 2]]
    together = sparse.triu(holds.T @ holds, 1, "coo")
    pairs = np.argsort(-together.data, kind="stable")[:_PAIR_SEEDS]
    pairs = pairs[together.data[pairs] >= fewest]
    holds = sparse.hstack([holds, holds[:, together.row[pairs]] * holds[:, together.col[pairs]]])
    return unit_rows(holds.T @ sample.directions)


def _cosines_above(centres: np.ndarray, directions: np.ndarray, floor: float) -> sparse.csr_array:
    """Centres by clauses: how far each cosine exceeds the floor."""
    cosines = centres @ directions.T
    places = np.flatnonzero(cosines > floor)
    offsets = places.searchsorted(np.arange(len(centres) + 1) * len(directions))
    excess = cosines.ravel()[places] - np.float32(floor), places % len(directions), offsets
    return sparse.csr_array(excess, cosines.shape)


def _most_useful(centres: np.ndarray, sample: Sample, least_gain: float) -> np.ndarray:
    """One at a time, the centre that most improves how well the clauses are described."""
    fits = _cosines_above(centres, sample.directions, _MEMBER)
    fits.data *= sample.weights[fits.indices]
    best, gains = np.zeros(fits.shape[1], np.float32), fits.sum(axis=1)
    chosen: list[int] = []
    # Gains only fall, so only the leader's has to be brought up to date.
    while len(chosen) < _MOST_CLUSTERS and gains.max(initial=0) >= least_gain:
        leader = int(gains.argmax())
        own = slice(*fits.indptr[leader : leader + 2])
        clauses, fit = fits.indices[own], fits.data[own]
        gains[leader] = np.maximum(fit - best[clauses], 0).sum()
        if gains[leader] >= max(gains.max(), least_gain):
            best[clauses] = np.maximum(best[clauses], fit)
            chosen.append(leader)
    return centres[chosen]


def _nearest(centres: np.ndarray, sample: Sample) -> np.ndarray:
    if not len(centres):
        return np.full(len(sample.clauses), NONE)
    cosines = sample.directions @ centres.T
    return np.where(cosines.max(axis=1) >= _MEMBER, cosines.argmax(axis=1), NONE)

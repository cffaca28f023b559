"""From a theme to the few examples that define it, so that its counts rest on nothing hidden."""

import numpy as np

from sentirule.insights.themes.examples import CLOSE, Definition
from sentirule.insights.themes.grouping import Sample
from sentirule.insights.themes.organising import Theme
from sentirule.vectors.sentences import unit_rows

_MOST_EXAMPLES, _MOST_EXCLUDED = 10, 6
_CANDIDATES = 400
_TYPICAL = 0.62  # the least cosine of an example to its theme's centre
_CLEARLY_NEARER = 0.08  # to another cluster's centre
_FEWEST_STRAYS = 0.02  # of the theme's size; an exclusion must remove this many


def choose_examples(theme: Theme, sample: Sample, appeal: np.ndarray) -> np.ndarray:
    """Members whose mean is as near as can be to the theme's, preferring those with `appeal`."""
    members = theme.members[np.isfinite(appeal[theme.members])]
    if not len(members):
        members, appeal = theme.members, np.zeros(len(appeal))
    cosines = sample.directions[members] @ theme.centre
    members = members[cosines >= min(_TYPICAL, cosines.max())][:_CANDIDATES]
    directions = sample.directions[members]
    scores, total, chosen = appeal[members].copy(), np.zeros_like(theme.centre), []
    while len(chosen) < _MOST_EXAMPLES and np.isfinite(scores).any():
        fit = unit_rows(total + directions) @ theme.centre
        # A later example moves the mean less, so its appeal must count for less too.
        best = int((fit + scores / (len(chosen) + 1) ** 2).argmax())
        chosen.append(members[best])
        total += directions[best]
        scores[directions @ directions[best] > 0.98] = -np.inf
    return np.array(chosen)


def choose_exclusions(
    examples: np.ndarray, theme: Theme, sample: Sample, best_fit: np.ndarray, appeal: np.ndarray
) -> np.ndarray:
    """Clauses that keep out the most of what belongs to another cluster, and the least of its own.

    `best_fit` is each clause's cosine to the centre of its own cluster.
    """
    definition = Definition.of_directions(sample.directions[examples], sample.directions[:0])
    closeness = definition.closeness(sample.directions)
    caught = np.flatnonzero(closeness >= CLOSE)
    is_stray = best_fit[caught] > sample.directions[caught] @ theme.centre + _CLEARLY_NEARER
    is_stray &= ~np.isin(caught, theme.members)
    candidates = caught[is_stray & np.isfinite(appeal[caught])][:_CANDIDATES]
    removes = sample.directions[candidates] @ sample.directions[caught].T > closeness[caught]
    removes = removes.astype(np.float32)
    worth, chosen = np.where(is_stray, 1, -2).astype(np.float32), []
    while len(candidates) and len(chosen) < _MOST_EXCLUDED:
        gains = removes @ worth
        if gains.max() < max(_FEWEST_STRAYS * len(theme.members), 2):
            break
        chosen.append(candidates[gains.argmax()])
        worth *= 1 - removes[gains.argmax()]
    return np.array(chosen, np.int64)

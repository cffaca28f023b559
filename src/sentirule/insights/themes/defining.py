"""From a theme to the few examples that define it, so that its counts rest on nothing hidden."""

import numpy as np

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.examples import CLOSE, Definition
from sentirule.insights.themes.grouping import Sample
from sentirule.insights.themes.organising import Theme
from sentirule.vectors.sentences import unit_rows

_MOST_EXAMPLES, _MOST_EXCLUDED = 10, 6
_CANDIDATES = 300
_BEST_LENGTH, _LENGTH_COST, _STANCE_WORTH = 5, 0.03, 0.3  # in tokens; then in cosine
_SAME_EXAMPLE = 0.98
_MEMBER_WORTH = 2  # in strays
_TYPICAL = 0.62  # the least cosine of an example to its theme's centre
_CLEARLY_NEARER = 0.08  # to another cluster's centre
_FEWEST_STRAYS = 0.02  # of the theme's size; an exclusion must remove this many


class Definer:
    def __init__(self, sample: Sample, clauses: Clauses, clusters: np.ndarray) -> None:
        self.directions = sample.directions
        centres = unit_rows(sample.membership(clusters, clusters.max() + 2) @ sample.directions)
        self._own_fit = np.einsum("ij,ij->i", sample.directions, centres[clusters])
        # A plain, short clause makes the best example. A name would end up in the topics file.
        distance = np.abs(clauses.lengths[sample.clauses] - _BEST_LENGTH)
        self._appeal = _STANCE_WORTH * sample.weights - _LENGTH_COST * distance
        self._has_name = sample.counts @ clauses.table.may_be_name > 0

    def define(self, theme: Theme) -> tuple[np.ndarray, np.ndarray]:
        """The sample's clauses to give as examples, and those to exclude."""
        members = np.sort(np.concatenate([each.members for each in (theme, *theme.narrower)]))
        centre = unit_rows(self.directions[members].sum(axis=0))
        examples = self._examples(members, centre)
        return examples, self._exclusions(examples, members, centre)

    def _examples(self, members: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """Members whose mean is as near as can be to the centre."""
        if not self._has_name[members].all():
            members = members[~self._has_name[members]]
        cosines = self.directions[members] @ centre
        members = members[cosines >= min(_TYPICAL, cosines.max())][:_CANDIDATES]
        directions, appeal = self.directions[members], self._appeal[members]
        total = np.zeros_like(centre)
        chosen: list[int] = []
        while len(chosen) < _MOST_EXAMPLES and np.isfinite(appeal).any():
            # A later example moves the mean less, so its appeal must count for less too.
            scores = unit_rows(total + directions) @ centre + appeal / (len(chosen) + 1) ** 2
            best = int(scores.argmax())
            chosen.append(best)
            total += directions[best]
            appeal[directions @ directions[best] > _SAME_EXAMPLE] = -np.inf
        return members[chosen]

    def _exclusions(
        self, examples: np.ndarray, members: np.ndarray, centre: np.ndarray
    ) -> np.ndarray:
        """Clauses that keep out the most of other clusters, and the least of the members."""
        near = np.flatnonzero(self.directions @ centre > CLOSE / 2)
        definition = Definition.from_directions(self.directions[examples], self.directions[:0])
        closeness = definition.closeness(self.directions[near])
        caught, closeness = near[closeness >= CLOSE], closeness[closeness >= CLOSE]
        is_stray = self._own_fit[caught] > self.directions[caught] @ centre + _CLEARLY_NEARER
        is_stray &= ~np.isin(caught, members)
        candidates = caught[is_stray & ~self._has_name[caught]][:_CANDIDATES]
        removes = self.directions[candidates] @ self.directions[caught].T > closeness
        worth = np.where(is_stray, 1, -_MEMBER_WORTH)
        chosen: list[int] = []
        while len(candidates) and len(chosen) < _MOST_EXCLUDED:
            gains = removes @ worth.astype(np.float32)
            if gains.max() < max(_FEWEST_STRAYS * len(members), 2):
                break
            chosen.append(int(gains.argmax()))
            worth *= ~removes[chosen[-1]]
        return candidates[np.array(chosen, np.int64)]

"""Finding a file's themes: sample, cluster, organise, define and name."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy.special import expit

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.defining import choose_examples, choose_exclusions
from sentirule.insights.themes.examples import LEAST_SUBSTANCE
from sentirule.insights.themes.grouping import Sample, find_clusters
from sentirule.insights.themes.naming import rank_headings
from sentirule.insights.themes.organising import Organiser, Theme
from sentirule.insights.themes.stances import STANCE_OF_KIND, judge_texts
from sentirule.insights.topics import PRAISE, PROBLEM, REQUEST, Topic
from sentirule.vectors.sentences import unit_rows

# For each kind: the most themes, and the most clauses in which to look for them.
LIMITS = {PROBLEM: (50, 16_000), PRAISE: (15, 6000), REQUEST: (12, 4000)}
_MOST_NARROWER = 6
_RECENT = 0.1  # of the dated reviews
_MOST_RECENT = 3000  # reviews
_EXAMPLE_TOKENS = 5


def fewest_reviews(n_reviews: int) -> int:
    """How many reviews make a theme: 2 in a file of 30, 4 in 1,000 and 14 in 10,000."""
    return int(np.clip(np.sqrt(n_reviews) / 7, 2 if n_reviews < 60 else 3, 25))


@dataclass
class Discovery:
    clauses: Clauses
    reviews: pl.DataFrame
    seed: int

    def find(self, kind: str) -> list[Topic]:
        """The themes of one kind, each broad one followed by its narrower ones."""
        clauses, stance = self.clauses, STANCE_OF_KIND[kind]
        most_themes, most_clauses = LIMITS[kind]
        chances, is_recent = expit(clauses.odds[:, stance]), self._recent_reviews()
        sample, coverage = self._sample(chances, is_recent, most_clauses)
        fewest = fewest_reviews(int(len(self.reviews) * coverage))
        if len(sample.clauses) < fewest:
            return []
        clusters = find_clusters(sample, clauses.table.emptiness < 0.5, fewest)
        organiser = Organiser(clauses, stance, sample, is_recent[sample.reviews])
        themes = organiser.organise(clusters, fewest)
        themes = themes[:most_themes] + list(filter(organiser.is_new, themes[most_themes:]))

        centres = unit_rows(sample.membership(clusters, clusters.max() + 2) @ sample.directions)
        best_fit = np.einsum("ij,ij->i", sample.directions, centres[clusters])
        appeal = self._appeal(sample, chances)
        judge = partial(
            judge_texts, model=next(iter(clauses.meanings.values())).judge, stance=stance
        )
        topics: dict[str, Topic] = {}

        def add(theme: Theme, parent: str | None) -> str | None:
            headings = rank_headings(theme, sample, clauses, judge)
            name = next((heading for heading in headings if heading not in topics), None)
            if name:
                for narrow in theme.narrower:
                    theme.members = np.union1d(theme.members, narrow.members)
                chosen = choose_examples(theme, sample, appeal)
                excluded = choose_exclusions(chosen, theme, sample, best_fit, appeal)
                examples, exclude = (self._texts(sample.clauses[at]) for at in (chosen, excluded))
                topics[name] = Topic(name, kind, examples=examples, exclude=exclude, parent=parent)
            return name

        for theme in themes:
            if name := add(theme, None):
                for narrow in theme.narrower[:_MOST_NARROWER]:
                    add(narrow, name)
        return list(topics.values())

    def _recent_reviews(self) -> np.ndarray:
        dates = self.reviews["date"]
        newest = dates.drop_nulls().top_k(min(int(_RECENT * dates.count()), _MOST_RECENT))
        return (
            (dates >= newest.min()).fill_null(False).to_numpy()
            if len(newest)
            else np.zeros(len(dates), np.bool_)
        )

    def _sample(
        self, chances: np.ndarray, is_recent: np.ndarray, limit: int
    ) -> tuple[Sample, float]:
        """Clauses that take the stance, and their share of all that do.

        A review is drawn by its text, so that the order of the rows changes nothing. Recent ones
        are drawn more often, or a new complaint would be missed in a large file.
        """
        clauses = self.clauses
        taking = np.flatnonzero((chances > 0.5) & (clauses.substance >= LEAST_SUBSTANCE))
        draws = self.reviews["text"].hash(self.seed).to_numpy() / 2.0**64
        boost = np.clip(0.1 * len(is_recent) / max(is_recent.sum(), 1), 1, None) * 2
        draws = np.where(is_recent, draws / boost, draws)
        chosen = taking[np.argsort(draws[clauses.reviews[taking]], kind="stable")[:limit]]
        parts = clauses.reviews[chosen], clauses.directions(chosen), clauses.counts(chosen)
        return Sample(chosen, *parts, chances[chosen]), len(chosen) / max(len(taking), 1)

    def _appeal(self, sample: Sample, chances: np.ndarray) -> np.ndarray:
        """How well each clause would serve as an example. One with a name never does."""
        table, lengths = self.clauses.table, np.diff(self.clauses.offsets)[sample.clauses]
        appeal = 0.3 * chances[sample.clauses] - 0.03 * np.abs(lengths - _EXAMPLE_TOKENS)
        return np.where(sample.counts @ table.may_be_name > 0, -np.inf, appeal)

    def _texts(self, which: np.ndarray) -> list[str]:
        offsets = self.clauses.offsets
        return [self.clauses.quote(c, offsets[c], offsets[c + 1]) for c in which]

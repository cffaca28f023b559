"""Finding a file's themes: sample, cluster, organise, define and name."""

import re
from functools import partial

import numpy as np
import polars as pl
from scipy.special import expit

from sentirule.insights.themes.clauses import Clauses
from sentirule.insights.themes.defining import Definer
from sentirule.insights.themes.examples import LEAST_SUBSTANCE
from sentirule.insights.themes.grouping import Sample, find_clusters
from sentirule.insights.themes.naming import Namer
from sentirule.insights.themes.organising import Organiser, Theme
from sentirule.insights.themes.reading import FileReader
from sentirule.insights.themes.stances import STANCE_OF_KIND, judge_texts
from sentirule.insights.topics import PRAISE, PROBLEM, REQUEST, Topic

# For each kind: the most themes, and the most clauses in which to look for them.
LIMITS = {PROBLEM: (50, 16_000), PRAISE: (15, 6000), REQUEST: (12, 4000)}
_ADDRESS = r"\w@\w|://|www\."
_MOST_NARROWER = 6
_BARE_ANSWER = 4  # tokens


def fewest_reviews(n_reviews: int) -> int:
    """How many reviews make a theme: 2 in a file of 30, 4 in 1,000 and 14 in 10,000."""
    return int(np.clip(np.sqrt(n_reviews) / 7, 2 if n_reviews < 60 else 3, 25))


def _find_addresses(clauses: Clauses, reviews: pl.DataFrame) -> np.ndarray:
    """Clauses with a part of an e-mail or web address, which must be no heading and no example."""
    has_address, (starts, ends) = (
        np.zeros(len(clauses), np.bool_),
        clauses.spans(np.arange(len(clauses))),
    )
    holding = reviews.filter(pl.col("text").str.contains(_ADDRESS)).select("review", "text")
    order = clauses.reviews.argsort(kind="stable")
    ordered = clauses.reviews[order]
    for review, text in holding.iter_rows():
        own = order[slice(*ordered.searchsorted([review, review + 1]))]
        for word in re.finditer(r"\S+", text):
            if re.search(_ADDRESS, word[0]):
                has_address[own] |= (starts[own] < word.end()) & (ends[own] > word.start())
    return has_address


class Discovery:
    def __init__(self, file: FileReader) -> None:
        self.file, readers = file, list(file.readers.values())
        self.clauses = Clauses.concatenate([reader.sample.clauses for reader in readers])
        self.odds = np.concatenate([reader.odds for reader in readers])
        self.is_main = np.arange(len(self.clauses)) < len(file.main.odds)
        self.has_address = _find_addresses(self.clauses, file.sample)

    def find(self, kind: str) -> list[Topic]:
        """The themes of one kind, each broad one followed by its narrower ones."""
        clauses, stance = self.clauses, STANCE_OF_KIND[kind]
        most_themes, most_clauses = LIMITS[kind]
        sample, n_reviews = self._sample(stance, most_clauses)
        if len(sample.clauses) < (fewest := fewest_reviews(n_reviews)):
            return []
        clusters = find_clusters(sample, clauses.table.emptiness < 0.5, fewest)
        is_recent = self.file.reviews["is_recent"].to_numpy()[sample.reviews]
        organiser = Organiser(clauses, expit(self.odds[:, stance]), sample, is_recent)
        themes = organiser.organise(clusters, fewest)
        themes = themes[:most_themes] + list(filter(organiser.is_new, themes[most_themes:]))
        return self._as_topics(themes, kind, sample, clusters)

    def _sample(self, stance: int, limit: int) -> tuple[Sample, int]:
        """Clauses that take the stance, and about how many reviews it took to find them."""
        clauses, chances = self.clauses, expit(self.odds[:, stance])
        taking = np.flatnonzero(
            (chances > 0.5) & (clauses.substance >= LEAST_SUBSTANCE) & ~self.has_address
        )
        draws = self.file.reviews["draw"].to_numpy()[clauses.reviews[taking]]
        chosen = taking[np.argsort(draws, kind="stable")[:limit]]
        parts = clauses.reviews[chosen], clauses.directions(chosen), clauses.counts[chosen]
        n_reviews = len(self.file.sample) * len(chosen) // max(len(taking), 1)
        return Sample(chosen, *parts, chances[chosen]), n_reviews

    def _as_topics(
        self, themes: list[Theme], kind: str, sample: Sample, clusters: np.ndarray
    ) -> list[Topic]:
        clauses, texts = self.clauses, self.file.reviews["text"]
        judge = partial(judge_texts, model=self.file.main.judge, stance=STANCE_OF_KIND[kind])
        namer = Namer(
            sample, clauses, texts, self.is_main, judge, {PROBLEM: -1, PRAISE: 1}.get(kind, 0)
        )
        definer = Definer(sample, clauses, clusters)
        topics: dict[str, Topic] = {}

        def quoted(chosen: np.ndarray) -> list[str]:
            edges = clauses.offsets
            return [clauses.quote(texts, c, edges[c], edges[c + 1]) for c in sample.clauses[chosen]]

        def add(theme: Theme, parent: str | None) -> str | None:
            name = next((name for name in namer.headings(theme) if name not in topics), None)
            if name:
                examples, exclude = map(quoted, definer.define(theme))
                topics[name] = Topic(name, kind, examples=examples, exclude=exclude, parent=parent)
            return name

        for theme in themes:
            if name := add(theme, None):
                for narrow in theme.narrower[:_MOST_NARROWER]:
                    add(narrow, name)
        return list(topics.values())

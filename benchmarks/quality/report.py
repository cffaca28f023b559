"""The report's aspect terms against SemEval-2014, and its statistics on planted truths.

`python -m benchmarks.quality.report [RUNS]` needs SENTIRULE_DATA. Every run is a whole `analyze`.
"""

import os
import sys
from collections.abc import Callable
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from sentirule import analyze
from sentirule.insights.nouns import Sample, find_nouns
from sentirule.insights.wording import Reader, wording_for
from sentirule.reviews.semeval import read_semeval

# The first two use words that insights/data/en.toml lists. The others must be mined.
COMPLAINTS = {
    "cockroach": ["There was a cockroach inside.", "I found cockroaches in it."],
    "overcharged": ["They overcharged me.", "We were overcharged."],
    "hinge": ["The hinge sags.", "The hinge is sagging.", "Now the hinge has sagged."],
    "zipper": ["The zipper snags.", "My zipper snagged.", "The zipper is always snagging."],
    "unfold": ["It is hard to unfold.", "Very difficult to unfold."],
}
COST = 1.0
_LONGEST = 500  # characters; short reviews keep the runs quick


def term_precision(path: Path) -> float:
    """The share of the top 50 terms that the file marks as an aspect at least twice."""
    corpus = read_semeval(path)
    texts = [sentence.text for sentence in corpus.sentences]
    marked = [o.target.lower() for s in corpus.sentences for o in s.opinions if o.target]
    reader = Reader(wording_for("en"))
    terms = find_nouns(Sample(reader, texts, reader.scan(texts, spans=True))).terms[:50]
    return sum(marked.count(term) >= 2 for term in terms) / 50


def plant(
    reviews: pl.DataFrame, rows: np.ndarray, key: str, chance: np.random.Generator
) -> pl.DataFrame:
    sentences = np.where(rows, chance.choice(COMPLAINTS[key], len(rows)), "")
    return reviews.with_columns(pl.col("text") + "\n" + pl.Series(sentences))


def planted_names(topics: pl.DataFrame, key: str) -> list[str]:
    return topics.filter(pl.col("terms").list.join(" ").str.contains(key))["topic"].to_list()


def dated(reviews: pl.DataFrame, months: np.ndarray) -> pl.DataFrame:
    return reviews.with_columns(date=pl.Series([date(2025, 1 + m, 15) for m in months.tolist()]))


def known_cost(reviews: pl.DataFrame, key: str, chance: np.random.Generator) -> list[bool]:
    """One review in ten gets the complaint and loses a star. Ratings first start at 2."""
    rows = chance.random(len(reviews)) < 0.1
    stars = 2 + 0.75 * (pl.col("stars") - 1) - COST * pl.Series(rows)
    topics = analyze(plant(reviews, rows, key, chance).with_columns(stars=stars)).topics
    problems = topics.filter(kind="problem").with_row_index("rank")
    found = problems.filter(pl.col("topic").is_in(planted_names(problems, key))).head(1)
    covers = (found["cost_low"] <= COST) & (found["cost_high"] >= COST)
    return [bool((found["rank"] < 3).any()), bool(covers.any())]


def rise(reviews: pl.DataFrame, key: str, chance: np.random.Generator) -> list[bool]:
    """Two months of 1,000 reviews. The ratings are left as they were."""
    months = np.arange(len(reviews)) % 2
    rows = chance.random(len(reviews)) < np.where(months, 0.1, 0.05)
    analysis = analyze(dated(plant(reviews, rows, key, chance), months))
    rising = analysis.trends.filter("flagged", direction="rising")["topic"]
    return [bool(set(rising) & set(planted_names(analysis.topics, key)))]


def shuffled(reviews: pl.DataFrame, key: str, chance: np.random.Generator) -> list[bool]:
    return [analyze(dated(reviews, chance.integers(0, 12, len(reviews)))).trends["flagged"].any()]


def entering(reviews: pl.DataFrame, key: str, chance: np.random.Generator) -> list[bool]:
    """Electronics go on sale in July, and a fifth of their reviews have the complaint."""
    late = (reviews["group"] == "electronics").to_numpy()
    rows = late & (chance.random(len(reviews)) < 0.2)
    analysis = analyze(dated(plant(reviews, rows, key, chance), chance.integers(6 * late, 12)))
    flagged = set(analysis.trends.filter("flagged")["topic"])
    return [bool(flagged & set(planted_names(analysis.topics, key))), bool(flagged)]


SIMULATIONS: dict[Callable[..., list[bool]], list[str]] = {
    known_cost: ["A complaint that costs one star is in the top three", "Its interval covers that"],
    rise: ["A rise from 5% to 10%, at 1,000 reviews a period, is flagged"],
    shuffled: ["Random dates flag anything"],
    entering: ["A new product's own complaint is flagged", "A new product flags anything"],
}


def main(runs: int = 100) -> None:
    data = Path(os.environ["SENTIRULE_DATA"])
    print("| SemEval-2014 training sentences | Precision of the top 50 terms |\n|---|---|")
    for domain in ("restaurant", "laptop"):
        files = (data / "semeval2014").iterdir()
        path = next(f for f in files if domain in f.name.lower() and "train" in f.name.lower())
        print(f"| {domain.capitalize()}s | {term_precision(path):.2f} |")

    pool = (
        pl.read_csv(data / "amazon-reviews.csv")
        .filter(pl.col("category").is_in(["kitchen", "electronics"]))
        .select("stars", text="review", group="category")
        .filter(pl.col("text").str.len_chars() <= _LONGEST)
        .unique("text", maintain_order=True)
    )
    print(f"\n| Simulation | Share of {runs} runs |\n|---|---|")
    for simulate, outcomes in SIMULATIONS.items() if runs else ():
        results = [
            simulate(
                pool.sample(2000, shuffle=True, seed=run),
                list(COMPLAINTS)[run % len(COMPLAINTS)],
                np.random.default_rng(run),
            )
            for run in range(runs)
        ]
        for outcome, share in zip(outcomes, np.mean(results, axis=0), strict=True):
            print(f"| {outcome} | {share:.0%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

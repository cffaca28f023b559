"""The report's statistics on planted truths: costs, changes over time, and false alarms.

`python -m benchmarks.quality.changes [RUNS]` needs SENTIRULE_DATA. Every run is a whole `analyze`.
A topics file names the planted complaint, so that finding it is not what is measured.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from sentirule import analyze
from sentirule.insights.analysis import Analysis

PLANTED = "Sagging hinge"
TOPICS = f'version = 1\n[[topic]]\nname = "{PLANTED}"\nkind = "problem"\nterms = ["hinge + sags"]\n'
SENTENCES = ["The hinge sags.", "The hinge is sagging.", "Now the hinge has sagged."]
COST = 1.0
REVIEWS = 2000
_LONGEST = 500  # characters; short reviews keep the runs quick
JULY, AUGUST, OCTOBER, YEAR = 181, 212, 273, 365  # days from the first of January

Run = Callable[..., Analysis]


def planted(
    reviews: pl.DataFrame,
    chance: np.random.Generator,
    topics: Path,
    rows: np.ndarray,
    days: np.ndarray | None = None,
    **columns: pl.Expr,
) -> Analysis:
    """The analysis of reviews of which some get the complaint."""
    sentences = np.where(rows, chance.choice(SENTENCES, len(rows)), "")
    if days is not None:
        columns["date"] = date(2025, 1, 1) + pl.duration(days=pl.Series(days))
    text = pl.col("text") + "\n" + pl.Series(sentences)
    return analyze(reviews.with_columns(text=text, **columns), topics=topics)


def known_cost(run: Run, chance: np.random.Generator, late: np.ndarray) -> bool:
    """One review in ten gets the complaint and loses a star. Ratings first start at 2."""
    rows = chance.random(REVIEWS) < 0.1
    topics = run(rows, stars=2 + 0.75 * (pl.col("stars") - 1) - COST * pl.Series(rows)).topics
    found = topics.filter(topic=PLANTED).row(named=True)
    return found["cost_low"] <= COST <= found["cost_high"]


def rise(run: Run, chance: np.random.Generator, late: np.ndarray) -> bool:
    days = np.where(np.arange(REVIEWS) % 2, 31, 0)
    changes = run(chance.random(REVIEWS) < np.where(days, 0.1, 0.05), days).changes
    return len(changes.filter(topic=PLANTED, shape="rise")) == 1


def spike(run: Run, chance: np.random.Generator, late: np.ndarray) -> bool:
    days = chance.integers(0, YEAR, REVIEWS)
    rates = np.where((days >= AUGUST) & (days < OCTOBER), 0.15, 0.03)
    changes = run(chance.random(REVIEWS) < rates, days).changes.filter(topic=PLANTED)
    return changes["shape"].to_list() == ["spike"]


def lasting(run: Run, chance: np.random.Generator, late: np.ndarray) -> bool:
    days = chance.integers(0, YEAR, REVIEWS)
    rates = np.where(days >= AUGUST, 0.15, 0.03)
    changes = run(chance.random(REVIEWS) < rates, days).changes.filter(topic=PLANTED)
    return changes["shape"].to_list() == ["rise"]


def launch(run: Run, chance: np.random.Generator, late: np.ndarray) -> bool:
    """Electronics go on sale in July, and a fifth of their reviews have the complaint."""
    rows, days = late & (chance.random(REVIEWS) < 0.2), chance.integers(JULY * late, YEAR)
    changes = run(rows, days).changes.filter(topic=PLANTED, group="electronics", group_is="new")
    return bool((changes["mix"] > changes["within"].abs()).any())


def steady(run: Run, chance: np.random.Generator, late: np.ndarray) -> bool:
    return len(run(chance.random(REVIEWS) < 0.05, chance.integers(0, YEAR, REVIEWS)).changes) > 0


SIMULATIONS = {
    known_cost: "The 95% interval covers a planted cost of one star",
    rise: "A rise from 5% to 10%, at 1,000 reviews a month, is named",
    spike: "A spike from 3% to 15% in August and September is named as a spike, and nothing else",
    lasting: "The same rise, lasting to December, is named as a rise, and nothing else",
    launch: "A new product's complaint is put down to that product and to the mix",
    steady: "With random dates, any change at all is named",
}


def main(runs: int = 25) -> None:
    pool = (
        pl.read_csv(Path(os.environ["SENTIRULE_DATA"]) / "amazon-reviews.csv")
        .filter(pl.col("category").is_in(["kitchen", "electronics"]))
        .select("stars", text="review", group="category")
        .filter(pl.col("text").str.len_chars() <= _LONGEST)
        .unique("text", maintain_order=True)
    )
    print("| Simulation | Runs in which it holds |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        (topics := Path(folder) / "topics.toml").write_text(TOPICS)
        for simulate, outcome in SIMULATIONS.items():
            results = []
            for seed in range(4 * runs if simulate is steady else runs):  # false alarms are rare
                reviews = pool.sample(REVIEWS, shuffle=True, seed=seed)
                chance = np.random.default_rng(seed)
                late = (reviews["group"] == "electronics").to_numpy()
                results.append(simulate(partial(planted, reviews, chance, topics), chance, late))
            print(f"| {outcome} | {sum(results)} of {len(results)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

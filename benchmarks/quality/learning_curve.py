"""Accuracy against the number of training reviews, measured within training files only."""

import numpy as np
import polars as pl

from scripts.corpora import DEVELOPMENT_DOMAINS, training_corpus
from sentirule import RuleClassifier
from sentirule.scoring.folds import grouped_folds, text_groups

SIZES = (625, 1250, 2500, 5000, 10_000, 20_000)
CORPORA = {"Films": ["imdb"], "Products": [*DEVELOPMENT_DOMAINS, "amazon-reviews"]}


def curve(sources: list[str]) -> dict[int, float]:
    """Accuracy on a held-out sixth, after training on nested samples of the rest."""
    frame = pl.concat(map(training_corpus, sources))
    frame = frame.filter(pl.Series(text_groups(frame["text"])).is_first_distinct())
    rest, held = grouped_folds(np.arange(len(frame)), frame["label"].to_numpy(), 6)[0]
    pool, test = frame[np.random.default_rng(0).permutation(rest)], frame[held]
    return {
        size: RuleClassifier(prior=None)
        .fit(pool["text"][:size], pool["label"][:size])
        .score(test["text"], test["label"].to_numpy())
        for size in SIZES
        if size <= len(pool)
    }


def main() -> None:
    print("| Training reviews |", " | ".join(f"{size:,}" for size in SIZES), "|")
    print("|---|" + "---:|" * len(SIZES))
    for name, sources in CORPORA.items():
        scores = curve(sources)
        cells = (f"{scores[size]:.1%}" if size in scores else "" for size in SIZES)
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()

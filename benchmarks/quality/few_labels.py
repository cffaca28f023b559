"""Training on 50 and 100 labels, beside the built-in model alone and beside no prior.

Some tasks are sentiment. In the others the labels have sentiment's names and mean something else,
as in financial news. No test split is used.
"""

import logging
from collections.abc import Iterator

import numpy as np
import polars as pl

import sentirule
from scripts.corpora import data_folder
from sentirule.reviews.semeval import read_semeval

SIZES, DRAWS, SCORED_ROWS = (50, 100), 20, 1500
NAMES = {-1: "negative", 0: "neutral", 1: "positive"}


def _by_stars(file: str) -> pl.DataFrame:
    frame = pl.read_parquet(data_folder() / f"{file}.parquet")
    return frame.select("text", label=(pl.col("stars") - 3).sign().replace_strict(NAMES))


def _about(file: str, category: str) -> pl.DataFrame:
    """The polarity of one aspect, and neutral wherever a sentence does not judge it."""
    rows = [
        (s.text, next((o.polarity for o in s.opinions if o.category == category), "neutral"))
        for s in read_semeval(data_folder() / file).sentences
    ]
    frame = pl.DataFrame(rows, schema=["text", "label"], orient="row")
    return frame.filter(pl.col("label") != "conflict")


def tasks() -> Iterator[tuple[str, pl.DataFrame]]:
    label, polar = pl.col("label"), pl.col("label") != "neutral"
    for name, file in {
        "Apps": "reviews/en-urr-apps",
        "Airline posts": "themes/airline",
        "Hotels": "reviews/en-hotels",
        "Insurers": "reviews/en-petinsurance",
    }.items():
        yield f"{name}, two classes", _by_stars(file).filter(polar)
        yield f"{name}, three classes", _by_stars(file)
    hard = pl.read_parquet(data_folder() / "reviews/en-dynasent.parquet")
    yield "Hard sentences, three classes", hard.filter(pl.col("split") != "test")

    restaurants = "semeval2014/Restaurants_Train_v2.xml"
    yield "Only what is said of the food", _about(restaurants, "food")
    yield "Only what is said of the service", _about(restaurants, "service")
    yield "The food in mixed sentences", _about("mams/acsa-train.xml", "food")
    airline = _by_stars("themes/airline")
    yield (
        "Swapped poles",
        airline.with_columns(label.replace({"negative": "positive", "positive": "negative"})),
    )
    queries = pl.read_parquet(data_folder() / "banking77.parquet").filter(split="train")
    topic = pl.when(label.str.contains("transfer")).then(1).when(label.str.contains("card"))
    named = topic.then(-1).otherwise(0).replace_strict(NAMES)
    yield "Subjects named as sentiments", queries.select("text", label=named)


def accuracies(frame: pl.DataFrame, size: int, draws: int = DRAWS) -> np.ndarray:
    """In percent: the defaults, `prior=None`, and the built-in model among the task's labels."""
    frame = frame.sample(fraction=1, shuffle=True, seed=0)
    scored = frame.head(min(SCORED_ROWS, len(frame) // 2))
    pool, truth, built_in = frame[len(scored) :], scored["label"].to_numpy(), sentirule.load("en")
    allowed = np.isin(built_in.classes_, truth)
    alone = built_in.classes_[(built_in.predict_proba(scored["text"]) * allowed).argmax(axis=1)]
    samples = [pool.sample(size, seed=draw) for draw in range(draws)]
    trained = [
        [
            sentirule.RuleClassifier("en", prior=prior)
            .fit(sample["text"], sample["label"])
            .score(scored["text"], truth)
            for prior in ("auto", None)
        ]
        for sample in samples
        if sample["label"].n_unique() > 1
    ]
    return 100 * np.append(np.mean(trained, axis=0), np.mean(alone == truth))


def main() -> None:
    logging.getLogger("sentirule").setLevel(logging.ERROR)
    print("| Task | Labels | Defaults | `prior=None` | `en` alone | Beside the better |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, frame in tasks():
        for size in SIZES:
            found = accuracies(frame, size)
            cells = " | ".join(f"{value:.1f}" for value in found)
            print(f"| {name} | {size} | {cells} | {found[0] - found[1:].max():+.1f} |", flush=True)


if __name__ == "__main__":
    main()

"""The tables of docs/built-in-models.md: the built-in models on text that they have not seen."""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sentirule
from benchmarks.distilbert import load_distilbert
from scripts.corpora import HELD_OUT_DOMAINS, data_folder, read_split
from sentirule.evaluation.metrics import measure
from sentirule.papers.datasets import load_paper_reviews

POLES = ["negative", "positive"]
FEW_LABELS, DRAWS = 100, 5

_distilbert = cache(load_distilbert)


def polar(*files: str) -> pl.DataFrame:
    return pl.concat(map(read_split, files)).filter(pl.col("label").is_in(POLES))


def balanced(frame: pl.DataFrame, positive: np.ndarray) -> float:
    return measure(frame["label"].to_numpy(), np.take(POLES, positive)).balanced_accuracy


def ours(model, frame: pl.DataFrame) -> float:
    """Positive against negative, by comparing those two probabilities."""
    by_class = dict(zip(model.classes_, model.predict_proba(frame["text"]).T, strict=True))
    return balanced(frame, by_class["positive"] > by_class["negative"])


def vader(frame: pl.DataFrame) -> float:
    scores = map(SentimentIntensityAnalyzer().polarity_scores, frame["text"])
    return balanced(frame, np.array([score["compound"] > 0 for score in scores]))


def distilbert(frame: pl.DataFrame, saved: Path | None) -> float:
    if saved and saved.exists():
        return balanced(frame, np.load(saved))
    positive = _distilbert()(frame["text"].to_list())
    if saved:
        np.save(saved, positive)
    return balanced(frame, positive)


def with_few_labels(domain: str, test: pl.DataFrame) -> list[float]:
    train = polar(f"amazon-domains/{domain}.train.csv")
    samples = (train.sample(FEW_LABELS, seed=seed) for seed in range(DRAWS))
    return [ours(sentirule.RuleClassifier().fit(s["text"], s["label"]), test) for s in samples]


def print_row(name: str, *figures: float | None) -> None:
    print("|", " | ".join([name, *("" if f is None else f"{f:.3f}" for f in figures)]), "|")


def domains(folder: Path | None) -> None:
    print(
        "| Amazon domain | `en` | VADER | DistilBERT | Neutral or unanswered "
        f"| With {FEW_LABELS} labels | Worst of {DRAWS} draws |\n{'|---' * 7}|"
    )
    model, rows = sentirule.load("en"), []
    for domain in HELD_OUT_DOMAINS:
        test = polar(f"amazon-domains/{domain}.test.csv")
        called = model.predict_frame(test["text"])["predicted"].to_list()
        trained = with_few_labels(domain, test)
        row = [
            ours(model, test),
            vader(test),
            distilbert(test, folder and folder / f"distilbert-{domain}.npy"),
            np.mean([label not in POLES for label in called]),
            np.mean(trained),
            min(trained),
        ]
        rows.append(row)
        print_row(f"`{domain}`", *row)
    print_row("Mean", *np.mean(rows, axis=0))


def other_text() -> None:
    print(f"\n| Model | Test set | Measure | Built-in | VADER |\n{'|---' * 5}|")
    english, spanish = sentirule.load("en"), sentirule.load("es")
    semeval = polar("semeval2014/Restaurants_Test_Gold.xml", "semeval2014/Laptops_Test_Gold.xml")
    accuracy = "Balanced accuracy"
    name = f"`en` | SemEval-2014 sentences whose opinions agree | {accuracy}"
    print_row(name, ours(english, semeval), vader(semeval))
    sst = read_split("sst5/test.csv")
    f1 = measure(sst["label"].to_numpy(), english.predict(sst["text"])).macro_f1
    print_row("`en` | SST-5 as three classes (1-2, 3, 4-5) | Macro-F1", f1, None)
    name = f"`es` | SemEval-2016 sentences whose opinions agree | {accuracy}"
    print_row(name, ours(spanish, polar("semeval2016-es/test.xml")), None)
    loaded = load_paper_reviews(data_folder())
    papers = pl.DataFrame({"text": loaded.texts.tolist(), "label": loaded.labels.tolist()})
    print_row(f"`es` | Paper Reviews, two classes | {accuracy}", ours(spanish, papers), None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder that keeps DistilBERT's answers")
    domains(parser.parse_args().cache)
    other_text()

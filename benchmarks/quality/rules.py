"""The tables of docs/training.md: accuracy on IMDB, and what extension adds to few labels."""

import numpy as np
import polars as pl

from benchmarks import peers
from scripts.corpora import HELD_OUT_DOMAINS, data_folder
from sentirule import RuleClassifier
from sentirule.evaluation.metrics import measure

DRAWS = 5


def imdb() -> None:
    folder = data_folder() / "imdb"
    train, test = (pl.read_parquet(folder / f"{split}.parquet") for split in ("train", "test"))
    print("| IMDB test | Rules | Accuracy | Calibration error |\n|---|--:|--:|--:|")
    for options in (
        {},
        {"extend": False},
        {"max_rules": 2000},
        {"max_rules": 200},
        {"prior": "auto"},
    ):
        model = RuleClassifier(**{"prior": None} | options).fit(train["text"], train["label"])
        found = measure(
            test["label"].to_list(),
            model.predict(test["text"]).tolist(),
            model.classes_.tolist(),
            model.predict_proba(test["text"]),
        )
        name = ", ".join(f"{key}={value!r}" for key, value in ({"prior": None} | options).items())
        size = len(model.model_.table)
        print(f"| `{name}` | {size:,} | {found.accuracy:.2%} | {found.calibration.ece:.3f} |")
    peer = peers.tf_idf_svm().fit(train["text"], train["label"])
    print(f"| TF-IDF 1–2-grams + LinearSVC | | {peer.score(test['text'], test['label']):.2%} | |")


def extension() -> None:
    print("\n| Labelled reviews | `extend=False` | `extend=True` | Gain |\n|---|--:|--:|--:|")
    for size in (100, 400, None):
        scores = []
        for domain in HELD_OUT_DOMAINS:
            files = (data_folder() / f"amazon-domains/{domain}.{s}.csv" for s in ("train", "test"))
            train, test = map(pl.read_csv, files)
            for draw in range(DRAWS):
                rows = train.sample(size, seed=draw) if size else train
                models = (
                    RuleClassifier(extend=e, prior=None, random_state=draw) for e in (False, True)
                )
                fitted = (model.fit(rows["text"], rows["label"]) for model in models)
                scores.append([model.score(test["text"], test["label"]) for model in fitted])
        plain, extended = 100 * np.mean(scores, axis=0)
        print(f"| {size or 'All'} | {plain:.1f}% | {extended:.1f}% | {extended - plain:+.1f} |")


if __name__ == "__main__":
    imdb()
    extension()

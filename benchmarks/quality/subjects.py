"""Learning subjects from few labels and from many: the 77 intents of Banking77."""

import numpy as np
import polars as pl

from benchmarks import peers
from scripts.corpora import data_folder
from sentirule import RuleClassifier

DRAWS, FEW = 5, 10


def main() -> None:
    queries = pl.read_parquet(data_folder() / "banking77.parquet")
    train, test = queries.filter(split="train"), queries.filter(split="test")
    shuffled = (train.sample(fraction=1, shuffle=True, seed=draw) for draw in range(DRAWS))
    few = [rows.group_by("label", maintain_order=True).head(FEW) for rows in shuffled]
    models = {
        "`RuleClassifier()`": RuleClassifier(),
        "`RuleClassifier(extend=False)`": RuleClassifier(extend=False),
        "TF-IDF 1–2-grams + LinearSVC": peers.tf_idf_svm(),
    }
    print(f"| Banking77 test | {FEW} rows a class | All rows |\n|---|--:|--:|")
    for name, model in models.items():
        *small, whole = (
            model.fit(rows["text"], rows["label"]).score(test["text"], test["label"])
            for rows in (*few, train)
        )
        print(f"| {name} | {np.mean(small):.1%} | {whole:.1%} |")


if __name__ == "__main__":
    main()

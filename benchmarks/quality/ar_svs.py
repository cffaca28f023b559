"""The AR-SVS tables of docs/papers.md, and what lies behind each gap from the paper.

python -m benchmarks.quality.ar_svs [tables] [causes]
"""

import os
import sys
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from sentirule import LexiconClassifier
from sentirule.papers import ar_svs, load_paper_reviews
from sentirule.papers.ar_svs_figures import CLASSES, thresholds
from sentirule.papers.results import Row

DATA = Path(os.environ["SENTIRULE_DATA"])
TOLERANCE = 0.05
GAPS = {3: ("RBS-B SVM", "Score", "EHS-SVM"), 5: ("TF-IDF-LSA SVM", "HS-SVM", "EHS-SVM")}


def print_tables() -> None:
    rows = ar_svs.reproduce(DATA)
    accuracies = [row for row in rows if row.metric == "accuracy"]
    print_grid([(f"{CLASSES[r.table]} classes", r) for r in accuracies if r.table != 9])
    print_grid([(row.dataset, row) for row in accuracies if row.table == 9])
    print("\n| Rule of Table 8 | Our support | Our result |\n|---|---|---|")
    for row in rows:
        if row.table == 8:
            print(f"| {row.method} | {row.ours:.3f} | {row.note} |")


def print_grid(rows: list[tuple[str, Row]]) -> None:
    """A line for each method. A cell is ours ± deviation (the paper's), in bold if it is a gap."""
    columns = {column: f"{row.majority:.3f}" for column, row in rows}
    lines = {"Majority class": columns}
    for column, row in sorted(rows, key=lambda pair: pair[1].method == ar_svs.DEFAULT_MODEL):
        cell = f"{row.ours:.3f} ± {row.std:.3f}" + (f" ({row.paper})" if row.paper else "")
        is_gap = row.paper and not row.note and abs(row.ours - row.paper) > TOLERANCE
        lines.setdefault(row.method, {})[column] = f"**{cell}**" if is_gap else cell
    print(f"\n| Method | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for method, cells in lines.items():
        print(f"| {method} | {' | '.join(cells.get(column, '') for column in columns)} |")


def best_on_holdouts(experiment: ar_svs.Experiment, representation: str, scores=None) -> float:
    """The accuracy of the C that does best on the reported holdouts, as in the paper.

    `scores` maps each text to one more feature.
    """
    accuracies = []
    for holdout in experiment.holdouts:
        seen, unseen = holdout.features(representation)
        if scores:
            seen = np.column_stack([seen, [scores[text] for text in holdout.texts]])
            unseen = np.column_stack([unseen, [scores[text] for text in holdout.unseen]])
        models = (LinearSVC(C=c, dual=False, max_iter=20_000) for c in np.logspace(-3, 5, 9))
        accuracies.append(
            [m.fit(seen, holdout.labels).score(unseen, holdout.truth) for m in models]
        )
    return np.mean(accuracies, axis=0).max()


def print_causes() -> None:
    print("\n| Classes | Method | Other holdouts | Best C | Best C and thresholds |")
    print("|---|---|---|---|---|")
    for classes, methods in GAPS.items():
        dataset, published = load_paper_reviews(DATA, classes), thresholds(classes)
        reported, other = (ar_svs.Experiment(dataset, "es", published, seed) for seed in (0, 1))
        grid = [
            ar_svs.Experiment(dataset, "es", published | {"min_support": s, "min_adsup": d}, 0)
            for s, d in product((0.1, 0.2, 0.25, 0.3, 0.4), (0.15, 0.4, 0.7))
            if s >= published["min_support"]
        ]
        lexicon = LexiconClassifier("es", negation="sentence").fit(dataset.texts, dataset.labels)
        scores = dict(zip(dataset.texts, scale(lexicon.polarity(dataset.texts)), strict=True))
        for method, runs in other.run(methods).items():
            figures = [np.mean([run.accuracy for run in runs]), None, None]
            extra = scores if method.endswith("-SVM") else None
            if method.startswith(("RBS", "EHS")):
                figures[1] = best_on_holdouts(reported, "RBS-B", extra)
                figures[2] = max(best_on_holdouts(tried, "RBS-B", extra) for tried in grid)
            elif method != "Score":
                figures[1] = best_on_holdouts(reported, "TF-IDF-LSA", extra)
            cells = " | ".join(f"{figure:.3f}" if figure else "" for figure in figures)
            print(f"| {classes} | {method} | {cells} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["tables", "causes"]:
        {"tables": print_tables, "causes": print_causes}[part]()

"""How well the report finds a business's problems.

`python -m benchmarks.quality.themes [PART ...]` needs SENTIRULE_DATA. The parts are the functions
in PARTS, and each prints one table. Those with BERTopic need the `bench` and `encoder` extras.
"""

import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from sentirule import analyze
from sentirule.insights.analysis import Analysis

PROBLEMS_SCORED = 20
ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BUSINESSES = {
    "Pet insurer": ("en-petinsurance", "petsbest"),
    "Spotify": ("en-apps", "Spotify"),
    "Hotels": ("en-hotels", None),
    "Netflix": ("en-apps", "Netflix"),
    "Clothing": ("en-clothing", None),
    "Spanish restaurants": ("es-restaurants", None),
}
# Model-written: a larger complaint, and one in five wordings that shares its verb.
PLANTED = [
    (
        "The handle cracked.|My handle has cracked already.|The handle cracked after a week.",
        "The gasket cracked.|My gasket has a crack in it.|The rubber gasket is cracked already."
        "|Cracked gasket after two uses.|Then the gasket started cracking.",
    ),
    (
        "The screen freezes.|My screen keeps freezing.|The screen froze again today.",
        "The checkout freezes.|It froze during checkout.|Checkout keeps freezing on me."
        "|The checkout page was frozen.|Every checkout ends with a freeze.",
    ),
    (
        "The roof leaks.|Our roof was leaking.|Water leaked through the roof.",
        "The radiator leaks.|Our radiator was leaking.|There is a leak in the radiator."
        "|A leaky radiator again.|The radiator leaked all night.",
    ),
    (
        "The voucher expired too soon.|My voucher had expired.|Their vouchers expire early.",
        "The session expires too soon.|My session expired again.|Sessions keep expiring."
        "|It says session expired.|The session had expired within a minute.",
    ),
]


def business(data: Path, name: str) -> pl.DataFrame:
    file, group = BUSINESSES[name]
    reviews = pl.read_parquet(data / "reviews" / f"{file}.parquet")
    return reviews.filter(group=group).drop("group") if group else reviews


def problems(analysis: Analysis) -> list[set[int]]:
    """The rows of each broad problem, in the report's order."""
    names = analysis.topics.filter(pl.col("parent").is_null(), kind="problem")["topic"]
    rows = dict(analysis.mentions.group_by("topic").agg("row").iter_rows())
    return [set(rows[name]) for name in names]


def theme_f1(found: list[set[int]], themes: list[list[str]]) -> tuple[float, float]:
    """F1 and precision. Each problem stands for the theme that is commonest among its reviews."""
    right, hits = 0, set()
    for rows in found[:PROBLEMS_SCORED]:
        for theme, count in Counter(t for row in sorted(rows) for t in themes[row]).most_common(1):
            right += count
            hits |= {(row, theme) for row in rows if theme in themes[row]}
    precision = right / max(sum(map(len, found[:PROBLEMS_SCORED])), 1)
    recall = len(hits) / sum(map(len, themes))
    return 2 * precision * recall / max(precision + recall, 1e-9), precision


def bertopic_problems(analysis: Analysis, encoder: str) -> list[set[int]]:
    """BERTopic on the reviews that the report takes for negative."""
    from bertopic import BERTopic
    from umap import UMAP

    negative = analysis.reviews.filter(polarity="negative")
    # BERTopic's own settings for UMAP, with a seed.
    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    model = BERTopic(
        None, embedding_model=encoder, umap_model=reducer, nr_topics=PROBLEMS_SCORED + 1
    )
    topics, _ = model.fit_transform(negative["text"].to_list())
    rows = negative.select("row", topic=pl.Series(topics)).filter(pl.col("topic") >= 0)
    return [set(own) for own in rows.group_by("topic").agg("row").sort("topic")["row"]]


def _beside_bertopic(sets: dict[str, pl.DataFrame], encoder: str) -> None:
    print("| Set | Theme F1 | Precision | BERTopic's F1 |\n|---|---|---|---|")
    scores = {}
    for name, reviews in sets.items():
        analysis = analyze(reviews.select("text", "^stars$"), keep_repeats=True)
        themes = reviews["themes"].to_list()
        peer = theme_f1(bertopic_problems(analysis, encoder), themes)[0]
        scores[name] = [*theme_f1(problems(analysis), themes), peer]
    scores["Mean"] = np.mean(list(scores.values()), axis=0).tolist()
    for name, row in scores.items():
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in row)} |")


def english(data: Path) -> None:
    paths = sorted((data / "themes").glob("*.parquet"))
    _beside_bertopic({path.stem: pl.read_parquet(path) for path in paths}, ENGLISH_ENCODER)


def other_languages(data: Path) -> None:
    themes = pl.col("theme").fill_null("").str.extract_all(r"[^|]+")
    sets = {
        name: pl.read_parquet(data / "reviews" / f"{name}.parquet").with_columns(themes=themes)
        for name in ("it-absita-hotels", "id-hoasa-hotels", "fr-semeval16")
    }
    _beside_bertopic(sets, MULTILINGUAL_ENCODER)


def businesses(data: Path) -> None:
    """A problem survives if one of the other run shares half of their joint reviews with it."""
    print("| File | Problems | Low-star reviews in none | Of the first 10, also in a random 90% |")
    print("|---|---|---|---|")
    for name in BUSINESSES:
        reviews = business(data, name)
        whole = analyze(reviews)
        kept = np.flatnonzero(np.random.default_rng(0).random(len(reviews)) < 0.9)
        again = [set(kept[sorted(rows)]) for rows in problems(analyze(reviews[kept]))]
        firsts = [rows.intersection(kept) for rows in problems(whole)[:10]]
        same = sum(any(len(a & b) >= len(a | b) / 2 for b in again) for a in firsts)
        unexplained = whole.reviews.filter(pl.col("stars") < 3)["unexplained"].mean()
        print(f"| {name} | {len(problems(whole))} | {unexplained:.0%} | {same} |")


def is_planted_found(reviews: pl.DataFrame, seed: int) -> bool:
    """15% of 2,000 reviews get the larger complaint and 5% the planted one, with one star."""
    chance, reviews = np.random.default_rng(seed), reviews.sample(2000, seed=seed)
    draws, wordings = chance.random(len(reviews)), PLANTED[seed % len(PLANTED)]
    larger, planted = (chance.choice(each.split("|"), len(reviews)) for each in wordings)
    added = np.where(draws < 0.05, planted, np.where(draws < 0.2, larger, ""))
    changed = reviews.select(
        text=pl.col("text") + "\n" + pl.Series(added),
        stars=pl.when(pl.Series(draws < 0.2)).then(1).otherwise("stars"),
    )
    own = set(np.flatnonzero(draws < 0.05))
    found = problems(analyze(changed, keep_repeats=True))[:5]
    return any(len(rows & own) >= 0.7 * len(rows | own) for rows in found)


def planted(data: Path, runs: int = 20) -> None:
    print(
        f"| File | Of {runs} runs, the planted complaint is its own top-five problem |\n|---|---|"
    )
    for name in ("Pet insurer", "Spotify", "Hotels"):
        reviews = business(data, name)
        print(f"| {name} | {sum(is_planted_found(reviews, seed) for seed in range(runs))} |")


PARTS: list[Callable[[Path], None]] = [english, other_languages, businesses, planted]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part(Path(os.environ["SENTIRULE_DATA"]))
            print()

"""The Scoring Algorithm against VADER."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Result
from sentirule import LexiconClassifier


def run(bench: Bench) -> Iterator[Result]:
    texts = bench.imdb("test")["text"].to_list()
    classifier = LexiconClassifier(classes=2)
    yield Result(
        f"Score {len(texts):,} IMDB reviews from word lists",
        bench.time(lambda: classifier.predict(texts)),
        "VADER",
        bench.vader_seconds(texts),
        target=100,
        note="VADER's time is scaled up from a sample",
    )

"""Aspect models from raw text, against DistilBERT and VADER."""

from collections.abc import Iterator

import sentirule
from benchmarks.distilbert import load_distilbert
from benchmarks.harness import Bench, Result
from sentirule.reviews.semeval import Corpus, read_semeval


def run(bench: Bench) -> Iterator[Result]:
    model, reviews = sentirule.load("en-aspects"), bench.imdb("test")["text"].to_list()
    yield Result(
        f'load("en-aspects").predict_frame, {len(reviews):,} IMDB reviews',
        bench.time(lambda: model.predict_frame(reviews)),
        "VADER",
        bench.vader_seconds(reviews),
        10,
        note="VADER gives one score for each review; its time is scaled up from a sample",
    )

    folder = bench.data / "semeval2015"
    train = read_semeval(folder / "ABSA-15_Restaurants_Train_Final.xml").sentences
    test = read_semeval(folder / "ABSA15_Restaurants_Test.xml").sentences
    corpus, texts = Corpus(train[: bench.size(len(train))]), [sentence.text for sentence in test]
    texts = texts[:8] if bench.smoke else texts
    analyzer = sentirule.AspectAnalyzer().fit(Corpus(train[:50]))
    case = f"AspectAnalyzer.fit, {len(corpus.sentences):,} sentences"
    yield Result(case, bench.time(lambda: analyzer.fit(corpus), 1, warm=False))
    is_positive = load_distilbert()
    is_positive(texts[:8])
    yield Result(
        f"AspectAnalyzer.predict_frame, {len(texts):,} sentences",
        bench.time(lambda: analyzer.predict_frame(texts)),
        "DistilBERT",
        bench.time(lambda: is_positive(texts), 1, warm=False),
        50,
    )
